// Each back end is the other's oracle: random programs must print the same, and lose the same, as
// BPF and in the evaluator. Their probes share maps with an `interval` and a `self:signal`.
// CORESCOPE_PROGRAMS and CORESCOPE_FIRST_SEED choose a longer run.
#include <gtest/gtest.h>

#include <set>

#include "tests/harness/needs.h"
#include "tests/property/generator.h"
#include "tests/property/turns.h"

namespace corescope::test {
namespace {

// A loss has a line but no column. Only the totals at the end are the same in every run.
std::set<std::string> losses(const Result& result) {
  std::set<std::string> found;
  for (const std::string& line : lines(result.err)) {
    size_t end = line.find(": warning: ");
    if (end == std::string::npos || line.ends_with("(so far)")) continue;
    if (line.find("of this interval") != std::string::npos) continue;  // the machine was busy
    if (line.find(':') == line.rfind(':', end - 1)) found.insert(line);
  }
  return found;
}

testing::AssertionResult back_ends_agree(uint64_t first_seed, uint64_t count, uint64_t settings) {
  std::vector<RandomProgram> programs;
  for (uint64_t i = 0; i < count; ++i) programs.push_back(generate_program(first_seed + i));
  Scratch scratch;
  auto run_on = [&](ProbeSide side) {
    return run_in_turns(assemble_script(programs, settings), side, "PSIP",
                        scratch.path() + "/random.cs");
  };
  Result evaluated = run_on(ProbeSide::evaluator);
  Result compiled = run_on(ProbeSide::kernel);
  if (evaluated.status == 0 && compiled.status == 0 && !evaluated.out.empty() &&
      evaluated.out == compiled.out && losses(evaluated) == losses(compiled)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "seed " << first_seed << ":\n"
         << read_file(scratch.path() + "/random.cs") << "In the evaluator: " << evaluated
         << "\nIn the kernel: " << compiled;
}

TEST(AllKernelsProperty, BackEndsAgree) {
  NEEDS("root");
  uint64_t seed = setting("CORESCOPE_FIRST_SEED", 1);
  uint64_t end = seed + setting("CORESCOPE_PROGRAMS", has("guest") ? 4 : 200);
  // One program alone is compiled for speed and many together for size, so batches vary.
  for (uint64_t count = 1; seed < end; seed += count, count = count * 3 % 13) {
    count = std::min(count, end - seed);
    testing::AssertionResult batch = back_ends_agree(seed, count, seed);
    if (batch) continue;
    for (uint64_t i = 0; i < count && count > 1; ++i) {
      ASSERT_TRUE(back_ends_agree(seed + i, 1, seed));
    }
    FAIL() << batch.message();
  }
}

}  // namespace
}  // namespace corescope::test
