#include "frontend/check/calls.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/conversions.h"
#include "frontend/check/function_table.h"
#include "frontend/check/variables.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// The argument of a `$x` parameter of a `fn`, with the reads that it was computed from.
struct ValueArgument {
  Node node;
  std::vector<Inference::Read> reads;
};
using PassedArguments = std::vector<std::variant<Binding, ValueArgument>>;

bool accepts(Checker& checker, const ast::Function& function, const ast::Exprs& arguments) {
  if (function.parameters.size() != arguments.size()) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const char sigil = function.parameters[i].name[0];
    if (sigil == '@' && !checker.maps.name_of(*arguments[i])) return false;
    if (sigil == '$' && function.is_macro &&
        !std::holds_alternative<ast::Variable>(arguments[i]->node)) {
      return false;
    }
  }
  return true;
}

PassedArguments pass(Checker& checker, const ast::Function& function, const ast::Exprs& arguments) {
  PassedArguments passed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [parameter, type] = function.parameters[i];
    const ast::Expr& argument = *arguments[i];
    if (parameter[0] == '@') {
      passed.emplace_back(Binding(MapArgument{*checker.maps.name_of(argument)}));
    } else if (parameter[0] != '$') {
      passed.emplace_back(Binding(ExpressionArgument{&argument, &checker.scopes.frame()}));
    } else if (function.is_macro) {
      const std::string& name = std::get<ast::Variable>(argument.node).name;
      passed.emplace_back(Binding(variable_named(checker, name, argument.span)));
    } else {
      const Inference::Mark since = checker.inference.mark();
      const bool is_string = type && checker.names.type_of(*type).is(Kind::string);
      Node value = is_string ? checker.text(argument) : checker.value(argument);
      passed.emplace_back(ValueArgument{std::move(value), checker.inference.reads(since)});
      checker.inference.forget(since);
    }
  }
  return passed;
}

Node set_result(Checker& checker, InlinedCall& call, Computed value) {
  ++call.returns;
  if (value.node.type.is(Kind::nothing)) return std::move(value.node);
  if (const auto& declared = call.function.result) {
    const Type type = checker.names.type_of(*declared);
    if (!type.is(Kind::string)) value.node = cast(checker, std::move(value.node), type);
  }
  if (!call.result) call.result = new_local(checker, &call.function);
  return write_local(checker, *call.result, std::move(value),
                     fmt::format("the result of `{}`", call.function.name));
}

// A body that ends in its only `return` needs no jump and no variable for the result. The value is
// left in the open, where it can be a constant. Gives nothing for any other body.
std::optional<Node> without_final_return(Node& body, const Local& result) {
  std::vector<Node>& statements = body.operands;
  if (body.as<op::Sequence>() == nullptr || statements.size() < 2 ||
      statements.back().as<op::Leave>() == nullptr) {
    return std::nullopt;
  }
  const auto* assign = statements[statements.size() - 2].as<op::Assign>();
  if (assign == nullptr || assign->index != result.index) return std::nullopt;
  statements.pop_back();
  statements.back() = Node(std::move(statements.back().operands[0]));
  return build::sequence(std::move(statements));
}

Node inline_body(Checker& checker, InlinedCall& call, bool is_used) {
  const size_t failures = checker.reporter.failures();
  const Inference::Mark since = checker.inference.mark();
  Node body = checker.check(*call.function.body, is_used);
  const bool ends_in_value = !body.type.is(Kind::nothing);
  // A statement that was left out may have been the one that returns. The result then has an
  // unknown type, so that the caller adds no message of its own.
  if (is_used && checker.reporter.failures() != failures && !ends_in_value && !call.result) {
    return read_local(checker, new_local(checker, &call.function));
  }
  if (call.returns == 0 && !(ends_in_value && call.function.result)) return body;
  if (ends_in_value) body = set_result(checker, call, {std::move(body), since});
  body = build::sequence(nodes(std::move(body)));
  const auto in_scope = [&] {
    return build::node(op::Scope{call.end_label}, Type::nothing(), std::move(body));
  };
  if (!call.result) return in_scope();

  Node value = read_local(checker, *call.result);
  if (call.returns == 1 && !ends_in_value) {
    if (std::optional<Node> simpler = without_final_return(body, *call.result)) return *simpler;
  }
  Node start = assignment(value, build::constant(value.type, zero_value(value.type)));
  return build::sequence(nodes(std::move(start), in_scope(), std::move(value)));
}

