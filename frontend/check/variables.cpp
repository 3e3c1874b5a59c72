#include "frontend/check/variables.h"

#include <fmt/core.h>

#include "frontend/check/conversions.h"
#include "frontend/check/hoisting.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

bool is_empty_tuple(const Type& type) { return type.is(Kind::tuple) && type.elements().empty(); }

Error conflict(const std::string& what, const Type& here, const Inference::Assignment& other) {
  if (!here.is_sample() && !other.type.is_sample()) {
    return Error(fmt::format("{} is {} here, but {} on line {}", what, here.name(),
                             other.type.name(), other.span.line()),
                 "it has one type in the whole script");
  }
  const auto function = [](const Type& type) { return type.aggregation().name() + "()"; };
  if (!here.is_sample()) {
    return Error(
        fmt::format("{} holds {}, so it cannot be given a plain value", what, function(other.type)),
        "clear() and zero() start it again");
  }
  const std::string earlier = !other.type.is_sample()                  ? "a plain value"
                              : function(other.type) == function(here) ? "one with other arguments"
                                                                       : function(other.type);
  return Error(fmt::format("{} is given {} here, but {} elsewhere", what, function(here), earlier));
}

// `&$x` and `ctx` have no address that the script could store, so a variable only stands for them.
bool exists_only_while_checking(const Node& node) {
  return is_reference(node) || node.as<op::ContextAddress>() != nullptr;
}

Node cast_to_declared(Checker& checker, Node value, const Type& declared, const std::string& name) {
  const bool are_scalars = declared.is_scalar() && value.type.is_scalar();
  if (!are_scalars && !common_type(checker, declared, value.type)) {
    throw Error(fmt::format("{} is declared as {}, but this is {}", name, declared.name(),
                            value.type.name()));
  }
  return cast(checker, std::move(value), declared);
}

}  // namespace

Computed compute(Checker& checker, const ast::Expr& expr) {
  const Inference::Mark since = checker.inference.mark();
  return {checker.value(expr), since};
}

Node assign_with_inference(Checker& checker, TypeVarId var, Computed value,
                           const std::string& what) {
  const Type& type = value.node.type;
  const Inference::Assigned result = checker.inference.assign(
      var, {{type, checker.probe.in_kernel()}, checker.reporter.span}, value.since);
  if (!result.conflict) return coerce(checker, std::move(value.node), result.type);
  if (is_empty_tuple(type) == is_empty_tuple(result.conflict->type)) {
    throw conflict(what, type, *result.conflict);
  }
  throw Error(fmt::format(
      "{} is {} here, but {} on line {}", what, is_empty_tuple(type) ? "left out" : "given",
      is_empty_tuple(type) ? "given" : "left out", result.conflict->span.line()));
}

Local new_local(Checker& checker, const void* site, std::optional<Type> declared) {
  Local local = {.instance = checker.scopes.instance(site),
                 .index = static_cast<uint32_t>(checker.program.variables.size())};
  checker.program.variables.push_back(Type::int64());
  if (!declared) return local;
  // A declared string still grows to hold what it is given, so it is only given "" here.
  if (!declared->is(Kind::string)) local.declared = declared;
  const Type first = local.declared.value_or(Type::string(1, false));
  checker.inference.assign(checker.inference.variable(local.instance),
                           {{first}, checker.reporter.span}, checker.inference.mark());
  return local;
}

Node read_local(Checker& checker, const Local& local) {
  if (local.alias) {
    checker.inference.repeat(local.alias_reads);
    return *local.alias;
  }
  return build::node(op::Variable{local.index},
                     checker.inference.read(checker.inference.variable(local.instance)));
}

Node read_variable(Checker& checker, const std::string& name) {
  return read_local(checker, variable_named(checker, name));
}

const Local& variable_named(Checker& checker, const std::string& name, Span span) {
  if (const Binding* binding = checker.scopes.find(name)) return std::get<Local>(*binding);
  const ScopeFrame& frame = checker.scopes.frame();
  std::string help = suggest(name, {frame.ever_declared.begin(), frame.ever_declared.end()});
  if (help.empty() && name.starts_with('$')) {
    help = fmt::format(
        "a variable ends with its block; to pass a value between probes, use a map such as "
        "`@{}[tid]`",
        name.substr(1));
  }
  throw Error(span, fmt::format("{} is read before it is assigned", name), help);
}

Node write_local(Checker& checker, const Local& local, Computed value, const std::string& name) {
  if (local.alias) {
    // The next round makes it a real variable.
    if (!checker.inference.in_dropped_code) checker.scopes.facts.note_reassigned(local.instance);
    return build::nothing();
  }
  if (local.declared) {
    value.node = cast_to_declared(checker, std::move(value.node), *local.declared, name);
  }
  Node stored = assign_with_inference(checker, checker.inference.variable(local.instance),
                                      std::move(value), name);
  checker.program.variables[local.index] = stored.type;
  return build::node(op::Assign{local.index}, Type::nothing(), std::move(stored));
}

Node declare_variable(Checker& checker, const Declaration& declaration,
                      std::optional<Computed> value) {
  const auto& [name, site, type, is_parameter, is_steady] = declaration;
  Local& local = std::get<Local>(checker.scopes.bind(name, new_local(checker, site, type)));
  if (!value) {
    const Type stored = checker.inference.storage_type(checker.inference.variable(local.instance));
    checker.program.variables[local.index] = stored;
    return build::node(op::Assign{local.index}, Type::nothing(),
                       build::constant(stored, zero_value(stored)));
  }
  const bool is_constant_argument = is_parameter && value->node.constant() != nullptr;
  if (is_constant_argument && local.declared) {
    value->node = cast(checker, std::move(value->node), *local.declared);
  }
  const bool may_be_alias = is_constant_argument || is_steady ||
                            (!local.declared && exists_only_while_checking(value->node));
  if (!may_be_alias || checker.scopes.facts.is_reassigned(local.instance)) {
    return write_local(checker, local, std::move(*value), name);
  }
  local.alias = std::move(value->node);
  local.alias_reads = checker.inference.reads(value->since);
  return build::nothing();
}

Node declare_hoisted_variables(Checker& checker, const ast::Exprs& code,
                               const std::vector<ast::Function::Parameter>& parameters) {
  const auto [entry, is_new] = checker.scopes.facts.hoisted.try_emplace(code);
  if (is_new) entry->second = find_hoisted(code, parameters, checker.environment.definitions);
  std::vector<Node> statements;
  for (const std::string& name : entry->second) {
    statements.push_back(declare_variable(checker, {name, &name}, std::nullopt));
  }
  return build::sequence(std::move(statements));
}

}  // namespace corescope
