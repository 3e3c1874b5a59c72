// With -DCOPY=N, a library whose `which` returns N. With -DBETWEEN, a library that calls it.
// Otherwise a program that prints what `which` gives, every 10 ms if it has an argument.
#include <stdio.h>
#include <unistd.h>

int which(void);
int between(void);

#if defined(COPY)
__attribute__((noipa)) int which(void) { return COPY; }
#elif defined(BETWEEN)
int between(void) { return which(); }
#else
#ifndef CALL
#define CALL which
#endif
int main(int count, char** words) {
  printf("ran %d\n", CALL());
  fflush(stdout);
  for (int round = 0; count > 1 && round < 3000; round++) {
    usleep(10000);
    CALL();
  }
}
#endif