Node inline_call(Checker& checker, const ast::Function& function, PassedArguments arguments,
                 uint32_t instance, bool is_used) {
  const ScopeFrame& outer = checker.scopes.frame();
  // A macro may call itself, as long as a constant condition ends that.
  for (const InlinedCall* caller = outer.call; caller != nullptr && !function.is_macro;
       caller = caller->caller) {
    if (&caller->function == &function) {
      throw Error(fmt::format("`{}` calls itself", function.name),
                  "functions are inlined; use a loop");
    }
  }
  InlinedCall call = {.function = function,
                      .caller = outer.call,
                      .depth = outer.call != nullptr ? outer.call->depth + 1 : 1,
                      .end_label = checker.scopes.new_label()};
  if (call.depth > limits::inline_depth) {
    throw FatalError(
        checker.reporter.span,
        fmt::format("this passes the limit of {} calls inside calls", limits::inline_depth));
  }
  ScopeFrame frame = {.instance = instance, .call = &call};
  if (function.is_macro) frame.loop = outer.loop;
  const auto in_frame = checker.scopes.enter(frame);
  const Scoped in_library(checker.reporter.in_library, !is_users(function.span));
  const Inference::Conditions conditions(checker.inference);

  std::vector<Node> statements;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ast::Function::Parameter& parameter = function.parameters[i];
    if (auto* binding = std::get_if<Binding>(&arguments[i])) {
      checker.scopes.bind(parameter.name, std::move(*binding));
      continue;
    }
    auto& [value, reads] = std::get<ValueArgument>(arguments[i]);
    const Inference::Mark since = checker.inference.mark();
    checker.inference.repeat(reads);
    Declaration declaration = {.name = parameter.name, .site = &parameter, .is_parameter = true};
    if (parameter.type) declaration.type = checker.names.type_of(*parameter.type);
    statements.push_back(declare_variable(checker, declaration, Computed{std::move(value), since}));
    checker.inference.forget(since);
  }
  statements.push_back(declare_hoisted_variables(checker, {function.body}, function.parameters));
  statements.push_back(inline_body(checker, call, is_used));
  return build::sequence(std::move(statements));
}

}  // namespace

std::string signature_of(const ast::Function& function) {
  std::string text;
  for (const ast::Function::Parameter& parameter : function.parameters) {
    text += (text.empty() ? "" : ", ") + parameter.name;
  }
  return fmt::format("{}({})", function.name, text);
}

std::optional<Node> call_if_known(Checker& checker, const std::string& name,
                                  const ast::Exprs& arguments, const ast::Expr& site,
                                  bool is_used) {
  const ast::Function* near_miss = nullptr;
  for (const Definitions::Names* names : checker.environment.definitions.visible(site.span, name)) {
    const auto overloads = names->functions.find(name);
    if (overloads == names->functions.end()) continue;
    for (const ast::Function* function : overloads->second) {
      if (near_miss == nullptr) near_miss = function;
      if (!accepts(checker, *function, arguments)) continue;
      return inline_call(checker, *function, pass(checker, *function, arguments),
                         checker.scopes.instance(&site), is_used);
    }
  }
  const FunctionRow* row =
      may_name(site.span, name) ? checker.environment.builtins.find(name) : nullptr;
  if (row != nullptr && row->arity.accepts(arguments.size())) {
    return row->check(Call{checker, *row, name, arguments});
  }
  if (row == nullptr && near_miss == nullptr) return std::nullopt;
  // A C enum may have a value with the name of a function, such as `size`.
  if (arguments.empty() && checker.environment.c_names.enumerator(name)) return std::nullopt;
  throw Error(fmt::format("`{}` does not take these arguments", name),
              "it is " + (row != nullptr ? row->signature() : signature_of(*near_miss)));
}

Node check_call(Checker& checker, const ast::Call& call, const ast::Expr& site, bool is_used) {
  std::optional<Node> result = call_if_known(checker, call.name, call.arguments, site, is_used);
  if (!result) throw checker.names.unknown(call.name, site.span, "function");
  return std::move(*result);
}

Node call_library(Checker& checker, const std::string& name, std::vector<Node> arguments) {
  const auto& overloads = checker.environment.definitions.library().functions.at(name);
  const ast::Function& function =
      **std::ranges::find_if(overloads, [&](const ast::Function* candidate) {
        return candidate->parameters.size() == arguments.size();
      });
  // Any of the reads of the expression that is being checked may have gone into any argument.
  const std::vector<Inference::Read> reads = checker.inference.reads(checker.site_start());
  PassedArguments passed;
  for (Node& argument : arguments) passed.emplace_back(ValueArgument{std::move(argument), reads});
  const uint32_t instance =
      checker.scopes.facts.instance(checker.scopes.instance(checker.site()), &function);
  return inline_call(checker, function, std::move(passed), instance, true);
}

Node return_from_call(Checker& checker, const ast::Expr* value) {
  InlinedCall& call = *checker.scopes.frame().call;
  Node leave = build::node(op::Leave{call.end_label}, Type::nothing());
  if (value == nullptr) {
    ++call.returns;
    return leave;
  }
  const Inference::Mark since = checker.inference.mark();
  Node result = set_result(checker, call, {checker.check(*value), since});
  return build::sequence(nodes(std::move(result), std::move(leave)));
}

}  // namespace corescope
