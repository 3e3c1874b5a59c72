// Functions that end in every way that an optimising compiler makes. `main` calls each with the
// numbers 0 to 9, and prints the sum of all results and the count of exceptions. With LIBRARY, this
// is the library that the program needs.
#include <unistd.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>

#ifdef __clang__
#define FUNCTION extern "C" __attribute__((noinline, weak))
#else
#define FUNCTION extern "C" __attribute__((noipa))
#endif

#ifdef LIBRARY

FUNCTION long far_away(long n) {
  if (n == 4) throw n;
  return n + 1000;
}

#else

extern "C" long far_away(long n);
volatile long sink;
std::jmp_buf escape;

FUNCTION __attribute__((cold)) void complain() { sink = -1; }

FUNCTION long throws_at_3(long n) {
  if (n == 3) throw n;
  return n;
}

FUNCTION long catches(long n) {
  try {
    return throws_at_3(n) + 1;
  } catch (long) {
    return 100;
  }
}

FUNCTION long jumps(long n) { return throws_at_3(n + 1); }
FUNCTION long jumps_twice(long n) { return n >= 5 ? 50 : jumps(n); }
FUNCTION long jumps_far(long n) { return far_away(n); }
FUNCTION long jumps_to_libc(long n) {
  return static_cast<long>(strlen(&"0123456789"[throws_at_3(n)]));
}

long (*volatile chosen)(long) = throws_at_3;
FUNCTION long jumps_anywhere(long n) { return chosen(n); }

FUNCTION long has_cold_part(long n) {
  if (n != 7) return n;
  complain();
  return sink * 70;
}

FUNCTION long switches(long n) {
  switch (n) {
    case 0:
      return sink = 11;
    case 1:
      return (sink = 12) + n;
    case 2:
      return (sink = 13) * n;
    case 3:
      complain();
      return sink - 14;
    case 4:
      return (sink = 15) - n;
    case 5:
      return (sink = 16) << n;
    default:
      return 0;
  }
}

FUNCTION long leaps(long n) {
  if (n == 6) std::longjmp(escape, 1);
  return n;
}

FUNCTION long does_nothing(long /*n*/) {
  __asm__ volatile("");
  return 0;
}

// The innermost call sleeps and throws, and the outermost catches that.
FUNCTION long unwinds(long depth) {
  if (depth == 0) throw depth;
  if (depth < 2) return sink = unwinds(depth - 1);
  usleep(140'000);
  try {
    return sink = unwinds(depth - 1);
  } catch (long) {
    return 0;
  }
}

int main(int argc, char** /*argv*/) {
  if (argc > 1) return static_cast<int>(unwinds(2));
  static long sum, caught;
  static size_t next;
  // One call site makes every call, so that only the probes can tell whose return is whose.
  static long (*volatile const functions[])(long) = {
      catches,       jumps,          throws_at_3,   jumps_twice, jumps_far, far_away,
      jumps_to_libc, jumps_anywhere, has_cold_part, switches,    leaps,     does_nothing};
  for (static long n = 0; n < 10; n++) {
    for (next = 0; next < std::size(functions); next++) {
      try {
        if (setjmp(escape) == 0) sum += functions[next](n);
      } catch (long) {
        caught++;
      }
    }
  }
  printf("survived with %ld after %ld exceptions\n", sum, caught);
}

#endif
