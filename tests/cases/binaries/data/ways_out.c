// Ways out of a function that depend on how it is compiled. `main` calls each function 12 times.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION __attribute__((noinline, weak))

volatile long sink;

FUNCTION long leaf(long n) { return n + 1; }
long (*volatile chosen)(long) = leaf;

FUNCTION long sometimes_jumps(long n) { return n % 3 == 0 ? chosen(n) : 0; }
FUNCTION long calls_pointer(long n) { return sink = chosen(n); }
FUNCTION long jumps_by_offset(long n, char* base, long offset) {
  return n % 4 == 0 ? ((long (*)(long))(base + offset))(n) : 0;
}

FUNCTION long interprets(long n) {
  static void* const labels[] = {&&first, &&second, &&third};
  goto* labels[n % 3];
first:
  return sink = 1;
second:
  return (sink = 4) / 2;
third:
  return 3;
}

FUNCTION void releases(void* block) { free(block); }

// These two have the same code, so a linker may keep only one.
__attribute__((noinline)) long count_apples(long* n) { return ++*n; }
__attribute__((noinline)) long count_pears(long* n) { return ++*n; }

int main(int argc, char** argv) {
  void* (*volatile copy)(void*, const void*, size_t) = memcpy;
  void* (*volatile copy_to_end)(void*, const void*, size_t) = mempcpy;
  static char to[64];
  long sum = 0, fruit = 0;
  for (long n = 0; n < 12; n++) {
    sum += sometimes_jumps(n) + calls_pointer(n) + jumps_by_offset(n, (char*)leaf - 8, 8) +
           interprets(n);
    sum += count_apples(&fruit) + count_pears(&fruit);
    releases(malloc(1));
    copy(to, argv[0], 3);
    copy_to_end(to, argv[0], 3);
  }
  for (int turn = 0; turn < 4; turn++) {
    sink += turn;  // UNROLLED
  }
  printf("sum %ld\n", sum);
  return argc - 1;
}
