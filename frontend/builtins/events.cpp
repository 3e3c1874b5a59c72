// What a library of events needs besides `event` and `fire`.
#include <algorithm>

#include "frontend/builtins/rows.h"

namespace corescope {
namespace {

Node is_handled(const Call& call) {
  const EventWiring* events = call.checker.environment.events;
  if (events == nullptr) throw Error("this cannot depend on which events are handled");
  // A recording keeps every argument, for the scripts that will replay it.
  const bool asks_for_argument =
      call.size() > 1 && call.checker.environment.invocation.interposer == nullptr;
  const auto is_wanted = [&](const ast::Event* event) {
    return asks_for_argument ? events->may_read(*event, call.constant_text(1))
                             : events->is_handled(*event);
  };
  return build::boolean(std::ranges::any_of(
      events->catalog().require(call.constant_text(0), call[0].span), is_wanted));
}

Node count_loss(const Call& call) {
  const ScriptLoss loss = {call.constant_text(0), call.constant_text(1), call.checker.span()};
  std::vector<ScriptLoss>& losses = call.checker.program.script_losses;
  const auto known = std::ranges::find_if(losses, [&](const ScriptLoss& other) {
    return other.cause == loss.cause && other.text == loss.text &&
           other.span.source == loss.span.source && other.span.line() == loss.span.line();
  });
  const auto index = static_cast<uint64_t>(known - losses.begin());
  if (known == losses.end()) losses.push_back(loss);
  Node doubt = call.size() > 2 ? call.integer(2) : build::integer(0);
  return builtin(Builtin::script_loss, Type::nothing(), build::integer(index),
                 build::convert(std::move(doubt), Type::uint64()));
}

constexpr FunctionRow event_rows[] = {
    {"is_handled",
     {1, 2},
     "(pattern[, argument]) -> bool",
     is_handled,
     "Whether any block names an event that matches, and may read that argument of it. A constant, "
     "with which a library skips work "
     "that nobody needs.",
     R"(event shop:sale(); begin { print(is_handled("shop:*")); })"},
    {"lose",
     {2, 3},
     "(cause, text[, nanoseconds])",
     count_loss,
     "Counts a loss, for the loss report and `--strict`. `cause` is its name and `text` says what "
     "went wrong; both are constants. The report adds up the nanoseconds that are in doubt.",
     R"(begin { lose("no_entry", "a call began before the run, so it was not timed"); })"},
    {"__watch_returns",
     {1, 1},
     "(is_on)",
     [](const Call& call) {
       return builtin(Builtin::watch_returns, Type::nothing(), call.integer(0));
     }},
    {"firing_time",
     {0, 0},
     " -> uint64",
     [](const Call&) { return builtin(Builtin::firing_time, Type::uint64()); },
     "Like `elapsed`, but a kernel probe reads the clock only once, and `dwell` uses the same "
     "reading. So what ends and what begins in one firing leave no gap.",
     "thread:on_cpu { @last_run[args.name] = firing_time; }"},
};

}  // namespace

std::span<const FunctionRow> event_functions() { return event_rows; }

}  // namespace corescope
