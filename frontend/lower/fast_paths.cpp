// A fast path is a cheaper hook for the same event, such as the raw tracepoint under a classic one.
// It hands the program another context, so each read of the context has to be rewritten:
//
//   tracepoint:syscalls:sys_enter_read { @ = sum(args.count); }
//
// was checked as a read at offset 32 of the event's record. On the raw sys_enter it becomes a read
// of the register that holds the third argument. If any read has no counterpart, the hook stays.
#include <map>
#include <tuple>

#include "frontend/lower/lower.h"
#include "frontend/lower/system_calls.h"
#include "frontend/probes/fast_reads.h"
#include "frontend/probes/tracepoint.h"
#include "frontend/probes/user/quick_entry.h"
#include "frontend/program/build.h"

namespace corescope {
namespace {

// The kernel stack is among these, since the cheaper hook has other frames at its top.
bool depends_on_hook(const Node& node) {
  return node.as<op::Context>() != nullptr || node.as<op::ContextAddress>() != nullptr ||
         node.calls(Builtin::context_string) || node.calls(Builtin::context_buffer) ||
         node.calls(Builtin::kernel_frames);
}

class FastPaths {
 public:
  FastPaths(Program& program, Kernel& kernel, SystemCallHooks system_calls)
      : program_(program),
        environment_{kernel, program.target, program.settings},
        system_calls_(system_calls) {}

  // `triggers` are all those of one hook.
  void try_hook(uint32_t index, const std::vector<Trigger*>& triggers) {
    std::optional<Hook> fast = faster_hook(program_.hooks[index]);
    if (!fast) return;
    for (const Trigger* trigger : triggers) {
      for (const uint32_t handler : trigger->handlers) {
        if (!rewritten(handler, *fast, index)) return;
      }
    }
    for (Trigger* trigger : triggers) {
      for (uint32_t& handler : trigger->handlers) handler = *rewritten(handler, *fast, index);
    }
    program_.hooks[index] = std::move(*fast);
  }

 private:
  std::optional<Hook> faster_hook(const Hook& plain) const {
    if (!traced_call(plain) || system_calls_ == SystemCallHooks::shared) {
      return fast_path(plain, environment_);
    }
    if (system_calls_ == SystemCallHooks::classic) return std::nullopt;
    return system_call_trampoline(plain, environment_.kernel);
  }

  // The handler that does the same on the fast hook, if there can be one. Hooks that share a BPF
  // program have the same context, so they go on sharing their handlers.
  std::optional<uint32_t> rewritten(uint32_t handler, const Hook& fast, uint32_t index) {
    const uint32_t owner = fast.kind().sharing == HookSharing::none ? index : UINT32_MAX;
    const auto [entry, is_new] = rewritten_.try_emplace({handler, &fast.kind(), owner});
    if (!is_new) return entry->second;
    const Hook& plain = program_.hooks[index];
    std::optional<Node> condition = fast_condition(plain, fast);
    bool needs_rewriting = condition.has_value();
    for_each_node(program_.handlers[handler].body,
                  [&](const Node& node) { needs_rewriting |= depends_on_hook(node); });
    if (!needs_rewriting) return entry->second = handler;

    Handler copy = program_.handlers[handler];
    bool is_possible = true;
    for_each_node(copy.body, [&](Node& node) {
      if (!is_possible || !depends_on_hook(node)) return;
      std::optional<Node> read = node.as<op::Context>() != nullptr
                                     ? fast_read(plain, fast, node, environment_)
                                     : std::nullopt;
      is_possible = read.has_value();
      if (!read) return;
      fill_span(*read, node.span);
      node = std::move(*read);
    });
    if (!is_possible) return std::nullopt;
    if (condition) {
      copy.body = build::branch(Type::nothing(), std::move(*condition), std::move(copy.body),
                                build::nothing());
      fill_span(copy.body, copy.span);
    }
    program_.handlers.push_back(std::move(copy));
    return entry->second = program_.handlers.size() - 1;
  }

  Program& program_;
  ProbeEnvironment environment_;
  SystemCallHooks system_calls_;
  std::map<std::tuple<uint32_t, const HookKind*, uint32_t>, std::optional<uint32_t>> rewritten_;
};

}  // namespace

void take_fast_paths(CheckedScript& script, Kernel& kernel) {
  std::map<uint32_t, std::vector<Trigger*>> by_hook;
  for (Trigger& trigger : script.triggers) by_hook[trigger.hook].push_back(&trigger);
  std::multimap<uint32_t, uint32_t> handlers;
  for (const Trigger& trigger : script.triggers) {
    for (const uint32_t handler : trigger.handlers) handlers.emplace(trigger.hook, handler);
  }
  move_to_quick_instructions(script.program, handlers);
  FastPaths paths(script.program, kernel, choose_system_call_hooks(script, kernel));
  for (const auto& [hook, triggers] : by_hook) paths.try_hook(hook, triggers);
}

}  // namespace corescope
