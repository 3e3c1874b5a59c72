// Leaks 10 blocks through each allocating function of ISO C and POSIX, 24,400 bytes in all.
#include <stdlib.h>

void* volatile kept;
volatile size_t hundred = 100;

__attribute__((noinline)) void leak(void) {
  void* block = NULL;
  kept = malloc(hundred);
  kept = calloc(2, hundred);
  kept = malloc(1);
  kept = realloc(kept, 5 * hundred);
  kept = aligned_alloc(64, 640);
  if (posix_memalign(&block, 128, 10 * hundred) == 0) kept = block;
  void* volatile freed = calloc(1000, hundred);
  free(freed);
}

int main(void) {
  for (int round = 0; round < 10; round++) leak();
  return 0;
}
