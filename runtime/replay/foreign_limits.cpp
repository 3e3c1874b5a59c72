#include "runtime/replay/foreign_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/calls.h"
#include "frontend/check/events.h"
#include "frontend/probes/provider.h"
#include "runtime/recordings/reads.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

std::string family_of(const ast::Event& event) {
  return event.name.substr(0, event.name.find(':'));
}

}  // namespace

std::vector<Hook> ForeignLimits::hooks(Checker& checker, const ast::Probe& block,
                                       const ast::ProbeName& name, const Resolve& usual) {
  if (is_users(block.body->span)) {
    for (const auto* event : checker.environment.events->catalog().matching(name.text, name.span)) {
      if (!is_users(event->span)) first_named_at_.try_emplace(family_of(*event), name.span);
    }
  }
  const Sampling sampling = recording_.sampling();
  const Provider* provider = parse_pattern(name.text).provider;
  if (!sampling.has_samples || provider == nullptr || provider->help.name != "profile") {
    return ReplayLimits::hooks(checker, block, name, usual);
  }
  if (name.text != fmt::format("profile:hz:{}", sampling.frequency)) {
    const std::string rate = sampling.frequency != 0
                                 ? fmt::format("{} times a second", sampling.frequency)
                                 : "by a count of events";
    checker.diagnostics.warning(name.span,
                                "this fires for each sample, and perf has sampled " + rate);
  }
  return {{.site = hook::Tracepoint{{}, SampleNews::id}, .name = name.text}};
}

Node ForeignLimits::expression(Checker& checker, const ast::Expr& expr, const Check& usual) {
  if (!recording::may_be_read(checker, expr)) return ReplayLimits::expression(checker, expr, usual);
  // These two ask the current task only for what every event says of it.
  const std::string text = recording::spelling_of(checker, expr).text;
  const Node tid = build::node(op::Call{Builtin::tid}, Type::integer(4, false));
  if (text == "curtask.pid") return build::convert(tid, Type::integer(4, true));
  if (text == "is_target(curtask)") return call_library(checker, "is_target", {tid});

  Node value = usual();
  if (text == "cpu" && recording_.sampling().lacks_cpus) {
    throw Error("the samples do not say which CPU they are from", "record with --sample-cpu");
  }
  if (value.type.rendering == Rendering::user_stack && value.as<op::Tuple>() != nullptr) {
    Node& process = value.operands.back();
    const std::vector<Type> types = process.type.elements();
    process = build::tuple(process.type, nodes(build::node(op::Call{Builtin::pid}, types[0]),
                                               build::node(op::Service{program_question}, types[1]),
                                               build::constant(types[2], uint64_t{0})));
  }
  return value;
}

void ForeignLimits::note_firing(Checker& checker) {
  const FiredEvent* fired = checker.probe.event();
  if (fired != nullptr && !checker.in_dropped_code()) {
    fired_by_[family_of(fired->event)].insert(checker.probe.hook("a replay").name);
  }
}

Node ForeignLimits::predicate(Checker& checker, const ast::Probe& /*block*/, const Check& usual) {
  note_firing(checker);
  return usual();
}

Node ForeignLimits::body(Checker& checker, const ast::Probe& /*block*/, const Check& usual) {
  note_firing(checker);
  return usual();
}

// An empty report would say that nothing has happened, although the file cannot tell. A whole
// family must be missing, since a tool may name a rare event, such as thread:throttled, among
// others.
std::optional<Error> ForeignLimits::unfired_family() {
  const auto fires = [&](const std::string& hook) {
    constexpr std::string_view kind = "tracepoint:";
    return !hook.starts_with(kind) || !recording_.tracepoints(hook.substr(kind.size())).empty();
  };
  for (const auto& [family, span] : first_named_at_) {
    if (std::ranges::any_of(fired_by_[family], fires)) continue;
    return Error(span, fmt::format("nothing in this file can fire the `{}:` events", family),
                 "record them by running this script with --record");
  }
  return std::nullopt;
}

// Blocks that nothing fires give their maps no types, which the rest of the script then misses.
std::optional<Error> ForeignLimits::cause_of_errors() { return unfired_family(); }

void ForeignLimits::finish(CheckedScript& script) {
  if (const std::optional<Error> error = unfired_family()) throw *error;
  if (recording_.sampling().lacks_other_threads &&
      (first_named_at_.contains("thread") || first_named_at_.contains("cpu"))) {
    warn_about_file(
        "perf has recorded only some threads, so the switches away from all others are missing, "
        "and their times are wrong",
        "record with `perf sched record`, or with -a");
  }
  ReplayLimits::finish(script);
}

bool ForeignLimits::can_answer(const Node& node) const {
  const char* help = "make it with `perf record -g`, or for `kstack` with `trace-cmd record -T`";
  const bool is_user = node.calls(Builtin::user_frames) || node.calls(Builtin::native_user_frames);
  if (!is_user && !node.calls(Builtin::kernel_frames)) return ReplayLimits::can_answer(node);
  const bool has_stacks = is_user ? recording_.sampling().has_user_stacks
                                  : recording_.sampling().has_kernel_stacks ||
                                        !recording_.tracepoints("ftrace:kernel_stack").empty();
  if (has_stacks) return true;
  throw Error(node.span, fmt::format("the recording has no {} stacks", is_user ? "user" : "kernel"),
              help);
}

}  // namespace corescope
