#include "runtime/replay/stored_reads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "frontend/check/events.h"
#include "frontend/probes/misspellings.h"
#include "frontend/probes/provider.h"
#include "frontend/types/common_type.h"
#include "runtime/recordings/stored_forms.h"
#include "system/base/escape.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

using recording::Event;

struct NotRecorded : Error {
  using Error::Error;
};

// "t:sched:*" with the full name of its kind of probe.
std::string with_full_kind(const std::string& pattern) {
  const Provider* provider = parse_pattern(pattern).provider;
  const size_t colon = pattern.find(':');
  if (provider == nullptr || colon == std::string::npos) return pattern;
  return std::string(provider->help.name) + pattern.substr(colon);
}

bool is_in_user_space(const std::string& pattern) {
  const Provider* provider = parse_pattern(pattern).provider;
  constexpr std::string_view kinds[] = {"begin", "end", "interval", "self"};
  return provider != nullptr && std::ranges::count(kinds, provider->help.name) != 0;
}

// A run that was recorded with another output format has not attached such a block.
bool only_draws(const ast::Probe& block) {
  return block.predicate != nullptr &&
         std::ranges::any_of(recording::conditions_of(*block.predicate), [](const ast::Expr* one) {
           const auto* name = std::get_if<ast::Name>(&one->node);
           return name != nullptr && name->name == "has_timeline";
         });
}

// Only the player fires these hooks, by their names. Of their kinds it matters only that -p limits
// the kernel's probes and no others.
Hook hook_for(const Event& event) {
  Hook hook{.site = hook::Tracepoint{}, .name = escaped(event.name)};
  if (event.is_declared || is_in_user_space(event.name)) hook.site = hook::Signal{-1};
  return hook;
}

// Whether the expression asks the probe for something, so that a failure means that it is not
// there.
bool asks_probe(const std::string& text) {
  constexpr std::string_view words[] = {"args", "arg",    "sarg",    "call_id", "counter",
                                        "ctx",  "event",  "curtask", "func",    "in_interrupt",
                                        "reg",  "retval", "uaddr"};
  const size_t end = text.find_first_of("(0123456789");
  return std::ranges::count(words, text.substr(0, end)) != 0 ||
         (text.starts_with("args.") && text.find_first_of(".[", 5) == std::string::npos);
}

bool is_dereference(const ast::Expr& expr) {
  const auto* unary = std::get_if<ast::Unary>(&expr.node);
  return std::holds_alternative<ast::Member>(expr.node) ||
         (unary != nullptr && unary->op == UnaryOp::dereference);
}

bool is_about_scheduler(const std::string& event) {
  return event.starts_with("thread:") || event.starts_with("cpu:");
}

// The library can make the `thread:` and `cpu:` events of the scheduler's tracepoints, as it does
// for a file of perf. It needs all their firings, with the kernel's own ids. Without one of these
// four, some event would never fire, and nothing would say so.
bool has_only_scheduler_tracepoints(const StoredRun& run) {
  const recording::Contents& contents = run.contents();
  const auto is_in_the_way = [](const Event& event) {
    return is_about_scheduler(event.name) ||
           (event.name.starts_with("tracepoint:sched:") && !event.is_complete);
  };
  constexpr const char* needed[] = {"switch", "waking", "wakeup_new", "migrate_task"};
  const auto is_there = [&](const std::string& name) {
    return run.find_event("tracepoint:sched:sched_" + name) != nullptr;
  };
  return std::ranges::all_of(needed, is_there) &&
         std::ranges::none_of(contents.events, is_in_the_way) &&
         contents.fact("target_pids").empty() && contents.fact("target_cgroup").empty() &&
         contents.number("pid_namespace") == 0;
}

bool is_never_settled(const Node& /*node*/) { return false; }

}  // namespace

StoredReads::StoredReads(const StoredRun& run)
    : run_(run), derives_events_(has_only_scheduler_tracepoints(run)) {}

bool StoredReads::can_answer(const Node& node) const {
  // The stand-in for a struct can only be kept in a variable.
  const auto is_struct = [](const Node& operand) { return operand.type.is(Kind::record); };
  if (node.as<op::Assign>() == nullptr && std::ranges::any_of(node.operands, is_struct))
    return false;
  // Unlike the files of other tools, ours have the names and the clocks that deferred text needs.
  return node.type.is_deferred() || ReplayLimits::can_answer(node);
}

