// Has the C library call back into the program in four ways, and calls getppid from each. With an
// argument, it first formats and parses a number so many times.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void ask(void) { sink = getppid(); }

static int compare(const void* left, const void* right) {
  ask();
  return *(const int*)left - *(const int*)right;
}

static void in_handler(int number) {
  ask();
  sink = number;
}

static void* in_thread(void* result) {
  ask();
  return result;
}

static ssize_t write_out(void* cookie, const char* bytes, size_t size) {
  ask();
  return cookie == bytes ? 0 : (ssize_t)size;
}

int main(int argc, char** argv) {
  int numbers[] = {3, 1, 2};
  for (int round = argc > 1 ? atoi(argv[1]) : 0; round > 0; --round) {
    char* text = malloc(64 + round % 999);
    snprintf(text, 64, "%g %d %s", round * 0.37, round, "words");
    sink = (int)strtod(text, NULL);
    free(text);
  }
  qsort(numbers, 3, sizeof numbers[0], compare);
  signal(SIGUSR1, in_handler);
  raise(SIGUSR1);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  FILE* stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_out});
  setvbuf(stream, NULL, _IONBF, 0);
  fprintf(stream, "%d", numbers[0]);
  return sink == 0;
}
