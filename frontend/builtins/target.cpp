// What the command line says about the target. stdlib/target.cs builds `is_target` from these.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "frontend/builtins/rows.h"
#include "system/kernel/cgroups.h"

namespace corescope {
namespace {

const Target& target_of(const Call& call) { return call.invocation().target; }

Node id_constant(uint64_t id) { return build::constant(Type::integer(4, false), id); }

Node first_pid(const Call& call) {
  call.checker.probe.note_target_use();
  const Target& target = target_of(call);
  constexpr const char* help =
      "is_target(curtask) tests a task, and has_target whether there is any";
  if (target.pids.size() > 1) {
    call.checker.warn("`target` is only the first of the processes of -p", help);
  } else if (!target.cgroup.empty()) {
    call.checker.warn("`target` is 0, since --cgroup names no process", help);
  }
  return id_constant(target.pids.empty() ? 0 : target.pids.front());
}

Node child_pid(const Call& call) {
  if (!target_of(call).is_child) {
    call.checker.warn("`cpid` is 0, since there is no child", "start one with -c");
  }
  return id_constant(target_of(call).is_child ? target_of(call).pid : 0);
}

Node target_name(const Call& call) {
  const Target& target = target_of(call);
  return build::string(target.cgroup + fmt::format("{}", fmt::join(target.pids, ",")));
}

// A binary search, unrolled into branches. The argument is evaluated at each step.
Node is_among(const Call& call, std::span<const uint32_t> sorted) {
  if (sorted.empty()) return build::boolean(false);
  const size_t half = sorted.size() / 2;
  Node test = build::binary(half == 0 ? BinaryOp::equal : BinaryOp::less,
                            build::convert(call.integer(0), Type::uint64()),
                            build::constant(Type::uint64(), uint64_t{sorted[half]}));
  if (half == 0) return test;
  return build::branch(Type::boolean(), std::move(test), is_among(call, sorted.first(half)),
                       is_among(call, sorted.subspan(half)));
}

Node is_target_pid(const Call& call) {
  std::vector<uint32_t> pids = target_of(call).pids;
  std::ranges::sort(pids);
  return is_among(call, pids);
}

Node named_cgroup(const Call& call) {
  if (call.kernel().is_recording())
    throw Error("a recording does not say which cgroup a task is in");
  return build::constant(Type::uint64(), find_cgroup(call.constant_text(0)).id);
}

constexpr FunctionRow target_rows[] = {
    {"target",
     {0, 0},
     " -> uint32",
     first_pid,
     "The process of -p or -c, else 0. Using it in a kernel probe turns off the automatic filter "
     "of "
     "-p. `is_target` also works with several processes and with --cgroup.",
     "begin { print(target); }"},
    {"target_name",
     {0, 0},
     " -> string",
     target_name,
     "The target's pids, joined by commas, or the folder of its cgroup. A constant.",
     "begin { print(target_name); }"},
    {"cpid",
     {0, 0},
     " -> uint32",
     child_pid,
     "The process that -c started.",
     "profile:hz:99 /pid == cpid/ { @ = count(); }"},
    {"has_cpid",
     {0, 0},
     " -> bool",
     [](const Call& call) { return build::boolean(target_of(call).is_child); },
     "Whether there is a child of -c.",
     "begin { print(has_cpid); }"},
    {"__target_count",
     {0, 0},
     "",
     [](const Call& call) {
       call.checker.probe.note_target_use();
       return build::integer(target_of(call).pids.size());
     }},
    {"__is_target_pid", {1, 1}, "(pid)", is_target_pid},
    {"__target_thread",
     {0, 0},
     "",
     [](const Call& call) { return id_constant(target_of(call).tid); }},
    {"__target_cgroup",
     {0, 0},
     "",
     [](const Call& call) { return build::constant(Type::uint64(), target_of(call).cgroup_id); }},
    {"__follow_forks",
     {0, 0},
     "",
     [](const Call& call) { return build::boolean(target_of(call).follow_forks); }},
    {"__cgroup_id", {1, 1}, "(name)", named_cgroup},
};

}  // namespace

std::span<const FunctionRow> target_functions() { return target_rows; }

}  // namespace corescope