void StoredReads::compare_scripts(Checker& checker) {
  if (is_same_script_) return;
  is_same_script_ = recording::script_digest(checker) == run_.contents().fact("script_digest");
  repeats_run_ = *is_same_script_ && run_.from() == 0 && picked_pid == 0;
}

bool names_event(const std::string& pattern, const Event& event) {
  const std::string full = with_full_kind(pattern);
  return std::ranges::count(event.patterns, full, with_full_kind) != 0 ||
         glob_match(full, event.name);
}

std::vector<Hook> StoredReads::recorded_hooks(const std::string& pattern) const {
  std::vector<Hook> found;
  for (const Event& event : run_.contents().events) {
    if (names_event(pattern, event)) found.push_back(hook_for(event));
  }
  return found;
}

std::vector<Hook> StoredReads::hooks(Checker& checker, const ast::Probe& block,
                                     const ast::ProbeName& name, const Resolve& usual) {
  compare_scripts(checker);
  const EventWiring& wiring = *checker.environment.events;
  if (!is_users(block.body->span)) {
    if (derives_events_ && name.text.starts_with("tracepoint:sched:"))
      return recorded_hooks(name.text);
    const bool runs =
        is_in_user_space(name.text) && (derives_events_ || !wiring.serves_events(block));
    return runs ? usual() : std::vector<Hook>();
  }
  if (derives_events_ && is_about_scheduler(name.text)) return usual();
  // The script fires its own events itself.
  for (const ast::Event* event : wiring.catalog().matching(name.text, name.span)) {
    if (is_users(event->span)) return usual();
  }
  std::vector<Hook> found = recorded_hooks(name.text);
  if (is_in_user_space(name.text)) {
    const bool is_timed_by_file = name.text.find(':') != std::string::npos && repeats_run_;
    return is_timed_by_file && !found.empty() ? found : usual();
  }
  if (!found.empty() && run_.from() != 0 && with_full_kind(name.text).starts_with("iter:")) {
    checker.diagnostics.warning(
        name.span,
        "this ran before the recording's window begins, so what it would find is left out");
  }
  if (!found.empty()) return found;
  const bool was_missing =
      std::ranges::count(split(run_.contents().fact("missing_probes"), '\n'), name.text) != 0;
  if (was_missing) throw MissingProbe(fmt::format("the recorded machine had no `{}`", name.text));
  if (name.optional || name.sufficient) return {};
  if (only_draws(block)) {
    checker.diagnostics.warning(
        name.span, fmt::format("`{}` was not recorded, so the timeline lacks what this block draws",
                               name.text));
    return {};
  }
  // For a name that lacks its kind of probe, the usual error says what to write.
  const bool lacks_kind = name.text.find(':') == std::string::npos ||
                          !recorded_hooks("tracepoint:" + name.text).empty();
  if (lacks_kind) usual();
  std::vector<std::string> recorded_names;
  for (const Event& event : run_.contents().events) recorded_names.push_back(escaped(event.name));
  refuse_misspelt_tracepoint(name.text, checker.environment.kernel);
  if (wiring.catalog().matching(name.text, name.span).empty()) {
    refuse_misspelt_event(with_full_kind(name.text), recorded_names);
  }
  throw Error(fmt::format("`{}` was not recorded", name.text),
              fmt::format("record it by running this script with --record; `corescope --replay {} "
                          "-l` lists what the file has",
                          run_.path()));
}

std::vector<StoredReads::OpenBlock> StoredReads::with(Checker& checker, const ast::Probe& block) {
  checker.probe.tie_to_hook("a replay");
  std::vector<OpenBlock> blocks = open_;
  blocks.push_back({&checker.probe.firing("a replay"), &block});
  return blocks;
}

const Event* StoredReads::current_event(Checker& checker) const {
  const Hook* hook = checker.probe.hook_if_any();
  if (hook == nullptr) return nullptr;
  const bool is_fired_by_file = hook->provider == nullptr;
  return is_fired_by_file || repeats_run_ ? run_.find_event(hook->name) : nullptr;
}

