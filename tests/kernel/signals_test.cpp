// A signal ends the run, and what was gathered is still printed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "tests/harness/needs.h"
#include "tests/harness/process.h"

namespace corescope::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Counts the calls of the process $1.
constexpr char count_calls[] = "tracepoint:syscalls:sys_enter_getppid /pid == $1/ { @ = count(); }";

// A getppid workload that waits until it is told to make its calls.
class Caller {
 public:
  explicit Caller(const std::string& calls) : process_({"getppid", "--hold", "--calls", calls}) {
    process_.wait_until_held();
  }
  [[nodiscard]] std::string pid() const { return std::to_string(process_.pid()); }
  void make_calls() {
    process_.signal(SIGCONT);
    process_.finish();
  }

 private:
  Process process_;
};

TEST(Signals, EveryEndingSignalRunsEndAndPrintsTheMaps) {
  NEEDS("root");
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    Caller caller("100");
    Process tracer(
        {"corescope", "-e", std::string(count_calls) + R"( end { print("end"); })", caller.pid()});
    tracer.wait_for_banner();
    caller.make_calls();
    tracer.signal(signal);
    Result result = tracer.finish();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, ContainsRegex("end\n+@: 100\n")) << "signal " << signal;
  }
}

TEST(Signals, InterruptedTwiceWhileEndNeverFinishes) {
  NEEDS("root");
  Caller caller("100");
  Process tracer(
      {"corescope", "-B", "none", "-e",
       std::string(count_calls) +
           R"( end { print("end"); for ($i : 0..1000000) { for ($j : 0..1000000) {} } })",
       caller.pid()},
      10);
  tracer.wait_for_banner();
  caller.make_calls();
  tracer.signal(SIGINT);
  tracer.wait_for_out("end");
  // A signal within 200 ms of another counts as its echo, which sudo sends.
  usleep(500'000);
  Result result = tracer.interrupt();
  EXPECT_THAT(result.out, HasSubstr("@: 100\n")) << result;
}

TEST(Signals, InterruptedTwiceInQuickSuccession) {
  NEEDS("root");
  Caller caller("20000");
  Process tracer({"corescope", "-e",
                  "t:syscalls:sys_enter_getppid /pid == $1/ { @n++; @keys[@n] = count(); }",
                  caller.pid()});
  tracer.wait_for_banner();
  caller.make_calls();
  tracer.signal(SIGINT);
  tracer.wait_for_out("@keys");
  Result result = tracer.interrupt();
  EXPECT_EQ(numbers_after(result.out, "@keys").size(), 20000U);
}

}  // namespace
}  // namespace corescope::test
