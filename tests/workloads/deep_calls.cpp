// Calls `descend` --depth levels deep. The innermost call ends by jumping through a pointer, so
// only the kernel's own uretprobe can see that function return.
#include "tests/workloads/workload.h"

static long bottom(long depth) { return depth; }
static long (*volatile last_step)(long) = bottom;

#ifdef __clang__
#define TAIL_CALL [[clang::musttail]]
#else
#pragma GCC optimize("O1", "optimize-sibling-calls")
#define TAIL_CALL
#endif

extern "C" long descend(long depth) {
  if (depth <= 1) TAIL_CALL return last_step(depth);
  const volatile long below = descend(depth - 1);
  return below + 1;
}

int main(int argc, char** argv) {
  long depth = 1;
  workload::start(argc, argv, {{"depth", &depth}});
  descend(depth);
}
