#include "frontend/check/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/calls.h"
#include "frontend/check/function_table.h"
#include "frontend/check/options.h"

namespace corescope {

// A name is, in this order: a macro's parameter, something that the script or stdlib/ declares, a C
// macro, a function that takes no arguments, a value of a C enum, or a constant of the user-space
// headers.
Node Names::value_of(const std::string& name, const ast::Expr& expr, bool is_used) {
  const CheckEnvironment& environment = checker_.environment;
  if (const Binding* binding = checker_.scopes.find(name)) {
    const ExpressionArgument argument = std::get<ExpressionArgument>(*binding);
    const auto in_caller = checker_.scopes.enter(*argument.frame);
    const InlinedCall* caller = argument.frame->call;
    const Scoped in_library(checker_.reporter.in_library,
                            caller != nullptr && !is_users(caller->function.span));
    return checker_.check(*argument.expr, is_used);
  }
  if (std::optional<Node> value = declared_value(name, expr, is_used)) return std::move(*value);
  const bool is_in_library = expr.span.source->is_library;
  const auto expand = [&](const ast::Expr& macro) {
    const Span span = checker_.reporter.span;
    Node node = checker_.check(macro, is_used);
    node.span = span;
    return node;
  };
  if (const ast::ExprPtr macro = is_in_library ? nullptr : environment.c_names.macro(name)) {
    return expand(*macro);
  }
  if (std::optional<Node> result = call_if_known(checker_, name, {}, expr, is_used)) {
    return std::move(*result);
  }
  if (const std::optional<Enumerator> found = environment.c_names.enumerator(name)) {
    return build::constant(found->type, found->value);
  }
  if (!is_in_library && environment.kernel.has_our_headers()) {
    if (const ast::ExprPtr constant = environment.c_names.public_constant(name)) {
      return expand(*constant);
    }
  }
  UnknownName error = unknown(name, expr.span, "name");
  if (error.help.empty() && std::ranges::none_of(name, ::islower)) {
    error.help = environment.c_names.help();
  }
  if (const Hook* hook = checker_.probe.hook_if_any()) {
    const auto arguments = named_arguments(*hook, environment.probes());
    if (arguments && std::ranges::count(*arguments, name, &Argument::name) != 0) {
      error.help = fmt::format("did you mean `args.{}`?", name);
    }
  }
  throw error;
}

std::optional<Node> Names::declared_value(const std::string& name, const ast::Expr& expr,
                                          bool is_used) {
  for (const Definitions::Names* names :
       checker_.environment.definitions.visible(expr.span, name)) {
    if (const ast::Option* option = look_up(names->options, name)) return option_value(*option);
    if (const ast::Constant* constant = look_up(names->constants, name)) {
      return constant->is_define ? checker_.check(*constant->value, is_used)
                                 : constant_value(*constant->value, "the value of a `const`");
    }
    if (const ast::Enum* enumeration = look_up(names->enumerators, name)) {
      // The script's C comes before stdlib/, like the rest of the script.
      if (!is_users(enumeration->span) && is_users(expr.span) &&
          checker_.environment.c_names.is_constant(name)) {
        break;
      }
      const Type type = enum_type(*enumeration);
      for (const auto& [spelling, number] : type.enumeration()->values) {
        if (spelling == name) return build::constant(type, number);
      }
    }
  }
  return std::nullopt;
}

UnknownName Names::unknown(const std::string& name, Span from, const char* what) const {
  const CheckEnvironment& environment = checker_.environment;
  if (!may_name(from, name) && (environment.builtins.find(name) != nullptr ||
                                environment.definitions.library().functions.contains(name))) {
    return UnknownName(fmt::format("`{}` is private to the standard library", name),
                       "`corescope --reference` lists the functions that a script can call");
  }
  std::vector<std::string> known;
  for (const FunctionRow& row : environment.builtins.rows()) known.emplace_back(row.name);
  for (const Definitions::Names* names : environment.definitions.visible(from, "")) {
    for (const auto& entry : names->functions) known.push_back(entry.first);
    for (const auto& entry : names->constants) known.push_back(entry.first);
    for (const auto& entry : names->options) known.push_back(entry.first);
    for (const auto& entry : names->enumerators) known.push_back(entry.first);
  }
  std::erase_if(known, [](const std::string& candidate) {
    return candidate.starts_with("__") || candidate.ends_with('#');
  });
  if (checker_.scopes.frame().ever_declared.contains("$" + name)) known = {"$" + name};
  std::ranges::sort(known);
  return UnknownName(fmt::format("unknown {} `{}`", what, name), suggest(name, known));
}

// The value of a declaration sees no variables and no probe, so it is the same wherever it is used.
Node Names::constant_value(const ast::Expr& expr, const char* what) {
  if (const auto [known, is_new] = constants_.try_emplace(&expr); !is_new) {
    if (!known->second) throw Error("this constant is defined by itself");
    return build::constant(known->second->type, *known->second->constant());
  }
  ScopeFrame frame = {.instance = checker_.scopes.facts.instance(0, &expr)};
  const auto in_frame = checker_.scopes.enter(frame);
  const auto in_no_probe = checker_.probe.enter(nullptr);
  const Scoped in_library(checker_.reporter.in_library, false);
  const Inference::Mark since = checker_.inference.mark();
  try {
    const Node value = checker_.constant(expr, what);
    constants_[&expr] = value;
    // One that asks about a type, as `sizeof(@m)` does, is worked out at each use, so that
    // inference sees what each use depends on.
    if (checker_.inference.has_reads(since)) constants_.erase(&expr);
    return build::constant(value.type, *value.constant());
  } catch (const Error&) {
    constants_.erase(&expr);
    throw;
  }
}

Node Names::option_value(const ast::Option& option) {
  const Invocation& invocation = checker_.environment.invocation;
  const std::string* given = nullptr;
  std::string name = option.name;
  if (option.is_argument) {
    const std::vector<ast::Option>& all = checker_.environment.definitions.script().options;
    const size_t position = std::ranges::count_if(all, [&](const ast::Option& other) {
      return other.is_argument && other.span.begin < option.span.begin;
    });
    if (position < invocation.arguments.size()) given = &invocation.arguments[position];
  } else {
    if (invocation.options.contains(name)) given = &invocation.options.at(name);
    std::ranges::replace(name, '_', '-');
    name.insert(0, "--");
  }
  if (!option.default_value) {
    if (given == nullptr) throw UsageError(fmt::format("the argument {} is missing", name));
    return build::string(*given);
  }
  return option_or_default(name, constant_value(*option.default_value, "a default"), given);
}

std::optional<std::string> Names::positional_text(const ast::Expr& expr) {
  const ast::Expr& spelled = checker_.spelled(expr);
  const auto* argument = std::get_if<ast::Positional>(&spelled.node);
  if (argument == nullptr || argument->index == 0) return std::nullopt;
  const std::vector<std::string>& given = checker_.environment.invocation.arguments;
  if (argument->index <= given.size()) return given[argument->index - 1];
  if (!checker_.environment.definitions.counts_arguments()) {
    checker_.reporter.warn(spelled.span,
                           fmt::format("${} was not given, so it is 0 or \"\"", argument->index),
                           "pass it after the script, or test `$#`");
  }
  return "";
}

Node Names::positional(const ast::Expr& expr) {
  const size_t count = checker_.environment.invocation.arguments.size();
  const std::optional<std::string> text = positional_text(expr);
  if (!text) return build::integer(count);
  if (std::get<ast::Positional>(expr.node).index > count) return build::integer(0);
  return integer_from_text(*text).value_or(build::string(*text));
}

}  // namespace corescope
