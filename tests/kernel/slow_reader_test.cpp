// Every line is either printed or counted as lost, however slowly the output is read.
#include <gtest/gtest.h>

#include "tests/harness/needs.h"
#include "tests/harness/process.h"

namespace corescope::test {
namespace {

TEST(SlowReader, AStalledReaderLosesNothingInSilence) {
  NEEDS("root");
  Scratch scratch;
  std::string script = scratch.write("flood.cs", R"(
    tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("line %d\n", nsecs); }
    tracepoint:syscalls:sys_enter_exit_group /pid == cpid/ { exit(5); }
    end { printf("end\n"); })");
  Result result =
      shell("corescope " + script + " -c 'getppid --calls 3000000' | " +
            R"({ sleep 5; awk '{ n[$1]++ } END { for (k in n) print k ":", n[k] }'; })");
  EXPECT_EQ(result.status, 5) << result;
  EXPECT_EQ(number_after(result.out, "end:"), 1);
  std::vector<double> lost = numbers_after(result.err, "flood.cs:2: ");
  ASSERT_FALSE(lost.empty()) << result;
  EXPECT_EQ(number_after(result.out, "line:") + lost.back(), 3'000'000) << result;
}

}  // namespace
}  // namespace corescope::test
