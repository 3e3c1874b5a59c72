// Fills --megabytes of fresh memory in `fill_memory`. With --spin 1 it then runs in
// `spin_with_memory` until it is killed.
#include <sys/mman.h>

#include "tests/workloads/workload.h"

extern "C" {

[[gnu::noinline]] void fill_memory(volatile char* memory, long bytes) {
  for (long at = 0; at < bytes; at += 4096) memory[at] = 1;
}

[[gnu::noinline]] void spin_with_memory(const volatile char* memory) {
  while (*memory != 0) {
  }
}
}

int main(int argc, char** argv) {
  long megabytes = 16;
  long spin = 0;
  workload::start(argc, argv, {{"megabytes", &megabytes}, {"spin", &spin}});
  const long bytes = megabytes << 20;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  workload::require(memory != MAP_FAILED, "mmap");
  fill_memory(static_cast<char*>(memory), bytes);
  if (spin != 0) spin_with_memory(static_cast<char*>(memory));
}
