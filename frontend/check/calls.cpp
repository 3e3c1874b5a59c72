// Calls. A `fn` and a `macro` are both inlined: the body is checked anew at each call, with that
// call's types and constants.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.h"
#include "frontend/check/functions.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"

namespace corescope {

const ast::Expr& Checker::spelled(const ast::Expr& expr) const {
  Frame* frame = frame_;
  const ast::Expr* place = &expr;
  while (const auto* name = std::get_if<ast::Name>(&place->node)) {
    const Binding* binding = find(*frame, name->name);
    if (binding == nullptr) break;
    place = std::get<Deferred>(*binding).expr;
    frame = std::get<Deferred>(*binding).frame;
  }
  return *place;
}

bool Checker::accepts(const ast::Function& function, const ast::Exprs& arguments) {
  if (function.parameters.size() != arguments.size()) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const char sigil = function.parameters[i].name[0];
    if (sigil == '@' && !map_name(*arguments[i])) return false;
    if (sigil == '$' && function.is_macro &&
        !std::holds_alternative<ast::Variable>(arguments[i]->node)) {
      return false;
    }
  }
  return true;
}

std::optional<Node> Checker::call(const std::string& name, const ast::Exprs& arguments,
                                  const ast::Expr& site, bool is_used) {
  const ast::Function* near_miss = nullptr;
  const ast::Function* chosen = nullptr;
  for (const Definitions::Names* names : around.definitions.visible(site.span.source)) {
    const auto overloads = names->functions.find(name);
    if (chosen != nullptr || overloads == names->functions.end()) continue;
    for (const ast::Function* function : overloads->second) {
      if (chosen == nullptr && accepts(*function, arguments)) chosen = function;
      if (near_miss == nullptr) near_miss = function;
    }
  }
  if (chosen == nullptr) {
    const FunctionRow* row = find_function_row(name);
    if (row != nullptr && row->accepts(arguments.size())) {
      return row->check(Call{*this, *row, arguments, is_used});
    }
    if (row == nullptr && near_miss == nullptr) return std::nullopt;
    throw Error(
        fmt::format("`{}` does not take these arguments", name),
        "it is " + (row != nullptr ? std::string(row->signature) : signature_of(*near_miss)));
  }

  std::vector<std::variant<Binding, Node>> passed;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [parameter, type] = chosen->parameters[i];
    const ast::Expr& argument = *arguments[i];
    if (parameter[0] == '@') {
      passed.emplace_back(Binding(map_name(argument).value_or("")));
    } else if (parameter[0] != '$') {
      passed.emplace_back(Binding(Deferred{&argument, frame_}));
    } else if (chosen->is_macro) {
      const std::string& own = std::get<ast::Variable>(argument.node).name;
      if (find(*frame_, own) == nullptr) check(argument);
      passed.emplace_back(*find(*frame_, own));
    } else {
      passed.emplace_back(type && type_of(*type).is(Kind::string) ? text(argument)
                                                                  : value(argument));
    }
  }
  return inline_call(*chosen, std::move(passed), &site, is_used);
}

Node Checker::call_library(const std::string& name, std::vector<Node> arguments) {
  const auto& overloads = around.definitions.library().functions.at(name);
  const ast::Function& function =
      **std::ranges::find_if(overloads, [&](const ast::Function* candidate) {
        return candidate->parameters.size() == arguments.size();
      });
  const Scoped instance(frame_->instance, inference_.instance(frame_->instance, site_));
  return inline_call(function,
                     {std::move_iterator(arguments.begin()), std::move_iterator(arguments.end())},
                     &function, true);
}