void StoredReads::warn_of_filters(Checker& checker, const Event& event) {
  if (event.is_complete || checker.probe.event() != nullptr || checker.in_dropped_code()) {
    return;
  }
  std::vector<std::string> predicates;
  for (const uint32_t filter : event.filters) {
    const std::vector<std::string> lines = split(run_.contents().fields[filter].name, '\n');
    predicates.push_back(escaped(fmt::format("{}", fmt::join(lines, " && "))));
  }
  checker.warn(fmt::format("the recording has only the firings of {} that passed {}",
                           escaped(event.name), fmt::join(predicates, " or ")),
               "to see the others, record with this block's own predicate, or with none");
}

// If the predicate has all the conditions of a recorded one, the file knows whether those held. The
// others are tested as usual, and so are those that depend on the script's maps.
Node StoredReads::predicate(Checker& checker, const ast::Probe& block, const Check& usual) {
  if (!is_users(block.body->span)) return usual();
  const Scoped inside(open_, with(checker, block));
  const Event* event = current_event(checker);
  if (event == nullptr || checker.probe.event() != nullptr) return usual();
  const std::vector<const ast::Expr*> conditions = recording::conditions_of(*block.predicate);
  std::vector<recording::Spelling> spellings;
  spellings.reserve(conditions.size());
  for (const ast::Expr* one : conditions)
    spellings.push_back(recording::spelling_of(checker, *one));

  std::optional<uint32_t> best;
  std::vector<std::string> known;
  for (const uint32_t filter : event->filters) {
    const std::string& name = run_.contents().fields[filter].name;
    const auto lines = split(name.size() > 2 ? name.substr(1, name.size() - 2) : "", '\n');
    const auto is_among = [&](const std::string& line) {
      const auto found = std::ranges::find(spellings, line, &recording::Spelling::text);
      return found != spellings.end() && (found->is_closed || *is_same_script_);
    };
    if (lines.size() <= known.size() || !std::ranges::all_of(lines, is_among)) continue;
    best = filter;
    known = lines;
  }
  if (!best) {
    warn_of_filters(checker, *event);
    return usual();
  }
  const Type truth = Type::boolean();
  Node test = ask(checker, {*best}, true);
  for (size_t i = 0; i < conditions.size(); ++i) {
    if (spellings[i].is_closed && std::ranges::count(known, spellings[i].text) != 0) continue;
    test = build::branch(truth, std::move(test), checker.condition(*conditions[i]),
                         build::boolean(false));
  }
  return test;
}

Node StoredReads::body(Checker& checker, const ast::Probe& block, const Check& usual) {
  if (!is_users(block.body->span)) return usual();
  const Scoped inside(open_, with(checker, block));
  const Event* event = current_event(checker);
  if (event != nullptr && !block.predicate) warn_of_filters(checker, *event);
  return usual();
}

Node StoredReads::ask(Checker& checker, const std::vector<uint32_t>& fields, bool is_filter) {
  const std::vector<recording::Field>& all = run_.contents().fields;
  std::vector<PlacedType> types;
  types.reserve(fields.size());
  for (const uint32_t field : fields) types.push_back({all[field].type, true});
  const std::string& name = all[fields.front()].name;
  const std::optional<Type> type =
      fields.size() == 1 ? types[0].type
                         : common_type(types, checker.environment.settings.max_strlen);
  if (!type || !recording::is_storable(*type)) {
    throw Error(fmt::format("the recording has `{}` in a type that cannot be read", escaped(name)));
  }
  questions.push_back(
      {name, is_filter ? Type::boolean() : *type, fields, checker.span(), is_filter});
  return build::node(op::Service{static_cast<uint32_t>(questions.size() - 1)},
                     questions.back().type);
}

// `args` as a whole, and the arguments of an event by their positions.
std::optional<Node> StoredReads::argument(Checker& checker, const Event& event,
                                          const std::string& text) {
  constexpr std::string_view prefix = "args.";
  const std::optional<size_t> position =
      text.starts_with("arg") ? parse_number<size_t>(text.substr(3)) : std::nullopt;
  if (text != "args" && !(position && event.is_declared)) return std::nullopt;
  std::vector<std::string> names;
  std::vector<Node> values;
  std::vector<Type> types;
  for (const uint32_t field : event.arguments) {
    const std::string& name = run_.contents().fields[field].name;
    if (!name.starts_with(prefix) || std::ranges::count(names, name.substr(prefix.size())) != 0) {
      continue;
    }
    names.push_back(name.substr(prefix.size()));
    types.push_back(values.emplace_back(recorded(checker, {name}).value()).type);
  }
  if (position) return *position < values.size() ? std::optional(values[*position]) : std::nullopt;
  if (values.empty()) return std::nullopt;
  return build::tuple(Type::tuple(std::move(types), std::move(names)), std::move(values));
}

