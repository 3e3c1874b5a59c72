// A program in two versions, whose `price` starts at the same place with different instructions.
#include <stdio.h>

__attribute__((noipa)) long price(long count) {
#if VERSION == 1
  return count + 1;
#else
  return count * 1000000000000 + 7;
#endif
}

int main(void) { printf("price %ld\n", price(2)); }
