// What a probe on a program can ask beyond its arguments, and the primitives that
// stdlib/user_probes.cs is written with.
#include "frontend/builtins/rows.h"
#include "frontend/probes/user/probe_tag.h"
#include "frontend/probes/user/user_functions.h"
#include "frontend/probes/user/user_variables.h"
#include "frontend/program/abi.h"

namespace corescope {
namespace {

Node count_probe_loss(const Call& call) {
  constexpr Word<Loss> causes[] = {
      {"out_of_bounds", Loss::out_of_bounds}, {"string_cut", Loss::string_cut},
      {"stack_running", Loss::stack_running}, {"return_depth", Loss::return_depth},
      {"return_unseen", Loss::return_unseen}, {"first_thread_ended", Loss::first_thread_ended}};
  return builtin(Builtin::lose, Type::nothing(),
                 build::integer(static_cast<uint64_t>(meaning_of_word(call, 0, causes))));
}

Node part_of_tag(const Call& call) {
  using namespace probe_tag;
  constexpr Word<uint32_t> parts[] = {
      {"own_return", own_return},           {"own_tail_call", own_tail_call},
      {"shared_entry", shared_entry},       {"circle_entry", circle_entry},
      {"callee_entry", callee_entry},       {"runs_once", runs_once},
      {"callee_return", callee_return},     {"callee_tail_call", callee_tail_call},
      {"bound_by_loader", bound_by_loader}, {"out_of_sight", out_of_sight},
      {"has_returned", has_returned},       {"on_goroutine", on_goroutine},
      {"function", ~0U << function_shift}};
  const uint64_t mask = meaning_of_word(call, 0, parts);
  return build::binary(BinaryOp::bit_and, fired_tag(), build::constant(Type::uint64(), mask));
}

Node confines_uprobes(const Call& call) {
  const Target& target = call.invocation().target;
  return build::boolean(target.limits_probes && target.pid != 0 && !target.follow_forks);
}

constexpr FunctionRow user_probe_rows[] = {
    {"goid",
     {0, 0},
     " -> uint64",
     [](const Call& call) { return goroutine_id(call.checker.probe.tie_to_hook("`goid`")); },
     "The id of the current goroutine, in a probe on a Go program; 0 in its C and assembly code.",
     "uprobe:go:runtime.newproc { @started_by[goid] = count(); }"},
    {"__probe_tag", {1, 1}, "(part)", part_of_tag},
    {"__hook_index",
     {0, 0},
     "",
     [](const Call&) { return build::node(op::HookIndex{}, Type::uint64()); }},
    {"__caller_stack",
     {0, 0},
     "",
     [](const Call& call) { return caller_stack(call.checker.probe.hook("`call_id`")); }},
    {"__goroutine", {0, 0}, "", [](const Call&) { return current_goroutine(); }},
    {"__confines_uprobes", {0, 0}, "", confines_uprobes},
    {"__lose", {1, 1}, "(cause)", count_probe_loss},
};

}  // namespace

std::span<const FunctionRow> user_probe_functions() { return user_probe_rows; }

}  // namespace corescope
