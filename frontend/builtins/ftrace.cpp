// A tracepoint as ftrace would treat it: its line of text, and its filters.
#include <map>

#include "frontend/builtins/rows.h"
#include "frontend/filters/filter.h"

namespace corescope {
namespace {

Node event(const Call& call) {
  Checker& checker = call.checker;
  const Hook& hook = checker.probe.tie_to_hook("`event`");
  Node record = tracepoint_record(hook, checker.environment.probes());
  return rendered(Rendering::event,
                  nodes(build::string(hook.as<hook::TraceEvent>()->full_name()), std::move(record),
                        builtin(Builtin::comm, Type::string(16, true)),
                        task_number(checker, Builtin::tid, false),
                        builtin(Builtin::cpu, Type::integer(4, false)), time_on(Clock::boot)));
}

Node matches(const Call& call) {
  const std::string filter = call.constant_text(0);
  if (filter.find_first_not_of(" \t") == std::string::npos) return build::boolean(true);
  std::vector<std::string> fields;
  const Hook& hook = call.checker.probe.tie_to_hook("a filter");
  for (const Argument& argument : call.checker.probe.arguments()) fields.push_back(argument.name);
  // The tree is kept, since each round must meet the same one: inference knows it by its address.
  static std::map<std::pair<std::string, std::vector<std::string>>, ast::ExprPtr> parsed;
  ast::ExprPtr& expr = parsed[{filter, fields}];
  // One source for all events, so that a slip in the filter is reported once.
  static std::map<std::string, const Source*> sources;
  const Source*& source = sources[filter];
  if (source == nullptr) source = &add_source("filter", filter);
  if (!expr) expr = parse_filter(*source, fields, hook.name);
  return call.checker.condition(*expr);
}

constexpr FunctionRow ftrace_rows[] = {
    {"event",
     {0, 0},
     " -> text",
     event,
     "The current tracepoint as an ftrace line, through the kernel's own print format.",
     "tracepoint:sched:sched_process_exit /pid == cpid/ { print(event); }"},
    {"matches",
     {1, 1},
     "(filter) -> bool",
     matches,
     "Whether the current tracepoint passes a constant filter in ftrace's syntax.",
     R"(tracepoint:sched:sched_switch /matches("prev_state & 1 && next_pid != 0")/ { @ = count(); })"},
};

}  // namespace

std::span<const FunctionRow> ftrace_functions() { return ftrace_rows; }

}  // namespace corescope