std::vector<uint32_t> StoredReads::fields_named(const Event& event, const std::string& name) const {
  std::vector<uint32_t> fields;
  for (const std::vector<uint32_t>* list : {&event.arguments, &event.reads}) {
    std::ranges::copy_if(*list, std::back_inserter(fields), [&](uint32_t field) {
      return run_.contents().fields[field].name == name;
    });
  }
  return fields;
}

std::optional<Node> StoredReads::recorded(Checker& checker, const recording::Spelling& read) {
  const std::vector<recording::Field>& all = run_.contents().fields;
  const auto find = [&](const std::string& name) {
    return static_cast<uint32_t>(std::ranges::find(all, name, &recording::Field::name) -
                                 all.begin());
  };
  // In code that a constant rules out, only the type matters, and any event's will do.
  if (checker.in_dropped_code() && checker.probe.event() == nullptr &&
      find(read.text) < all.size()) {
    return ask(checker, {find(read.text)});
  }
  const Event* event = current_event(checker);
  if (event == nullptr) return std::nullopt;
  const auto block = std::ranges::find(open_, &checker.probe.firing(""), &OpenBlock::firing);
  if (block == open_.end()) return std::nullopt;
  std::string name = recording::field_name(read, *block->code);
  if (find(recording::name_of_struct(name)) < all.size()) {
    return build::constant(Type::record("struct", 8, nullptr, 0), std::string(8, '\0'));
  }
  if (find(recording::name_of_action(name)) < all.size()) return build::nothing();
  const FiredEvent* fired = checker.probe.event();
  if (fired != nullptr) name = recording::name_in_firer(name, fired->event.name);

  const std::vector<uint32_t> fields = fields_named(*event, name);
  if (name == "args.is_target" && picked_pid != 0) {
    throw Error(
        "the `cpu:` events of a recording of the whole machine do not know the target of -p",
        "replay it without -p, or record with that target");
  }
  // A window has a start of its own.
  const bool is_outdated = name == "elapsed" && run_.from() != 0;
  if (!fields.empty() && !is_outdated) return ask(checker, fields);
  return fired == nullptr ? argument(checker, *event, read.text) : std::nullopt;
}

std::optional<Node> StoredReads::known_otherwise(Checker& checker, const ast::Expr& expr,
                                                 const recording::Spelling& read) {
  const recording::Contents& contents = run_.contents();
  const std::string& text = read.text;
  if (const auto found = contents.constants.find(text);
      found != contents.constants.end() && read.is_closed) {
    return build::constant(found->second.type, found->second.value);
  }
  const Target& target = checker.environment.invocation.target;
  const Type id = Type::integer(4, false);
  const bool has_child = !contents.fact("target_command").empty();
  if (text == "has_cpid") return build::boolean(has_child);
  if (text == "cpid" && has_child) return build::constant(id, uint64_t{target.pid});
  const Event* event = current_event(checker);
  if (text == "func" && event != nullptr && !event->function.empty()) {
    return build::string(escaped(event->function));
  }
  const auto* call = std::get_if<ast::Call>(&expr.node);
  if (call == nullptr || call->arguments.size() != 1) return std::nullopt;
  if (call->name == "has_probe") {
    return build::boolean(
        !recorded_hooks(checker.constant_text(*call->arguments[0], "a probe")).empty());
  }
  if (call->name != "is_target") return std::nullopt;
  if (target.pids.empty() && target.cgroup_id == 0) return build::boolean(true);
  const bool is_one_process = target.pid != 0 && target.tid == 0 && !target.follow_forks;
  if (text != "is_target(curtask)" || !is_one_process) return std::nullopt;
  checker.probe.note_target_use();
  return build::binary(BinaryOp::equal,
                       build::convert(build::node(op::Call{Builtin::pid}, id), Type::uint64()),
                       build::constant(Type::uint64(), uint64_t{target.pid}));
}

