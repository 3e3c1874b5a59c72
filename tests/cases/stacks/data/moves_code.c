// Replaces a page of its own code with an anonymous copy, as programs do that want huge pages. It
// then stops itself if it has an argument, and calls getppid through that page.
#define _GNU_SOURCE
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline, aligned(65536))) void inner(void) { sink = getppid(); }

__attribute__((noinline)) void outer(void) {
  inner();
  sink = 0;
}

int main(int argc, char** argv) {
  const size_t size = getpagesize();
  void* copy = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(copy, inner, size);
  mprotect(copy, size, PROT_READ | PROT_EXEC);
  if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, inner) == MAP_FAILED) return 1;
  if (argc > 1) raise(SIGSTOP);
  outer();
  return sink;
}
