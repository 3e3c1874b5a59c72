// A program whose functions have no names once it is stripped. `tucked_away` calls `ask` from
// two places. With OLD defined it is an earlier build, which had one function more.
#include <unistd.h>

#define KEPT __attribute__((noinline, used))

#ifdef OLD
static KEPT int gone(int number) { return number * 3; }
#endif

static KEPT int ask(void) { return getppid(); }

static KEPT int tucked_away(int weight) {
  const int first = ask();
  return first + ask() + weight;
}

int main(void) { return tucked_away(7) == 0; }

#ifdef LINGER
// A container's files can be reached only while one of its processes lives.
static __attribute__((destructor)) void linger(void) { usleep(500000); }
#endif
