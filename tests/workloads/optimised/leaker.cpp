// Leaks known amounts through each function of the malloc family, --times times over. With --fork
// 1, a child then frees its copies of the blocks of `leak_malloc`, and leaks 77 bytes of its own.
#include <malloc.h>

#include <cstdint>

#include "tests/workloads/workload.h"

static long times = 10;
static long forks = 0;
static void* volatile kept;
static void* volatile nothing;
static volatile size_t too_much = SIZE_MAX / 4;
static void* from_malloc[1000];

// The compiler would remove a call whose block is never used.
static void* keep(void* block) {
  kept = block;
  return kept;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI)
extern "C" {
[[gnu::noinline]] void leak_malloc(long round) { from_malloc[round % 1000] = keep(malloc(100)); }
[[gnu::noinline]] void leak_calloc() { keep(calloc(4, 50)); }
[[gnu::noinline]] void leak_realloc_of_null() { keep(realloc(nothing, 300)); }
[[gnu::noinline]] void leak_grown(void* block) { keep(realloc(block, 400000)); }
[[gnu::noinline]] void leak_reallocarray() { keep(reallocarray(nothing, 5, 100)); }
[[gnu::noinline]] void leak_aligned_alloc() { keep(aligned_alloc(64, 640)); }
[[gnu::noinline]] void leak_memalign() { keep(memalign(8, 700)); }
[[gnu::noinline]] void leak_valloc() { keep(valloc(800)); }
[[gnu::noinline]] void leak_new() { keep(new char[900]); }

[[gnu::noinline]] void leak_posix_memalign() {
  void* block = nullptr;
  workload::require(posix_memalign(&block, 128, 1000) == 0, "posix_memalign");
  keep(block);
}

[[gnu::noinline]] void leak_despite_failed_realloc() {
  workload::require(keep(realloc(keep(malloc(1100)), too_much)) == nullptr, "realloc");
}

[[gnu::noinline]] void tidy() {
  free(keep(malloc(10)));
  free(keep(realloc(keep(calloc(1, 20)), 5000)));
  keep(realloc(keep(malloc(30)), 0));
  delete static_cast<long*>(keep(new long));
  keep(malloc(too_much));
  void* untouched = &times;
  workload::require(posix_memalign(&untouched, 3, 40) != 0, "posix_memalign");
  free(nothing);
}

[[gnu::noinline]] void leak_in_child() {
  for (void* block : from_malloc) free(block);
  keep(malloc(77));
}
}

int main(int argc, char** argv) {
  void* early = keep(malloc(12345));  // before --hold, so a tracer that attaches then misses it
  workload::start(argc, argv, {{"times", &times}, {"fork", &forks}});
  free(early);
  for (long round = 0; round < times; ++round) {
    leak_malloc(round);
    leak_calloc();
    leak_realloc_of_null();
    leak_grown(keep(malloc(16)));
    leak_reallocarray();
    leak_aligned_alloc();
    leak_memalign();
    leak_valloc();
    leak_new();
    leak_posix_memalign();
    leak_despite_failed_realloc();
    tidy();
  }
  if (forks != 0 && fork() == 0) leak_in_child();
  wait(nullptr);
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI)
