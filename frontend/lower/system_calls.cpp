#include "frontend/lower/system_calls.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/lower/map_usage.h"
#include "frontend/probes/tracepoint.h"
#include "frontend/program/tree.h"
#include "frontend/types/btf_types.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// A hook of its own takes the kernel a tenth of a second to remove, during which no other tracer
// can attach. The command of -c may well be over sooner than that.
constexpr size_t most_lone_hooks = 16;
constexpr size_t most_lone_hooks_for_a_command = 4;

// A thread can make these calls a million times a second, and then what a traced call costs matters
// more than what the others do.
bool is_quick_call(const std::string& call) {
  constexpr const char* patterns[] = {
      "read",  "readv",    "pread*", "write", "writev", "pwrite*", "recv*",       "send*",
      "lseek", "epoll_*t", "*poll",  "futex", "close",  "get*id",  "sched_yield", "io_uring_enter"};
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return glob_match(pattern, call); });
}

bool sees_every_call(const Hook& hook) {
  const auto* event = hook.as<hook::TraceEvent>();
  const auto* raw = hook.as<hook::RawTracepoint>();
  return (event != nullptr && event->category == "raw_syscalls") ||
         (raw != nullptr && (raw->name == "sys_enter" || raw->name == "sys_exit"));
}

// The map on which the node does one of `ops`, with the current tid as its key.
std::optional<uint32_t> thread_map(const Node& node, MapOps ops) {
  if (node.as<op::Convert>() != nullptr) return thread_map(node.operands[0], ops);
  const auto* access = node.as<op::Map>();
  if (access == nullptr || !ops.any_of({access->op}) || !is_current_tid(node.operands[0])) {
    return std::nullopt;
  }
  return access->map;
}

template <typename Test>
bool has_node(const Node& tree, const Test& test) {
  bool found = false;
  for_each_node(tree, [&](const Node& node) { found |= test(node); });
  return found;
}

bool has_effect(const Node& node) {
  const auto* access = node.as<op::Map>();
  if (access != nullptr) return !MapOps{access->op}.within({MapOp::get, MapOp::has});
  return node.as<op::Call>() != nullptr && node.type.is(Kind::nothing);
}

// The @start of a block that has the form `/@start[tid]/ { ...; delete(@start, tid); }`. Such a
// block does nothing without that mark, and uses the mark up.
std::optional<uint32_t> mark_used_up_by(const Handler& handler) {
  const uint32_t end_label = handler.body.as<op::Scope>()->label;
  const auto leaves = [&](const Node& node) {
    return node.as<op::Leave>() != nullptr && node.as<op::Leave>()->label == end_label;
  };
  const Node& block = handler.body.operands[0];
  if (block.as<op::Sequence>() == nullptr) return std::nullopt;
  std::optional<uint32_t> mark;
  for (const Node& statement : block.operands) {
    if (mark && thread_map(statement, {MapOp::erase}) == mark) return mark;
    if (!mark && statement.as<op::If>() != nullptr && leaves(statement.operands[2]) &&
        !has_node(statement.operands[1], leaves)) {
      mark = thread_map(statement.operands[0], {MapOp::get, MapOp::has});
      if (mark) continue;
    }
    if (mark ? has_node(statement, leaves) : has_node(statement, has_effect)) return std::nullopt;
  }
  return std::nullopt;
}

// The tracepoint at a call's exit also fires where the call's function does not return: after
// seccomp has denied the call, in the child of a fork, and for a call that began before we
// attached. None of these had an entry that we saw. So a trampoline will do if each exit's block
// needs a mark that only the entries set, and if every call that sets a mark also uses it up.
bool exits_only_follow_entries(const CheckedScript& script) {
  const Program& program = script.program;
  std::map<uint32_t, std::set<std::string>> calls_by_mark;
  for (const Trigger& trigger : script.triggers) {
    const std::optional<TracedCall> call = traced_call(program.hooks[trigger.hook]);
    if (!call || call->is_entry) continue;
    for (const uint32_t handler : trigger.handlers) {
      const std::optional<uint32_t> mark = mark_used_up_by(program.handlers[handler]);
      if (!mark) return false;
      calls_by_mark[*mark].insert(call->name);
    }
  }
  bool has_stray_mark = false;
  for (const Trigger& trigger : script.triggers) {
    const std::optional<TracedCall> call = traced_call(program.hooks[trigger.hook]);
    for (const uint32_t handler : trigger.handlers) {
      for_each_node(program.handlers[handler].body, [&](const Node& node) {
        const auto* access = node.as<op::Map>();
        if (access == nullptr || !calls_by_mark.contains(access->map)) return;
        if (!MapOps{access->op}.any_of({MapOp::set, MapOp::add, MapOp::update})) return;
        has_stray_mark |= !call || !call->is_entry || !is_current_tid(node.operands[0]) ||
                          !calls_by_mark[access->map].contains(call->name);
      });
    }
  }
  return !has_stray_mark;
}

// The kernel skips a classic tracepoint on a CPU that is inside a map's system call. With
// PREEMPT_RT, a traced task can preempt such a call, and Linux 6.1 does not even count the skip.
bool is_real_time(Kernel& kernel) {
  const std::shared_ptr<btf> types = kernel.types("");
  const std::optional<Type> task =
      types ? find_btf_type(types, "struct task_struct") : std::nullopt;
  return task && find_field(*task, "softirq_disable_cnt");
}

}  // namespace

SystemCallHooks choose_system_call_hooks(const CheckedScript& script, Kernel& kernel) {
  std::vector<const Hook*> hooks;
  for (const Hook& hook : script.program.hooks) {
    const std::optional<TracedCall> call = traced_call(hook);
    if (sees_every_call(hook) || (call && is_quick_call(call->name)))
      return SystemCallHooks::shared;
    if (call) hooks.push_back(&hook);
  }
  if (hooks.empty()) return SystemCallHooks::shared;
  const bool has_command = script.program.target.is_child;
  if (hooks.size() > (has_command ? most_lone_hooks_for_a_command : most_lone_hooks)) {
    return SystemCallHooks::shared;
  }
  // One classic tracepoint is enough to send every call down the slow path, so mixing gains little.
  const auto has_trampoline = [&](const Hook* hook) {
    return system_call_trampoline(*hook, kernel).has_value();
  };
  if (std::ranges::all_of(hooks, has_trampoline) && exits_only_follow_entries(script)) {
    return SystemCallHooks::trampolines;
  }
  return is_real_time(kernel) ? SystemCallHooks::shared : SystemCallHooks::classic;
}

}  // namespace corescope
