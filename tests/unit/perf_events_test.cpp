#include "system/kernel/perf_events.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace corescope {
namespace {

TEST(PerfEvents, SampledHardwareIsPinned) {
  EXPECT_TRUE(attributes_of({.type = PERF_TYPE_HARDWARE, .period = 1000}).pinned);
  EXPECT_FALSE(attributes_of({.type = PERF_TYPE_SOFTWARE, .period = 1000}).pinned);
}

TEST(PerfEvents, TheModifiersOfLibpfmAreKept) {
  setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);  // so that it knows a processor that is not this one
  const PerfEvent user = find_event("snb::INST_RETIRED:ANY_P:u:c=1").value_or(PerfEvent());
  EXPECT_TRUE(user.exclude_kernel && !user.exclude_user);
  const PerfEvent both = find_event("snb::INST_RETIRED:ANY_P:u:c=1:k").value_or(user);
  EXPECT_FALSE(both.exclude_kernel || both.exclude_user);
  EXPECT_TRUE(find_event("cycles:k").value_or(PerfEvent()).exclude_user);
}

}  // namespace
}  // namespace corescope