Node Checker::inline_call(const ast::Function& function,
                          std::vector<std::variant<Binding, Node>> arguments, const void* site,
                          bool is_used) {
  // A macro may call itself, as long as a constant condition ends that.
  for (const Frame* caller = frame_; caller != nullptr && !function.is_macro;
       caller = caller->caller) {
    if (caller->function == &function) {
      throw Error(fmt::format("`{}` calls itself", function.name),
                  "functions are inlined; use a loop");
    }
  }
  if (frame_->depth >= limits::inline_depth) {
    throw FatalError(
        span_, fmt::format("this passes the limit of {} calls inside calls", limits::inline_depth));
  }
  Frame frame = {.instance = inference_.instance(frame_->instance, site),
                 .function = &function,
                 .caller = frame_,
                 .depth = frame_->depth + 1,
                 .label = ++labels_};
  if (function.is_macro) frame.loop = frame_->loop;
  const Scoped in_frame(frame_, &frame);
  std::vector<Node> statements;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ast::Function::Parameter& parameter = function.parameters[i];
    if (auto* binding = std::get_if<Binding>(&arguments[i])) {
      frame.scopes.back()[parameter.name] = std::move(*binding);
      continue;
    }
    Node argument = std::get<Node>(std::move(arguments[i]));
    std::optional<Type> type =
        parameter.type ? std::optional(type_of(*parameter.type)) : std::nullopt;
    if (type && (type->is(Kind::string) || argument.constant() != nullptr)) {
      if (!type->is(Kind::string)) argument = cast(std::move(argument), *type);
      if (!inference_.variable(inference_.instance(frame.instance, &parameter)).is_reassigned)
        type.reset();
    }
    statements.push_back(
        declare(parameter.name, &parameter, std::move(type), std::move(argument), true));
  }
  statements.push_back(hoisted_variables());
  statements.push_back(function_body(function, is_used));
  return build::sequence(std::move(statements));
}

Node Checker::give_result(Node value) {
  ++frame_->returns;
  if (value.type.is(Kind::nothing)) return value;
  if (const auto& declared = frame_->function->result) {
    const Type type = type_of(*declared);
    if (!type.is(Kind::string)) value = cast(std::move(value), type);
  }
  if (!frame_->result) {
    Slot& slot = inference_.variable(inference_.instance(frame_->instance, frame_->function));
    frame_->result = Local{&slot, static_cast<uint32_t>(program.variables.size()), std::nullopt};
    program.variables.push_back(value.type);
  }
  return write(*frame_->result, std::move(value),
               fmt::format("the result of `{}`", frame_->function->name));
}

Node Checker::function_body(const ast::Function& function, bool is_used) {
  const size_t failures = failures_;
  Node body = check(*function.body, is_used);
  const bool gives_value = !body.type.is(Kind::nothing);
  // The statement that was given up may have been the one that returns.
  if (is_used && failures_ != failures && !gives_value && !frame_->result) throw Unresolved{};
  if (frame_->returns == 0 && !(gives_value && function.result)) return body;
  const int early_returns = frame_->returns;
  if (gives_value) body = give_result(std::move(body));
  Node scope = build::node(op::Scope{frame_->label}, Type::nothing(),
                           build::sequence(nodes(std::move(body))));
  if (!frame_->result) return scope;
  const Local result = *frame_->result;

  // A lone `return` at the end is just the value, which can then be a constant.
  std::vector<Node>& last = scope.operands[0].operands;
  if (early_returns == 1 && !gives_value && scope.operands[0].as<op::Sequence>() != nullptr &&
      last.size() >= 2 && last.back().as<op::Leave>() != nullptr) {
    const auto* assign = last[last.size() - 2].as<op::Assign>();
    if (assign != nullptr && assign->index == result.index) {
      last.pop_back();
      last.back() = Node(std::move(last.back().operands[0]));
      return build::sequence(std::move(last));
    }
  }
  Node value = read(result);
  Node zero = build::constant(value.type, zero_value(value.type));
  return build::sequence(
      nodes(build::node(op::Assign{result.index}, Type::nothing(), std::move(zero)),
            std::move(scope), std::move(value)));
}

}  // namespace corescope