void StoredReads::lacks(Checker& checker, const ast::Expr& expr, const std::string& text,
                        bool follows_pointer) const {
  std::string help = "record it by running this script with --record";
  if (follows_pointer) {
    help =
        "a recording has no memory to follow pointers in: put this read into an event of its "
        "own, as in `fire my:event(" +
        text + ")`, and record that, or this script, with --record";
  } else if (current_event(checker) != nullptr) {
    help += fmt::format("; `corescope --replay {} -lv` lists what the file has", run_.path());
  }
  // All the hooks of a block give the same message, so that it is shown once.
  const bool has_one_name = !open_.empty() && open_.back().code->names.size() == 1;
  throw NotRecorded(expr.span,
                    fmt::format("`{}` was not recorded{}", text,
                                has_one_name ? " for " + open_.back().code->names[0].text : ""),
                    help);
}

// What a block of the library reads of its tracepoint: a field of `args`, or `in_interrupt`.
std::optional<Node> StoredReads::library_read(Checker& checker, const ast::Expr& expr) {
  const auto* member = std::get_if<ast::Member>(&expr.node);
  const auto* name = std::get_if<ast::Name>(member != nullptr ? &member->object->node : &expr.node);
  if (name == nullptr || name->name != (member != nullptr ? "args" : "in_interrupt"))
    return std::nullopt;
  const Event* event = current_event(checker);
  if (event == nullptr || checker.probe.event() != nullptr) return std::nullopt;
  checker.probe.tie_to_hook("a replay");
  const std::string text = member != nullptr ? "args." + member->field : name->name;
  const std::vector<uint32_t> fields = fields_named(*event, text);
  if (fields.empty()) {
    throw Error(fmt::format("`{}` was not recorded for {}", text, escaped(event->name)),
                "record with record.cs");
  }
  return ask(checker, fields);
}

Node StoredReads::expression(Checker& checker, const ast::Expr& expr, const Check& usual) {
  if (derives_events_ && !is_users(expr.span)) {
    if (std::optional<Node> value = library_read(checker, expr)) return std::move(*value);
  }
  if (!recording::may_be_read(checker, expr)) return ReplayLimits::expression(checker, expr, usual);
  compare_scripts(checker);
  const recording::Spelling read = recording::spelling_of(checker, expr);
  if (std::optional<Node> value = recorded(checker, read)) {
    const auto* call = std::get_if<ast::Call>(&expr.node);
    if (call == nullptr || call->name != "join") return std::move(*value);
    Node separator =
        call->arguments.size() > 1 ? checker.text(*call->arguments[1]) : build::string(" ");
    return recording::print_joined_words(checker.program, std::move(*value), std::move(separator));
  }
  if (std::optional<Node> value = known_otherwise(checker, expr, read)) return std::move(*value);

  const bool is_in_recorded_event = current_event(checker) != nullptr;
  const bool is_member = is_dereference(expr) && !asks_probe(read.text);
  std::optional<Node> value;
  try {
    value = usual();
  } catch (const NotRecorded&) {
    if (is_member) lacks(checker, expr, read.text, true);
    throw;
  } catch (const Error& error) {
    // Only for a struct of the recorded machine can the fields be unknown.
    const std::string_view message = error.what();
    const bool lacks_types = message.ends_with(" are not known") || message.ends_with("'s types");
    if (lacks_types && is_member) lacks(checker, expr, read.text, true);
    if (is_in_recorded_event && asks_probe(read.text) && checker.probe.event() == nullptr) {
      lacks(checker, expr, read.text, false);
    }
    throw;
  }
  if (recording::dependence_of(checker, *value, is_never_settled) ==
          recording::Dependence::strict &&
      !checker.in_dropped_code()) {
    lacks(checker, expr, read.text, is_member);
  }
  // `time` prints the time of day at which the event was recorded.
  if (value->calls(Builtin::time)) {
    const Node boot = build::integer(CLOCK_BOOTTIME);
    std::vector<Node> parts =
        nodes(std::move(value->operands[0]),
              build::node(op::Call{Builtin::clock}, Type::uint64(), boot), boot);
    const Type type =
        Type::rendered(Rendering::timestamp, {parts[0].type, parts[1].type, boot.type});
    return build::node(op::Call{Builtin::printf}, Type::nothing(), build::string("%s"),
                       Node{op::Tuple{}, type, std::move(parts)});
  }
  return std::move(*value);
}

}  // namespace corescope
