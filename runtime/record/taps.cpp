// Until the check has finished, a tap is only a node around the value, which a larger read can take
// off again: `curtask.real_parent` is no read of its own inside `is_target(curtask.real_parent)`.
#include "runtime/record/taps.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/check/calls.h"
#include "frontend/check/check.h"
#include "frontend/check/events.h"
#include "frontend/check/members.h"
#include "runtime/recordings/reads.h"
#include "runtime/recordings/stored_forms.h"
#include "system/base/escape.h"

namespace corescope {
namespace {

using recording::Dependence;

// The message of a tap that sends nothing, since its value is in the start or cannot be stored.
constexpr uint64_t silent = UINT64_MAX;

Node word(uint64_t value) { return build::constant(Type::uint64(), value); }

Node tap(Node value, uint64_t message) {
  Type type = value.type;
  return build::node(op::Call{Builtin::unlikely}, std::move(type), std::move(value), word(message));
}

bool is_tap(const Node& node) { return node.calls(Builtin::unlikely) && node.operands.size() == 2; }
uint64_t message_in(const Node& node) { return node.operands[1].constant()->bits(); }

void take_off_tap(Node& node) {
  Node value = std::move(node.operands[0]);
  value.type = node.type;
  node = std::move(value);
}

void take_off_taps(Node& tree) {
  for_each_node(tree, [](Node& node) {
    if (is_tap(node)) take_off_tap(node);
  });
}

Node send(uint64_t message, std::vector<Node> values) {
  Node node =
      build::node(op::Call{Builtin::notice}, Type::nothing(), word(Taps::mark), word(message));
  std::ranges::move(values, std::back_inserter(node.operands));
  return node;
}

bool is_sending(const Node& node) {
  return node.calls(Builtin::notice) && node.operands[0].constant() != nullptr &&
         node.operands[0].constant()->bits() == Taps::mark;
}

// A statement of stdlib/ that fires an event, such as `end_span`, is no read: the file has the
// event.
bool fires_event(const Node& statement) {
  bool has_start = false;
  if (!statement.type.is(Kind::nothing)) return false;
  for_each_node(statement, [&](const Node& node) { has_start |= is_sending(node); });
  return has_start;
}

// Whether the script would notice if this code were skipped, as a player skips a read's code.
bool has_effects(Checker& checker, const Node& tree) {
  bool has_any = false;
  for_each_node(tree, [&](const Node& node) {
    const auto* call = node.as<op::Call>();
    has_any |= call != nullptr && node.type.is(Kind::nothing) &&
               (needs_user_space(call->builtin) || call->builtin == Builtin::exit);
    const auto* access = node.as<op::Map>();
    if (access == nullptr || checker.in_dropped_code()) return;
    constexpr MapOp reads[] = {MapOp::get, MapOp::has, MapOp::size, MapOp::entries};
    has_any |= std::ranges::count(reads, access->op) == 0 &&
               !checker.program.maps[access->map].name.starts_with("@__");
  });
  return has_any;
}

// The operands whose form matters to `expr`. `args.file.f_inode` is one load only if `.f_inode`
// finds a load before it, and `buf` needs to know that a string was an array.
ast::Exprs looked_into(const ast::Expr& expr) {
  if (const auto* member = std::get_if<ast::Member>(&expr.node)) return {member->object};
  if (const auto* index = std::get_if<ast::Index>(&expr.node)) return {index->object};
  if (const auto* unary = std::get_if<ast::Unary>(&expr.node)) {
    if (unary->op == UnaryOp::address_of) return {unary->operand};
  }
  constexpr std::string_view takers[] = {"buf", "macaddr", "memcmp", "ntop", "path"};
  const auto* call = std::get_if<ast::Call>(&expr.node);
  return call != nullptr && std::ranges::count(takers, call->name) != 0 ? call->arguments
                                                                        : ast::Exprs();
}

// Whether a player could not work this out even from recorded operands, for lack of the C types or
// of the PID namespace.
bool needs_machine(Checker& checker, const ast::Expr& expr, const Node& value) {
  if (const auto* unary = std::get_if<ast::Unary>(&expr.node)) {
    return unary->op == UnaryOp::address_of && !is_reference(value);
  }
  if (std::holds_alternative<ast::Binary>(expr.node)) {
    return value.type.is(Kind::pointer) && value.type.element().is(Kind::record);
  }
  if (const auto* call = std::get_if<ast::Call>(&expr.node)) {
    const auto is_type = [](const ast::ExprPtr& argument) {
      return std::holds_alternative<ast::TypeArgument>(argument->node);
    };
    if (std::ranges::any_of(call->arguments, is_type)) return true;
    return (call->name == "pid" || call->name == "tid") && !call->arguments.empty() &&
           checker.environment.kernel.pid_namespace() != 0;
  }
  const auto* cast = std::get_if<ast::Cast>(&expr.node);
  if (cast == nullptr || cast->type.of) return false;
  const std::string& name = cast->type.name;
  const auto declares = [&](const Definitions::Names* names) {
    return names->enums.contains(name);
  };
  constexpr std::string_view own_types[] = {"int", "uint", "bool", "float", "string", "void"};
  return std::ranges::none_of(own_types, [&](auto type) { return name.starts_with(type); }) &&
         std::ranges::none_of(checker.environment.definitions.visible(expr.span, name), declares);
}

// An argument that is at hand, and costs no read of memory.
bool is_at_hand(const Node& value) {
  const auto* call = value.as<op::Call>();
  return value.as<op::Load>() == nullptr && (call == nullptr || !needs_kernel(call->builtin)) &&
         std::ranges::all_of(value.operands, is_at_hand);
}

using NamedValues = std::vector<std::pair<std::string, Node>>;

NamedValues arguments_of_probe(Checker& checker) {
  constexpr uint32_t argument_registers = 6;
  const Hook& hook = checker.probe.hook("a recording");
  const HookKind& kind = hook.kind();
  const ProbeEnvironment probes = checker.environment.probes();
  NamedValues values;
  try {
    if (hook.is<hook::TraceEvent>() || kind.context == HookContext::arguments) {
      checker.probe.tie_to_hook("`args`");
      for (Argument& argument : checker.probe.arguments()) {
        if (argument.name.starts_with("common_")) continue;
        values.emplace_back("args." + argument.name, readable(checker, std::move(argument.value)));
      }
    } else if (!kind.is_return && kind.knows_function) {
      if (!has_uniform_arguments(hook)) checker.probe.tie_to_hook("an argument");
      for (uint32_t index = 0; index < argument_registers; ++index) {
        values.emplace_back(fmt::format("arg{}", index),
                            readable(checker, numbered_argument(hook, index, probes)));
      }
    }
  } catch (const Error&) {
    // The probe has no more arguments, or none. A script that asks for one hears of it by itself.
  }
  std::erase_if(values, [](const auto& value) { return !is_at_hand(value.second); });
  return values;
}

// The place of a block in the order in which blocks run.
size_t rank_of(Checker& checker, const ast::Probe& block) {
  size_t rank = 0;
  for (const Ast* file : checker.environment.definitions.files()) {
    for (const ast::Probe& other : file->probes) {
      if (&other == &block) return rank;
      ++rank;
    }
  }
  return rank;
}

template <typename Item>
void add_once(std::vector<Item>& list, const Item& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

}  // namespace

Type Taps::head() {
  const Type word = Type::uint64();
  return Type::tuple({word, word, word, word, Type::string(16, true)});
}

std::vector<Type> Taps::types_of(const Message& message) {
  std::vector<Type> types;
  if (const auto* read = std::get_if<Read>(&message)) {
    types = {read->targets.front().field.type};
  } else if (const auto* start = std::get_if<Start>(&message)) {
    types = {head(), Type::uint64()};
    for (const Saved& argument : start->arguments) types.push_back(argument.field.type);
  }
  return types;
}

uint32_t Taps::add_message(Message message) {
  messages.push_back(std::move(message));
  return messages.size() - 1;
}

std::vector<Hook> Taps::hooks(Checker& /*checker*/, const ast::Probe& /*block*/,
                              const ast::ProbeName& name, const Resolve& usual) {
  try {
    std::vector<Hook> found = usual();
    for (const Hook& hook : found) patterns_.emplace(hook.name, name.text);
    return found;
  } catch (const MissingProbe&) {
    missing_.insert(name.text);
    throw;
  }
}

std::optional<uint32_t> Taps::block_of(const Firing* firing) const {
  const auto found = std::ranges::find(open_, firing, &OpenBlock::firing);
  return found != open_.end() ? std::optional(found->start) : std::nullopt;
}

std::vector<Taps::OpenBlock> Taps::with(OpenBlock block) const {
  std::vector<OpenBlock> blocks = open_;
  blocks.push_back(block);
  return blocks;
}

Taps::OpenBlock Taps::open_block(Checker& checker, const ast::Probe& block) {
  const Firing& firing = checker.probe.firing("a recording");
  Start start{
      .code = &block, .rank = rank_of(checker, block), .is_in_kernel = checker.probe.in_kernel()};
  if (firing.event != nullptr) {
    start.event_name = firing.event->event.name;
    start.firer = block_of(&firing.event->firing);
  }
  return {&firing, add_message(std::move(start))};
}

Node Taps::send_start(Checker& checker, uint32_t block) {
  NamedValues arguments;
  FiredEvent* fired = checker.probe.event();
  if (fired == nullptr) arguments = arguments_of_probe(checker);
  for (size_t i = 0; fired != nullptr && i < fired->event.parameters.size(); ++i) {
    arguments.emplace_back("args." + fired->event.parameters[i].name,
                           event_argument(checker, *fired, i));
  }
  std::vector<Node> values =
      nodes(call_library(checker, "__firing", {}),
            fired != nullptr ? word(0) : build::node(op::HookIndex{}, Type::uint64()));
  for (auto& [name, value] : arguments) {
    if (!recording::is_storable(value.type)) continue;
    start_at(block).arguments.push_back({{name, value.type}, block});
    values.push_back(std::move(value));
  }
  return send(block, std::move(values));
}

// A filter's name has a line for each of its conditions. That the firing has passed is enough for
// the closed ones. The open ones depend on maps, so a player tests them again and needs their
// reads.
void Taps::make_filter(Checker& checker, uint32_t block) {
  std::vector<std::string> lines;
  for (const ast::Expr* condition : recording::conditions_of(*start_at(block).code->predicate)) {
    std::optional<Node> test = checker.try_quietly(*condition);
    if (!test || test->constant() != nullptr) continue;
    const recording::Spelling spelling = recording::spelling_of(checker, *condition);
    lines.push_back(spelling.text);
    bool sends = false;
    for_each_node(*test,
                  [&](const Node& node) { sends |= is_tap(node) && message_in(node) != silent; });
    if (sends && !spelling.is_closed) {
      guarded_->statements.push_back(
          build::node(op::Sequence{}, Type::nothing(), std::move(*test)));
    }
  }
  if (lines.empty()) return;
  start_at(block).filter = {{fmt::format("/{}/", fmt::join(lines, "\n")), Type::boolean()}, block};
}

// A predicate decides what is recorded only if it does nothing else, and only in a kernel probe or
// in an event that stdlib/ fires from one. Any other block sends its start first.
Node Taps::predicate(Checker& checker, const ast::Probe& block, const Check& usual) {
  if (!is_users(block.body->span)) return usual();
  const OpenBlock open = open_block(checker, block);
  const Scoped inside(open_, with(open));
  Node start = send_start(checker, open.start);
  Node test = usual();
  guarded_ = Guarded{open, {}};
  const Start& described = start_at(open.start);
  const bool can_filter = !described.firer && described.is_in_kernel && !has_effects(checker, test);
  if (!can_filter && test.constant() == nullptr) {
    return build::sequence(nodes(std::move(start), std::move(test)));
  }
  guarded_->statements.push_back(std::move(start));
  make_filter(checker, open.start);
  take_off_taps(test);
  return test;
}

Node Taps::body(Checker& checker, const ast::Probe& block, const Check& usual) {
  if (!is_users(block.body->span)) return usual();
  if (contents.facts.empty()) {
    contents.facts["script"] = checker.environment.definitions.script().source->name;
    contents.facts["script_digest"] = recording::script_digest(checker);
  }
  Guarded guarded =
      block.predicate ? std::move(*guarded_) : Guarded{open_block(checker, block), {}};
  const Scoped inside(open_, with(guarded.block));
  if (!block.predicate) guarded.statements.push_back(send_start(checker, guarded.block.start));
  guarded.statements.push_back(usual());
  // The outer sequence is taken apart. Lowering looks for a body that is one statement.
  return build::node(op::Sequence{}, Type::nothing(),
                     Node{op::Sequence{}, Type::nothing(), std::move(guarded.statements)});
}

void Taps::note_constant(Checker& checker, const ast::Expr& expr, const Node& value) {
  const recording::Spelling spelling = recording::spelling_of(checker, expr);
  const bool is_operator = std::holds_alternative<ast::Binary>(expr.node) ||
                           std::holds_alternative<ast::Unary>(expr.node);
  if (is_operator || !recording::is_about_machine(spelling) ||
      !recording::fits_constant(value.type)) {
    return;
  }
  // A player escapes the file's strings. One that this would change is the script's own text.
  if (value.type.is(Kind::string) &&
      escaped(value.constant()->bytes()) != value.constant()->bytes())
    return;
  const auto [known, is_new] =
      contents.constants.try_emplace(spelling.text, value.type, *value.constant());
  if (!is_new && known->second.value != *value.constant()) varying_.insert(spelling.text);
}

Node Taps::expression(Checker& checker, const ast::Expr& expr, const Check& usual) {
  if (!recording::may_be_read(checker, expr)) return usual();
  const bool is_untapped = std::ranges::count(untapped_, &expr, &ast::ExprPtr::get) != 0;
  Node value = [&] {
    const Scoped operands(untapped_, looked_into(expr));
    return usual();
  }();

  if (value.constant() != nullptr) {
    if (recording::spelling_of(checker, expr).text == "recording") value = build::boolean(true);
    note_constant(checker, expr, value);
    return value;
  }
  const std::optional<uint32_t> block =
      checker.probe.hook_if_any() != nullptr ? block_of(&checker.probe.firing("")) : std::nullopt;
  if (is_untapped) return value;
  if (checker.in_dropped_code()) return noted_for_inference(checker, expr, std::move(value));
  if (!block) return value;
  if (value.type.is(Kind::nothing) && recording::spelling_of(checker, expr).text == "snapshot") {
    return has_window_ ? send(add_message(Snapshot{}), {}) : std::move(value);
  }
  return tapped(checker, expr, std::move(value), *block);
}

// Code that a constant rules out never runs, but the types of the script's maps may come from it.
Node Taps::noted_for_inference(Checker& checker, const ast::Expr& expr, Node value) {
  if (!recording::is_storable(value.type) ||
      recording::dependence_of(checker, value, is_tap) != Dependence::strict) {
    return value;
  }
  unsent_[recording::spelling_of(checker, expr).text] = value.type;
  return tap(std::move(value), silent);
}

Node Taps::tapped(Checker& checker, const ast::Expr& expr, Node value, uint32_t block) {
  const Dependence dependence = needs_machine(checker, expr, value)
                                    ? Dependence::strict
                                    : recording::dependence_of(checker, value, is_tap);
  if (dependence == Dependence::none || fires_event(value)) return value;
  const recording::Spelling spelling = recording::spelling_of(checker, expr);
  const std::string name = recording::field_name(spelling, *start_at(block).code);
  if (std::optional<Node> whole = tapped_as_tuple(checker, name, value, block)) {
    return tap(std::move(*whole), silent);
  }
  if (value.type.is(Kind::nothing) && !has_effects(checker, value)) {
    unsent_[recording::name_of_action(name)] = Type::boolean();
    return tap(std::move(value), silent);
  }
  if (!recording::is_storable(value.type) || has_effects(checker, value)) {
    if (value.type.is(Kind::record)) unsent_[recording::name_of_struct(name)] = Type::boolean();
    if (dependence == Dependence::loose || value.type.is(Kind::record) ||
        value.type.is(Kind::array)) {
      return value;  // its parent may take a part of it
    }
    checker.warn("this cannot be recorded, so the script will not run on its recording",
                 "read numbers, strings and stacks, and pass those on");
    return tap(std::move(value), silent);
  }
  take_off_taps(value);
  const auto is_this = [&](const Saved& saved) { return saved.field.name == spelling.text; };
  if (std::ranges::any_of(start_at(block).arguments, is_this)) return tap(std::move(value), silent);
  return sent_as(name, std::move(value), block);
}

std::optional<Node> Taps::tapped_as_tuple(Checker& checker, const std::string& name, Node value,
                                          uint32_t block) {
  if (recording::is_join(value)) {
    Node& printing = value.operands.back();
    Node separator = std::move(printing.operands.back());
    for (Node& statement : value.operands) take_off_taps(statement);
    Node words = sent_as(name, recording::take_joined_words(printing), block);
    printing =
        recording::print_joined_words(checker.program, std::move(words), std::move(separator));
    return value;
  }
  if (!value.type.is(Kind::record) || has_effects(checker, value)) return std::nullopt;
  take_off_taps(value);
  std::vector<Node> statements;
  const Node copy = keep(checker.program, std::move(value), statements);
  std::optional<Node> fields = recording::struct_as_tuple(checker, copy);
  if (!fields) return std::nullopt;
  statements.push_back(sent_as(name, std::move(*fields), block));
  statements.push_back(copy);
  return Node{op::Sequence{}, copy.type, std::move(statements)};
}

Node Taps::sent_as(const std::string& name, Node value, uint32_t block) {
  Read read{{{{name, value.type}, block}}};
  for (auto firer = start_at(block).firer; firer; firer = start_at(*firer).firer) {
    read.targets.push_back(
        {{recording::name_in_firer(name, start_at(block).event_name), value.type}, *firer});
  }
  return tap(std::move(value), add_message(std::move(read)));
}

uint32_t Taps::field_index(const recording::Field& field) {
  std::string entry;
  recording::put_field(entry, field);
  const auto [known, is_new] = field_indexes_.try_emplace(entry, contents.fields.size());
  if (is_new) contents.fields.push_back(field);
  return known->second;
}

uint32_t Taps::event_index(const Start& start, const Hook& hook) {
  const bool is_declared = !start.event_name.empty();
  const std::string& name = is_declared ? start.event_name : hook.name;
  const auto [known, is_new] = event_indexes_.try_emplace(name, contents.events.size());
  if (is_new) {
    recording::Event& event = contents.events.emplace_back();
    event = {.name = name, .function = is_declared ? "" : hook.func, .is_declared = is_declared};
    for (auto [at, end] = patterns_.equal_range(name); at != end; ++at) {
      add_once(event.patterns, at->second);
    }
  }
  return known->second;
}

// Notes that the event can have the message's fields, when it fires from this hook.
void Taps::describe(uint32_t message, const Hook& hook) {
  const auto list = [&](Saved& saved, std::vector<uint32_t> recording::Event::* fields) {
    saved.index = field_index(saved.field);
    add_once(contents.events[event_index(start_at(saved.block), hook)].*fields, saved.index);
  };
  if (auto* read = std::get_if<Read>(&messages[message])) {
    for (Saved& saved : read->targets) list(saved, &recording::Event::reads);
  } else if (auto* start = std::get_if<Start>(&messages[message])) {
    start->event = event_index(*start, hook);
    contents.events[start->event].is_complete |= !start->filter;
    for (Saved& saved : start->arguments) list(saved, &recording::Event::arguments);
    if (start->filter) list(*start->filter, &recording::Event::filters);
  }
}

void Taps::finish(CheckedScript& script) {
  Program& program = script.program;
  for (Handler& handler : program.handlers) {
    for_each_node(handler.body, [&](Node& node) {
      if (!is_tap(node)) return;
      const uint64_t message = message_in(node);
      const Span span = node.span;
      take_off_tap(node);
      if (message == silent) return;
      std::vector<Node> statements;
      const Node value = keep(program, std::move(node), statements);
      statements.push_back(send(message, {value}));
      statements.push_back(value);
      node = {op::Sequence{}, value.type, std::move(statements)};
      fill_span(node, span);
    });
  }
  event_of_hook.resize(program.hooks.size());
  for (const Trigger& trigger : script.triggers) {
    const Hook& hook = program.hooks[trigger.hook];
    for (const uint32_t handler : trigger.handlers) {
      for_each_node(program.handlers[handler].body, [&](const Node& node) {
        if (is_sending(node)) describe(message_in(node), hook);
      });
    }
    const auto event = event_indexes_.find(hook.name);
    if (event != event_indexes_.end()) event_of_hook[trigger.hook] = event->second;
  }
  for (const auto& [name, type] : unsent_) field_index({name, type});
  for (const std::string& name : varying_) contents.constants.erase(name);
  contents.facts["missing_probes"] = fmt::format("{}", fmt::join(missing_, "\n"));
  contents.facts["probes"] = std::to_string(program.probe_count);

  if (!has_window_) return;
  const auto add_loss = [&](const char* cause, const char* text) {
    program.script_losses.push_back({cause, text, {}});
    return program.script_losses.size() - 1;
  };
  losses = {add_loss("snapshot_merged",
                     "snapshot() came so soon after another that one file serves both"),
            add_loss("snapshot_refused",
                     "snapshot() wrote no file, since the snapshots have used up their room"),
            add_loss("window_cut",
                     "the events of --keep passed its memory, so the oldest were dropped early; "
                     "record less, or raise --keep-megabytes")};
}

}  // namespace corescope
