// Compiled once for each SIDE, so that a program has two of each static name. With SIDE 3 it is a
// library, whose variable the program uses and so has a copy of.
#include <sys/sdt.h>

#define FUNCTION __attribute__((noinline))

#if SIDE == 3
int shared = 1;
void in_library(void) { *(volatile int*)&shared += 0; }
#else
static int level = SIDE * 100;
static FUNCTION void helper(void) {
  __asm__ volatile("" : "+m"(level));
  level += 1;
}
#endif

#if SIDE == 1
void first(void) {
  helper();
  STAP_PROBE1(twins, first, level);
}
#elif SIDE == 2
extern int shared;
void first(void);
void in_library(void);

int main(void) {
  first();
  helper();
  STAP_PROBE1(twins, second, level);
  shared = 55;
  in_library();
}
#endif
