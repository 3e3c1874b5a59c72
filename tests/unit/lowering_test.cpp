// What lowering chooses. That the choices change no result is tested through the command, in
// tests/cases/fast_paths.
#include <gtest/gtest.h>

#include "tests/harness/needs.h"
#include "tests/unit/front_end.h"

namespace corescope::test {
namespace {

bool is_direct_load(const Node& node) {
  return node.as<op::Load>() != nullptr && node.as<op::Load>()->direct;
}

Program lowered(const std::string& script) {
  Translated translated = translate(script);
  EXPECT_TRUE(translated.program) << translated.messages;
  return std::move(translated.program).value();
}

template <typename Site>
bool runs_on(const std::string& script) {
  return lowered(script).kernel_entries.at(0).is<Site>();
}

TEST(Lowering, ATracepointKeepsItsClassicHookOnlyForWhatNeedsIt) {
  NEEDS("root");
  const std::string probe = "tracepoint:sched:sched_switch ";
  EXPECT_TRUE(runs_on<hook::RawTracepoint>(probe + "{ @[comm] = count(); }"));
  EXPECT_TRUE(runs_on<hook::RawTracepoint>(probe + "{ if (false) { @ = args.next_pid; } }"));
  EXPECT_TRUE(runs_on<hook::Tracepoint>(probe + "{ @ = args.next_pid; }"));
  EXPECT_TRUE(runs_on<hook::Tracepoint>(probe + "{ @[kstack] = count(); }"));
  EXPECT_TRUE(runs_on<hook::Tracepoint>(probe + "{ @a++; } " + probe + "{ @b = args.next_pid; }"));
  EXPECT_TRUE(runs_on<hook::Tracepoint>("config = { fast_paths = false } " + probe + "{ @++; }"));
}

TEST(Lowering, SystemCallsShareOneProgramAndOneHandler) {
  NEEDS("root");
  const Program program = lowered("tracepoint:syscalls:sys_exit_get* { @ = sum(args.ret); }");
  ASSERT_EQ(program.kernel_entries.size(), 1);
  EXPECT_GT(program.kernel_entries[0].cases.at(0).hooks.size(), 10);
  EXPECT_EQ(program.handlers.size(), 1);
}

TEST(Lowering, AResultIsNotTakenForAnArgumentOfAnotherEvent) {
  NEEDS("root");
  EXPECT_FALSE(
      translate("t:syscalls:sys_exit_read, t:syscalls:sys_enter_read { @ = args.ret; }").program);
}

TEST(Lowering, FieldsOfKnownPointersAreLoadedDirectly) {
  NEEDS("root");
  const auto direct_loads = [](const std::string& code) {
    return translate("rawtracepoint:sched_switch { " + code + " }").count(is_direct_load);
  };
  EXPECT_EQ(direct_loads("@ = args.next.prio;"), 1);
  EXPECT_EQ(direct_loads("$task = curtask; $same = $task; @ = $same.prio + $task.tgid;"), 2);
  EXPECT_EQ(direct_loads("$task = curtask; if (cpu) { $task = args.next; } @ = $task.prio;"), 0);
  EXPECT_EQ(direct_loads("@ = ((struct task_struct *)arg1).prio;"), 0);
}

TEST(Lowering, StorageFollowsTheUse) {
  NEEDS("root");
  const Translated translated = translate(R"(
    global @start;
    tracepoint:syscalls:sys_enter_getppid { $id = tid; @start[$id] = nsecs; @all = count(); }
    tracepoint:syscalls:sys_exit_getppid { @by_cpu[cpu] = sum(nsecs - @start[tid]); }
    end { @report = 1; })");
  EXPECT_TRUE(translated.map("@start").stored_in<storage::Task>());
  EXPECT_TRUE(translated.map("@all").stored_in<storage::PerCpu>());
  EXPECT_TRUE(translated.map("@by_cpu").stored_in<storage::SharedArray>());
  EXPECT_TRUE(translated.map("@report").is_local());
}

TEST(Lowering, AnIntervalThatReadsAndClearsAMapGetsWindows) {
  NEEDS("root");
  const std::string counting = "profile:hz:99 { @[comm] = count(); } ";
  EXPECT_TRUE(translate(counting + "interval:s:1 { print(@); clear(@); }").map("@").has_windows());
  EXPECT_FALSE(translate(counting + "interval:s:1 { print(@); }").map("@").has_windows());
}

TEST(Lowering, EachSideHandsOffWhatItCannotDo) {
  NEEDS("root");
  const Program program =
      lowered(R"(profile:hz:99 { printf("%d %f\n", 7, cpu * 0.5); } begin { print(curtask); })");
  ASSERT_EQ(program.outputs.size(), 1);
  EXPECT_EQ(program.outputs[0].inputs.name(), "(int64)");
  EXPECT_EQ(program.services.size(), 1);
}

}  // namespace
}  // namespace corescope::test
