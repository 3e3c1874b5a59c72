// Translates statements, operators, and the `$variables` of the probed code.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/stap/lowering.h"
#include "frontend/syntax/limits.h"
#include "system/base/numbers.h"

namespace corescope::stap {

using namespace ast;

ExprPtr Lowering::statement(const Expr& expr) try {
  const Builder at{expr.span};
  const auto optional = [&](const ExprPtr& part) {
    return part ? at.block({statement(*part)}) : nullptr;
  };
  if (const auto* block = std::get_if<Block>(&expr.node)) {
    Exprs statements;
    for (const ExprPtr& part : block->statements) statements.push_back(statement(*part));
    return at.block(statements);
  }
  if (const auto* branch = std::get_if<If>(&expr.node)) {
    const auto bare = [&](const ExprPtr& part) { return part ? statement(*part) : nullptr; };
    const bool is_chain = branch->otherwise && std::get_if<If>(&branch->otherwise->node);
    return at.make(If{condition(*branch->condition), optional(branch->then),
                      is_chain ? bare(branch->otherwise) : optional(branch->otherwise)});
  }
  if (const auto* loop = std::get_if<While>(&expr.node)) {
    return at.make(While{loop->condition ? condition(*loop->condition) : at.make(Boolean{true}),
                         optional(loop->body), optional(loop->step)});
  }
  if (const auto* loop = std::get_if<For>(&expr.node)) return foreach (*loop, at);
  if (const auto* leave = std::get_if<Jump>(&expr.node)) return jump(*leave, at);
  if (std::get_if<Assign>(&expr.node) || std::get_if<Increment>(&expr.node))
    return assignment(expr, false).expr;
  // `done && exit()` is a common way to write an `if`.
  if (const auto* both = std::get_if<Binary>(&expr.node);
      both && (both->op == BinaryOp::logical_and || both->op == BinaryOp::logical_or)) {
    ExprPtr test = condition(*both->left);
    if (both->op == BinaryOp::logical_or) test = at.make(Unary{UnaryOp::logical_not, test});
    return at.make(If{test, optional(both->right)});
  }
  if (const auto* called = std::get_if<Call>(&expr.node)) {
    if (called->name == "delete") return erase(*called->arguments[0]);
    if (called->name == "try") return try_statement(*called, at);
    if (called->name == "<<<") return aggregate(*called, at);
    if (called->name == ".=") return assignment(expr, false).expr;
    const Function* function = find_function(called->name, called->arguments.size());
    ExprPtr result = call(*called, at).expr;
    if (!function || !scope_of(*function).returns_value) return result;
    return at.assign(at.make(Name{"_"}), result);
  }
  return at.assign(at.make(Name{"_"}), value(expr).expr);
} catch (const Error& error) {
  if (steps_ > limits::operations) throw;
  diagnostics_.error(error.span.source ? error : Error(expr.span, error.what(), error.help));
  return Builder{expr.span}.block({});
}

ExprPtr Lowering::try_statement(const Call& call, Builder at) {
  const std::string name = temporary();
  const ExprPtr outcome = at.variable(name);
  const ExprPtr attempt = Builder::private_call("__try", {statement(*call.arguments[0])});
  Exprs handler;
  if (call.arguments.size() > 2) {
    const Place message = place(*call.arguments[2]);
    unify(string_type, message.variable.type, call.arguments[2]->span);
    message.variable.is_written = true;
    handler.push_back(at.assign(reference(message, at), at.member(outcome, "message")));
  }
  handler.push_back(statement(*call.arguments[1]));
  return at.block(
      {at.let(name, attempt), at.make(If{at.member(outcome, "failed"), at.block(handler)})});
}

ExprPtr Lowering::jump(const Jump& jump, Builder at) {
  if (jump.kind != JumpKind::leave_function) return at.make(jump);
  if (scope_->handler) throw Error(at.span, "`return` is for functions", "`next` leaves a probe");
  scope_->returns_value |= jump.value != nullptr;
  if (!scope_->returns_value) return at.make(jump);
  return at.make(
      Jump{jump.kind, jump.value ? as(scope_->result, *jump.value) : zero(scope_->result, at)});
}

Lowering::Value Lowering::value(const Expr& expr) {
  const Builder at{expr.span};
  if (++steps_ > limits::operations) {
    throw Error(at.span, fmt::format("the script is larger than the limit of {} operations",
                                     limits::operations));
  }
  if (const auto* integer = std::get_if<Integer>(&expr.node))
    return {at.integer(integer->value), long_type, Value::typed};
  if (const auto* string = std::get_if<String>(&expr.node))
    return {at.string(string->value), string_type};
  if (is_place(expr)) return read(expr);
  if (const auto* name = std::get_if<ast::Variable>(&expr.node))
    return context_variable(expr, name->name.substr(1));
  if (const auto* field = std::get_if<Member>(&expr.node)) return member(*field, at);
  if (const auto* index = std::get_if<Index>(&expr.node); index && index->keys.size() == 1) {
    if (const auto* whole = std::get_if<Call>(&index->object->node);
        whole && whole->name.starts_with("@hist_")) {
      const ExprPtr buckets = histogram(*whole, at)[0];
      const ExprPtr number = as(long_type, *index->keys[0]);
      return {buckets ? at.call("stap_bucket_count", {buckets, number}) : zero(long_type, at)};
    }
    return {at.make(Index{pointer(*index->object).expr, {as(long_type, *index->keys[0])}}),
            long_type, Value::maybe_array};
  }
  if (const auto* called = std::get_if<Call>(&expr.node))
    return called->name == ".=" ? assignment(expr, true) : call(*called, at);
  if (const auto* both = std::get_if<Binary>(&expr.node); both && both->op != BinaryOp::glob)
    return binary(*both, at);
  if (std::get_if<Assign>(&expr.node) || std::get_if<Increment>(&expr.node))
    return assignment(expr, true);
  if (const auto* unary = std::get_if<Unary>(&expr.node);
      unary && unary->op != UnaryOp::dereference) {
    // `&@cast(p, "type")` is the pointer itself, with its type.
    const auto* call = std::get_if<Call>(&unary->operand->node);
    if (unary->op == UnaryOp::address_of && call != nullptr &&
        (call->name == "@cast" || call->name.ends_with("container_of"))) {
      return value(*unary->operand);
    }
    const bool keeps_type = unary->op == UnaryOp::address_of || unary->op == UnaryOp::logical_not;
    const ExprPtr operand = unary->op == UnaryOp::address_of ? value(*unary->operand).expr
                            : keeps_type                     ? condition(*unary->operand)
                                                             : as(long_type, *unary->operand);
    return {at.make(Unary{unary->op, operand}), long_type,
            keeps_type ? Value::typed : Value::plain};
  }
  if (const auto* choice = std::get_if<If>(&expr.node)) {
    const ExprPtr test = condition(*choice->condition);
    const Value yes = value(*choice->then);
    const ExprPtr no = as(yes.type, *choice->otherwise);
    return {at.make(If{test, plain(yes), no}), yes.type};
  }
  throw Error(at.span, "SystemTap has no such expression");
}

ExprPtr Lowering::plain(const Value& value) {
  const Builder at{value.expr->span};
  if (value.form == Value::plain || is_string(value.type)) return value.expr;
  if (value.form == Value::maybe_array) return at.call("stap_long", {value.expr});
  return at.make(Cast{{at.span, "int64"}, value.expr});
}

ExprPtr Lowering::as(TypeId type, const Expr& expr) {
  const Value result = value(expr);
  unify(type, result.type, expr.span);
  return plain(result);
}

ExprPtr Lowering::condition(const Expr& expr) {
  const Value result = value(expr);
  unify(long_type, result.type, expr.span);
  return result.form == Value::typed ? result.expr : plain(result);
}

Lowering::Value Lowering::binary(const Binary& binary, Builder at) {
  const auto& [op, left, right] = binary;
  if (op == BinaryOp::logical_and || op == BinaryOp::logical_or) {
    return {at.make(Binary{op, condition(*left), condition(*right)}), long_type, Value::typed};
  }
  if (!is_comparison(op)) return {at.make(Binary{op, as(long_type, *left), as(long_type, *right)})};
  const Value first = value(*left);
  return {at.make(Binary{op, plain(first), as(first.type, *right)}), long_type, Value::typed};
}

Lowering::Value Lowering::assignment(const Expr& expr, bool is_value) {
  const Builder at{expr.span};
  const Exprs parts = children(expr);
  if (!is_place(*parts[0])) {
    throw Error(parts[0]->span, "writing to the traced code's variables is not supported",
                "only the script's own variables can be assigned");
  }
  Place target = place(*parts[0]);
  Variable& variable = target.variable;
  if (variable.is_aggregate) throw Error(at.span, "an aggregate takes values only by `<<<`");
  variable.is_read |= is_value;
  if (const auto* step = std::get_if<Increment>(&expr.node)) {
    unify(long_type, variable.type, at.span);
    variable.is_written = true;
    return {at.make(Increment{step->op, step->is_prefix, reference(target, at)}), long_type,
            Value::typed};
  }
  const auto* assign = std::get_if<Assign>(&expr.node);
  Exprs code;
  if (is_value || !assign) {
    for (ExprPtr& key : target.keys) {  // they are used twice
      const std::string name = temporary();
      code.push_back(at.let(name, std::exchange(key, at.variable(name))));
    }
  }
  const ExprPtr stored = reference(target, at);
  if (!assign || assign->op) unify(assign ? long_type : string_type, variable.type, parts[0]->span);
  const Value given = value(*parts[1]);
  variable.is_written = true;
  unify(variable.type, given.type, parts[1]->span);
  ExprPtr source = variable.is_followed ? given.expr : plain(given);
  if (!assign) source = at.call("concat", {read_string(target, at), source});
  code.push_back(at.make(Assign{assign ? assign->op : std::nullopt, stored, source}));
  if (!is_value) return {code.size() == 1 ? code[0] : at.block(code), variable.type, Value::typed};
  return {at.block(code, is_string(variable.type) ? read_string(target, at) : stored),
          variable.type, Value::typed};
}

Lowering::Value Lowering::context_variable(const Expr& expr, const std::string& name) {
  const Builder at{expr.span};
  const Handler* handler = scope_->handler;
  if (!handler)
    throw Error(at.span, "only a probe has `$` variables", "pass the value to the function");
  if (name == "$return") return {at.call("stap_return_text"), string_type};
  if (name == "$parms") {
    if (!handler->entry.empty() && !is_at_entry_) return at_entry(expr);
    return {at.call("stap_parameters"), string_type};
  }
  if (name.find('$') != std::string::npos) {
    throw Error(at.span, "`$$vars`, `$$locals` and pretty-printing with `$` are not supported",
                "`$$parms` has the parameters");
  }
  if (name == "return") {
    const bool is_system_call = handler->name.text.starts_with("tracepoint:");
    return {is_system_call ? at.member(at.make(Name{"args"}), "ret") : at.make(Name{"retval"}),
            long_type, Value::typed};
  }
  if (!handler->entry.empty() && !is_at_entry_) return at_entry(expr);
  if (const Function* bridge = find_function("__variable_" + name, 0))
    return call_function(*bridge, {}, at);
  if (handler->name.text.starts_with("usdt:") && name.starts_with("arg")) {
    return {
        at.make(Name{fmt::format("arg{}", labelled_number<size_t>(name, "arg").value_or(0) - 1)}),
        long_type, Value::typed};
  }
  return {at.member(at.make(Name{"args"}), name), long_type, Value::typed};
}

// Translates the operand of `->` or `[`, which must keep its pointer type.
Lowering::Value Lowering::pointer(const Expr& expr) {
  if (const auto* name = std::get_if<Name>(&expr.node)) {
    Variable& base = variable(name->name, expr.span);
    if (base.global)
      throw Error(expr.span, "a global holds a number, which has no fields",
                  "give it a type with `@cast`");
    base.is_followed = true;
  }
  const Value result = value(expr);
  unify(long_type, result.type, expr.span);
  return result;
}

Lowering::Value Lowering::member(const Member& member, Builder at) {
  const Value object = pointer(*member.object);
  const Function* bridge = find_function("__field_" + member.field, 1);
  const ExprPtr field = bridge ? call_function(*bridge, {object}, at).expr
                               : at.make(Member{object.expr, member.field, member.field_span});
  return {field, long_type, bridge ? Value::typed : Value::maybe_array};
}

}  // namespace corescope::stap
