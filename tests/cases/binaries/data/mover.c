// Moves `work` to anonymous memory at the same address, as programs do that want huge pages for
// their code, and then calls it. The argument says when:
//
//   patient   once its first bytes are those of the file again
//   doomed    at once, after a SIGCONT
//   forever   every 10 ms
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern char __executable_start[];

__attribute__((noipa)) int work(int number) { return number + 1; }

int main(int count, char** words) {
  const size_t size = getpagesize();
  char* page = (char*)((size_t)work & -size);
  char original[4];
  pread(open("/proc/self/exe", O_RDONLY), original, 4, (char*)work - __executable_start);
  if (words[1][0] == 'd') raise(SIGSTOP);
  printf("before %d\n", work(1));

  char* copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(copy, page, size);
  mprotect(copy, size, PROT_READ | PROT_EXEC);
  mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page);
  fflush(stdout);

  for (int round = 0; round < 2000 && words[1][0] != 'd'; round++) {
    if (words[1][0] == 'p' && memcmp(original, (void*)work, 4) == 0) break;
    if (words[1][0] == 'f') work(2);
    usleep(10000);
  }
  printf("after %d\n", work(2));
}
