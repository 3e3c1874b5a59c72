// Attaching fails cleanly, disturbs no other tracer, and leaves nothing in the kernel.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <set>

#include "tests/harness/needs.h"
#include "tests/harness/process.h"

namespace corescope::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Commands that succeed as long as a BPF object that the process now holds exists.
// They look at the output, since bpftool 7.5 shows a link and then fails all the same.
std::vector<std::string> queries_for_objects_of(const Process& process) {
  return lines(
      shell(
          "cat /proc/" + std::to_string(process.pid()) + "/fdinfo/* | " +
          R"(sed -En 's/^(prog|map|link)_id:\s*(.*)/[ -n "`bpftool \1 show id \2`" ]/p' | sort -u)")
          .out);
}

TEST(Attaching, TheTargetDiesWhileProbesAreAttached) {
  NEEDS("root");
  for (int ms = 0; ms <= 100; ms += 10) {
    Process target({"sleeper", "--times", "1", "--ms", std::to_string(ms)});
    Result result = run({"corescope", "-p", std::to_string(target.pid()), "-e", R"(
      t:syscalls:sys_enter_getppid, u:./build/workloads/sleeper:main, profile:hz:9 { @ = count(); }
      end { print("end"); })"},
                        10);
    if (result.status == 0) {
      EXPECT_THAT(result.out, HasSubstr("end")) << result;
    } else {
      EXPECT_EQ(result.status, 1) << result;
      EXPECT_THAT(result.err, HasSubstr(std::to_string(target.pid())));
    }
  }
}

TEST(Attaching, RunningOutOfDescriptorsOrMemoryIsAPlainError) {
  NEEDS("root");
  std::vector<std::string> limits;
  for (int count = 4; count <= 40; count += 2) limits.push_back("-n " + std::to_string(count));
  for (int mb : {24, 32, 48, 64, 96, 1000}) limits.push_back("-v " + std::to_string(mb * 1000));
  std::set<int> statuses;
  for (const std::string& limit : limits) {
    Result result = shell("ulimit " + limit + R"(; exec corescope -c getppid -e '
      t:syscalls:sys_enter_getppid /pid == cpid/ { @[comm] = count(); printf(""); }')");
    statuses.insert(result.status);
    if (result.status == 0) {
      EXPECT_THAT(result.out, HasSubstr("@[getppid]: 1000\n")) << limit;
    } else {
      EXPECT_THAT(result.err, ContainsRegex("open files|memory|failed to map")) << limit;
    }
  }
  EXPECT_THAT(statuses, testing::ElementsAre(0, 1));
}

TEST(AllKernelsAttaching, AKilledTracerLeavesNothingBehind) {
  NEEDS("root program:bpftool");
  Process tracer({"corescope", "-c", "sleeper --times 100000", "-e", R"(
    t:sched:sched_switch, u:./build/workloads/functions:add, profile:hz:9 { @[cpu] = count(); }
    t:syscalls:sys_enter_getppid /pid == cpid/ { printf("call\n"); }
    interval:s:1 { print(@); clear(@); })"});
  tracer.wait_for_banner();
  std::vector<std::string> queries = queries_for_objects_of(tracer);
  ASSERT_GE(queries.size(), 4U);
  ASSERT_EQ(shell(queries[0]).status, 0);
  tracer.signal(SIGKILL);
  // The child lives on here, so this also shows that it holds nothing. The kernel frees lazily.
  for (const std::string& query : queries) {
    EXPECT_NO_THROW(shell("while " + query + " >/dev/null; do sleep 0.1; done", 10)) << query;
  }
}

TEST(Coexistence, TwoTracersAndPerfAllSeeEveryEvent) {
  NEEDS("root program:perf");
  for (std::string config : {"", "config = { fast_paths = false } "}) {
    Scratch scratch;
    std::string script = config + R"(t:syscalls:sys_enter_getppid /comm == "coexisting"/ { @++; })";
    Process first({"corescope", "-e", script});
    Process second({"corescope", "-e", script});
    first.wait_for_banner();
    second.wait_for_banner();
    Result perf = shell("cd " + scratch.path() + R"( && cp $WORKLOADS/getppid coexisting &&
      unshare -m sh -c 'mount -t tracefs tracefs /sys/kernel/tracing
        perf record -qN --no-bpf-event -c 1 -e syscalls:sys_enter_getppid ./coexisting' &&
      perf script -F event | grep -c sys_enter_getppid)");
    EXPECT_EQ(perf.out, "1000\n") << perf;
    EXPECT_EQ(number_after(first.interrupt().out, "@:"), 1000);
    EXPECT_EQ(number_after(second.interrupt().out, "@:"), 1000);
  }
}

}  // namespace
}  // namespace corescope::test
