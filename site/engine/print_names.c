// Runs on the machine that builds the engine, and prints C functions that give Linux's names of
// errors and signals.
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

static void print_function(const char* name, const char* (*text_of)(int)) {
  enum { numbers = 256 };
  printf("const char* %s(int number) {\n  switch (number) {\n", name);
  for (int number = 0; number < numbers; ++number) {
    if (text_of(number) != NULL) printf("    case %d: return \"%s\";\n", number, text_of(number));
  }
  printf("    default: return 0;\n  }\n}\n");
}

int main(void) {
  print_function("strerrorname_np", strerrorname_np);
  print_function("strerrordesc_np", strerrordesc_np);
  print_function("sigabbrev_np", sigabbrev_np);
  return 0;
}
