// The frame of the lowering: types, and what becomes of handlers, functions and globals.
#include "frontend/stap/lowering.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "frontend/syntax/limits.h"
#include "frontend/syntax/reader.h"
#include "system/base/numbers.h"

namespace corescope::stap {

using namespace ast;

ExprPtr Builder::integer(int64_t value) const {
  if (value >= 0) return make(Integer{static_cast<uint64_t>(value)});
  return make(Cast{{span, "int64"}, make(Integer{static_cast<uint64_t>(value)})});
}
ExprPtr Builder::call(std::string name, Exprs arguments) const {
  return make(Call{std::move(name), std::move(arguments)});
}
ExprPtr Builder::private_call(std::string name, Exprs arguments) {
  static const Source& library = add_source("stdlib/stap", "", true);
  return Builder{{&library}}.call(std::move(name), std::move(arguments));
}
ExprPtr Builder::member(ExprPtr object, std::string field) const {
  return make(Member{std::move(object), std::move(field), span});
}
ExprPtr Builder::binary(BinaryOp op, ExprPtr left, ExprPtr right) const {
  return make(Binary{op, std::move(left), std::move(right)});
}
ExprPtr Builder::assign(ExprPtr target, ExprPtr value) const {
  return make(Assign{{}, std::move(target), std::move(value)});
}
ExprPtr Builder::block(Exprs statements, ExprPtr value) const {
  return make(Block{std::move(statements), std::move(value)});
}
ExprPtr Builder::let(const std::string& name, ExprPtr value) const {
  return make(Let{"$" + name, {}, std::move(value)});
}
ExprPtr Builder::element(const std::string& map, const Exprs& keys) const {
  const ExprPtr whole = make(Map{"@" + map});
  return keys.empty() ? whole : make(Index{whole, keys});
}
ExprPtr Builder::key(const Exprs& keys) const {
  return keys.size() == 1 ? keys[0] : make(Tuple{keys});
}

ExprPtr embedded_code(Span text) {
  return syntax::read_expression({text.source, text.begin + 2, text.end - 2});
}

// The predicate that drops a handler when a point before it, marked with `!`, exists.
static ExprPtr is_wanted(const Handler& handler) {
  const Builder at{handler.name.span};
  ExprPtr test;
  for (const std::string& earlier : handler.unless) {
    const ExprPtr absent = at.make(
        Unary{UnaryOp::logical_not, Builder::private_call("__has_probe", {at.string(earlier)})});
    if (!earlier.empty()) test = test ? at.binary(BinaryOp::logical_and, test, absent) : absent;
  }
  return test;
}

Lowering::Lowering(const Script& script, const StapOptions& options, Diagnostics& diagnostics)
    : script_(script), options_(options), diagnostics_(diagnostics) {
  for (const Global& global : script.globals) {
    const Variable added{.type = new_type(), .span = global.span, .global = &global};
    if (!globals_.emplace(global.name, added).second && !global.span.source->is_library) {
      diagnostics.error(
          {globals_[global.name].span, syntax::quote(global.name) + " is declared twice"});
    }
  }
  for (const Function& function : script.functions) {
    const auto& [span, name, type] = function.result;
    if (!functions_.emplace(std::pair(name, function.parameters.size()), &function).second &&
        !span.source->is_library) {
      diagnostics.error({span, syntax::quote(name) + " is defined twice with as many parameters"});
    }
  }
}

Lowering::TypeId Lowering::new_type(const std::string& declared) {
  if (!declared.empty()) return declared == "string" ? string_type : long_type;
  return types_.emplace_back(types_.size());
}

Lowering::TypeId Lowering::root(TypeId type) {
  while (types_[type] != type) type = types_[type] = types_[types_[type]];
  return type;
}

void Lowering::unify(TypeId wanted, TypeId given, Span span) {
  const TypeId a = root(wanted);
  const TypeId b = root(given);
  if (a != b && std::max(a, b) == string_type) {
    throw Error(span, a == long_type ? "this is a string, where a number is needed"
                                     : "this is a number, where a string is needed");
  }
  types_[std::max(a, b)] = std::min(a, b);
}

ExprPtr Lowering::zero(TypeId type, Builder at) {
  return is_string(type) ? at.string("") : plain({at.integer(0), long_type, Value::typed});
}

void Lowering::lower(const std::vector<Handler>& handlers, Ast& ast) {
  std::vector<std::string> names;
  for (auto& [name, global] : globals_) {
    if (!global.span.source->is_library) names.push_back(name);
    if (!global.global->value) continue;
    const Expr& literal = *global.global->value;
    const auto* negated = std::get_if<Unary>(&literal.node);
    const auto& node = negated ? negated->operand->node : literal.node;
    if (!std::get_if<Integer>(&node) && !std::get_if<String>(&node))
      throw Error(literal.span, "a global starts as a number or a string");
    as(global.type, literal);
    global.keys.emplace();
  }
  for (const auto& [name, text] : options_.globals) {
    if (std::ranges::count(names, name) == 0) {
      throw Error(fmt::format("-G {}: the script has no such global", name), suggest(name, names));
    }
  }
  Ast draft;
  walk(handlers, draft);
  if (diagnostics_.failed()) return;
  // What is written and never read is printed at the end, and that needs every extractor.
  Exprs displays;
  for (const Global& declared : script_.globals) {
    Variable& global = globals_[declared.name];
    if (global.is_written && !global.is_read && !declared.span.source->is_library)
      displays.push_back(display(declared.name, global));
  }
  walk(handlers, ast);
  if (!displays.empty())
    ast.probes.push_back(
        {{{displays[0]->span, "end"}}, {}, Builder{displays[0]->span}.block(displays)});
  declare_globals(ast);
}

void Lowering::walk(const std::vector<Handler>& handlers, Ast& ast) {
  for (const Handler& handler : handlers) lower_handler(handler, ast);
  for (size_t i = 0; i < called_.size(); ++i) lower_function(*called_[i], ast);
}

void Lowering::lower_handler(const Handler& handler, Ast& ast) {
  const Builder at{handler.name.span};
  scope_ = &scopes_[&handler];
  scope_->handler = &handler;
  scope_->saved_at_entry.clear();
  Exprs body;
  for (const ExprPtr& part : handler.statements) body.push_back(statement(*part));
  Exprs code = declare_locals({});
  if (handler.name.text.empty()) return;
  if (!scope_->saved_at_entry.empty())
    std::ranges::copy(entry_code(handler, ast), back_inserter(code));
  code.push_back(at.block(body));
  ast.probes.push_back({{handler.name}, is_wanted(handler), at.block(code)});
}

// Adds the probe that saves what `@entry` asks for, and gives the code that takes it back. Calls
// nest, so each thread has a stack.
Exprs Lowering::entry_code(const Handler& handler, Ast& ast) {
  const Builder at{handler.name.span};
  const std::string stack = temporary();
  const Exprs key = {at.call("stap_call_owner"), at.variable("__depth")};
  Exprs save = {at.let("__depth", at.call("stap_enter", {at.element(stack)}))};
  Exprs restore = {at.let("__depth", at.call("stap_leave", {at.element(stack)})),
                   at.make(If{at.make(Unary{UnaryOp::logical_not, key[1]}),
                              at.make(Jump{JumpKind::leave_probe})})};
  for (size_t i = 0; i < scope_->saved_at_entry.size(); ++i) {
    const std::string map = temporary();
    save.push_back(at.assign(at.element(map, key), scope_->saved_at_entry[i]));
    restore.push_back(at.let(fmt::format("__entry{}", i), at.element(map, key)));
    restore.push_back(at.call("delete", {at.element(map), at.key(key)}));
  }
  ast.probes.push_back(
      {{{at.span, handler.entry, handler.name.optional}}, is_wanted(handler), at.block(save)});
  return restore;
}

Lowering::Scope& Lowering::scope_of(const Function& function) {
  const auto [found, is_new] = scopes_.try_emplace(&function);
  Scope& scope = found->second;
  if (!is_new) return scope;
  called_.push_back(&function);
  scope.result = new_type(function.result.type);
  scope.returns_value = !function.result.type.empty();
  for (const auto& [span, name, type] : function.parameters) {
    scope.locals[name] = {.type = new_type(type), .span = span, .is_written = true};
  }
  return scope;
}

const Function* Lowering::find_function(const std::string& name, size_t arity) const {
  const auto found = functions_.find({name, arity});
  return found == functions_.end() ? nullptr : found->second;
}

void Lowering::lower_function(const Function& function, Ast& ast) {
  const Builder at{function.result.span};
  scope_ = &scope_of(function);
  ast::Function lowered{at.span, "stap_" + function.result.name};
  for (const Declared& parameter : function.parameters) {
    // Embedded code takes a parameter without a type as a macro does, with its C type.
    lowered.is_macro = !function.body && parameter.type.empty();
    lowered.parameters.push_back({(lowered.is_macro ? "" : "$") + parameter.name});
  }
  if (passes_point_name_ && takes_point_name(function)) {
    lowered.parameters.push_back({"$__point_name"});
  }
  if (function.body) {
    ExprPtr body = statement(*function.body);
    Exprs code = declare_locals(function.parameters);
    code.push_back(body);
    const Exprs& written = std::get<Block>(function.body->node).statements;
    if (scope_->returns_value && (written.empty() || !std::get_if<Jump>(&written.back()->node))) {
      code.push_back(at.make(Jump{JumpKind::leave_function, zero(scope_->result, at)}));
    }
    lowered.body = at.block(code);
  } else {
    lowered.body = at.block({}, embedded_code(function.embedded));
  }
  ast.functions.push_back(std::move(lowered));
}

// A local lives in its whole handler, and starts as 0 or "".
Exprs Lowering::declare_locals(const std::vector<Declared>& parameters) {
  Exprs code;
  const Handler* handler = scope_->handler;
  for (auto& [name, local] : scope_->locals) {
    const Builder at{local.span};
    if (std::ranges::count(parameters, name, &Declared::name) > 0) continue;
    const bool keeps_own_type = local.is_written && (local.is_followed || is_string(local.type));
    ExprPtr start = keeps_own_type ? nullptr : zero(local.type, at);
    if (!local.is_written) {
      const std::string problem = syntax::quote(name) + " is never given a value";
      if (handler && handler->name.text.starts_with("tracepoint:syscalls:sys_enter_") &&
          !is_string(local.type)) {
        const std::string argument = name.substr(0, name.rfind("_uaddr"));
        const Function* renamed = find_function("__argument_" + argument, 0);
        start = plain(
            renamed ? call_function(*renamed, {}, at)
                    : Value{at.member(at.make(Name{"args"}), argument), long_type, Value::typed});
      } else if (handler && !handler->offered.empty()) {
        diagnostics_.error(
            {at.span, problem,
             fmt::format("this probe point sets {}", fmt::join(handler->offered, ", "))});
      } else {
        diagnostics_.warning(at.span, problem);
      }
    }
    code.push_back(at.let(name, start));
  }
  return code;
}

ExprPtr Lowering::initial_value(const Variable& variable) {
  const Builder at{variable.span};
  const auto given = options_.globals.find(variable.global->name);
  if (given == options_.globals.end()) {
    const ExprPtr& written = variable.global->value;
    return written ? plain({value(*written).expr, variable.type, Value::typed})
                   : zero(variable.type, at);
  }
  const auto& [name, text] = *given;
  const std::optional<int64_t> number = parse_number<int64_t>(text, any_base);
  if (is_string(variable.type) || (!number && root(variable.type) != long_type)) {
    unify(variable.type, string_type, at.span);
    return at.string(text);
  }
  if (!number)
    throw Error(at.span, fmt::format("-G {}={}: this global holds a number", name, text));
  return plain({at.integer(*number), long_type, Value::typed});
}

void Lowering::declare_globals(Ast& ast) {
  // Room beyond what SystemTap would give costs little, and the kernel's LRU evicts early.
  constexpr uint64_t least_wrapping_keys = 16384;
  for (const auto& [name, global] : globals_) {
    const Builder at{global.span};
    const bool is_scalar = !global.is_aggregate && (!global.keys || global.keys->empty());
    if (!is_scalar && options_.globals.contains(name))
      throw Error(at.span, "-G cannot set an array or an aggregate");
    if (!global.is_written) continue;
    if (is_scalar) {
      // A map that was never assigned reads as "" anyway. Assigning that would make it an ordinary
      // string, where it may be meant to hold a stack.
      if (!is_string(global.type) || global.global->value || options_.globals.contains(name))
        ast.maps.push_back({at.span, "@" + name, true, initial_value(global)});
      continue;
    }
    // An aggregate's maps would evict different keys, so they never wrap.
    const bool wraps = global.global->wraps && !global.is_aggregate;
    const uint64_t size = global.global->size;
    if (!wraps && size <= limits::usual_map_keys) continue;
    for (const std::string& map : maps_of({globals_[name], name})) {
      ast.maps.push_back(
          {at.span, "@" + map, false,
           at.call(wraps ? "lruhash" : "hash", {at.integer(std::max(size, least_wrapping_keys))})});
    }
  }
}

}  // namespace corescope::stap
