// A program of C that neither unwinds nor switches its stack. Its argument is a depth of recursion.
#include <stdio.h>
#include <stdlib.h>

#define FUNCTION __attribute__((noinline, weak))

volatile long sink;
FUNCTION long twice(long n) { return 2 * n; }
long (*volatile chosen)(long) = twice;

FUNCTION long through_pointer(long n) { return chosen(n); }
FUNCTION int greets(void) { return puts("hello"); }
FUNCTION void nothing(void) {}

FUNCTION long descend(long depth) {
  if (depth == 1) return chosen(0);
  return sink = descend(depth - 1) + 1;
}

#ifdef __x86_64__
// Two bytes of data look like return instructions. The function gives them as its result.
long has_data(void);
void starts_with_lock(volatile long* cell);
__asm__(
    ".text; .globl has_data; .type has_data, @function\n"
    "has_data: jmp 2f; 1: .byte 0xc3, 0xc3; 2: movzwl 1b(%rip), %eax; ret\n"
    ".size has_data, . - has_data\n"
    ".globl starts_with_lock; .type starts_with_lock, @function\n"
    "starts_with_lock: lock incq (%rdi); ret\n"
    ".size starts_with_lock, . - starts_with_lock\n");
#else
long has_data(void) { return 0xc3c3; }
#endif

FUNCTION void counts_down(void) {
  while (--sink > 0) {
  }
}

int main(int argc, char** argv) {
  if (argc > 1) return descend(atol(argv[1])) < 0;
  sink = through_pointer(21);
  greets();
  nothing();
  counts_down();
  printf("%lx\n", has_data());
}
