// Translates calls of functions, of the `print` family, and of the operators that start with `@`.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/stap/lowering.h"
#include "frontend/syntax/format.h"

namespace corescope::stap {

using namespace ast;

namespace {

bool is_print(std::string_view name) {
  if (name.starts_with('s')) name.remove_prefix(1);
  return name == "print" || name == "println" || name == "printd" || name == "printdln" ||
         name == "printf";
}

const std::string& literal_argument(const Call& call, size_t index, Span span) {
  const auto* literal =
      index < call.arguments.size() ? std::get_if<String>(&call.arguments[index]->node) : nullptr;
  if (!literal)
    throw Error(span,
                fmt::format("argument {} of `{}` must be a string literal", index + 1, call.name));
  return literal->value;
}

}  // namespace

Lowering::Value Lowering::call(const Call& call, Builder at) {
  const auto& [name, arguments] = call;
  const size_t count = arguments.size();
  if (const Function* function = find_function(name, count)) {
    std::vector<Value> values;
    for (const ExprPtr& argument : arguments) values.push_back(value(*argument));
    return call_function(*function, values, at);
  }
  if (is_print(name)) return print(call, at);
  if (name == "%{") return {embedded_code(at.span), new_type(), Value::typed};
  if (name == ".") {
    const ExprPtr left = as(string_type, *arguments[0]);
    const ExprPtr right = as(string_type, *arguments[1]);
    return {at.call("concat", {left, right}), string_type};
  }
  if (name == "in") {
    const Place element =
        element_of(*arguments[0], {arguments.begin() + 1, arguments.end()}, false);
    element.variable.is_read = true;
    if (!element.variable.is_written) return {at.integer(0), long_type, Value::typed};
    return {at.call("has_key", {at.element(element.name), at.key(element.keys)}), long_type,
            Value::typed};
  }
  if (count == 1 && (name == "@min" || name == "@max")) {
    const Place place = aggregate_place(*arguments[0]);
    return {at.call("stap_extreme", {extract("@count", place, at), extract(name, place, at)})};
  }
  if (count == 1 &&
      (name == "@count" || name == "@sum" || name == "@min" || name == "@max" || name == "@avg")) {
    return {extract(name, aggregate_place(*arguments[0]), at)};
  }
  // The second argument of @variance trades range for precision. Ours is exact, so it is ignored.
  if (name == "@variance" && (count == 1 || count == 2))
    return {extract(name, aggregate_place(*arguments[0]), at)};
  if (name == "@module_container_of" && count == 4)
    return this->call({"@container_of", {arguments[0], arguments[2], arguments[3]}}, at);
  if ((name == "@cast_sizeof" && count == 1) || (name == "@cast_module_sizeof" && count == 2)) {
    const ExprPtr origin = cast({name, {at.integer(0), arguments.back()}}, at).expr;
    return {at.call("sizeof", {at.make(Unary{UnaryOp::dereference, origin})}), long_type,
            Value::typed};
  }
  if (name == "@cast" && (count == 2 || count == 3)) return cast(call, at);
  if (name == "@container_of" && count == 3) {
    const ExprPtr origin = at.call("@cast", {at.integer(0), arguments[1]});
    const ExprPtr offset = at.make(
        Unary{UnaryOp::address_of, at.member(origin, std::string(arguments[2]->span.text()))});
    return cast(
        {"@container_of", {at.binary(BinaryOp::subtract, arguments[0], offset), arguments[1]}}, at);
  }
  if (name == "@entry" && count == 1) return at_entry(*arguments[0]);
  if (name == "@const" && count == 1)
    return {at.make(Name{literal_argument(call, 0, at.span)}), long_type, Value::typed};
  if ((name == "@defined" && count == 1) || (name == "@choose_defined" && count == 2)) {
    const size_t saved = scope_->saved_at_entry.size();
    const Value first = value(*arguments[0]);
    scope_->tests_entry |= scope_->saved_at_entry.size() != saved;
    const ExprPtr test = Builder::private_call("__defined", {first.expr});
    if (count == 1) return {test, long_type, Value::typed};
    const Value second = value(*arguments[1]);
    unify(first.type, second.type, arguments[1]->span);
    return {at.make(If{test, first.expr, second.expr}), first.type, Value::typed};
  }
  if (name == "=~" || name == "!~") return match(call, at);
  if (name == "pn" && count == 0) {
    passes_point_name_ |= !scope_->handler;
    return {point_name(at), string_type};
  }
  if (name == "<<<" || name.starts_with("@hist_"))
    throw Error(at.span, fmt::format("`{}` has no value to use here", name),
                "a histogram is printed by itself, or read a bucket at a time");
  std::vector<std::string> names;
  for (const Function& function : script_.functions) names.push_back(function.result.name);
  if (std::ranges::count(names, name) > 0)
    throw Error(at.span, fmt::format("`{}` does not take {} arguments", name, count));
  throw Error(at.span,
              fmt::format("the function {} is not defined or not supported", syntax::quote(name)),
              suggest(name, names));
}

Lowering::Value Lowering::call_function(const Function& function,
                                        const std::vector<Value>& arguments, Builder at) {
  Scope& callee = scope_of(function);
  Exprs lowered;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable& parameter = callee.locals[function.parameters[i].name];
    const bool is_macro = !function.body && function.parameters[i].type.empty();
    if (!is_macro) unify(parameter.type, arguments[i].type, arguments[i].expr->span);
    lowered.push_back(is_macro || parameter.is_followed ? arguments[i].expr : plain(arguments[i]));
  }
  if (passes_point_name_ && takes_point_name(function)) lowered.push_back(point_name(at));
  return {at.call("stap_" + function.result.name, lowered), callee.result,
          function.body ? Value::plain : Value::typed};
}

Lowering::Value Lowering::match(const Call& call, Builder at) {
  const bool remembers = std::ranges::count(called_, find_function("matched", 1)) > 0;
  std::vector<Value> operands;
  for (const ExprPtr& operand : call.arguments) {
    operands.push_back({as(string_type, *operand), string_type});
  }
  const Function* function = find_function(remembers ? "__matches_and_remembers" : "__matches", 2);
  const ExprPtr matches = call_function(*function, operands, at).expr;
  return {call.name == "=~" ? matches : at.make(Unary{UnaryOp::logical_not, matches}), long_type,
          Value::typed};
}

// The value of pn(). For the point `syscall.*` it is "syscall." joined with the call's name.
ExprPtr Lowering::point_name(Builder at) {
  if (!scope_->handler) return at.variable("__point_name");
  const std::string& point = scope_->handler->point;
  const std::string& wildcard = scope_->handler->wildcard;
  const size_t start = point.find(wildcard);
  if (wildcard.empty() || start == std::string::npos) return at.string(point);
  const ExprPtr head =
      at.call("concat", {at.string(point.substr(0, start)), at.call("stap_function_name")});
  return at.call("concat", {head, at.string(point.substr(start + wildcard.size()))});
}

// Strings that are joined only to be printed are joined in user space, where they have no limit.
ExprPtr Lowering::printed(TypeId type, const Expr& expr) {
  const auto* join = std::get_if<Call>(&expr.node);
  if (!join || join->name != ".") return as(type, expr);
  const Builder at{expr.span};
  unify(type, string_type, at.span);
  return at.make(Call{"sprintf",
                      {at.string("%s%s"), printed(string_type, *join->arguments[0]),
                       printed(string_type, *join->arguments[1])}});
}

Lowering::Value Lowering::print(const Call& call, Builder at) {
  const auto& [name, arguments] = call;
  const bool returns_text = name.starts_with('s');
  const auto* first = arguments.size() == 1 ? std::get_if<Call>(&arguments[0]->node) : nullptr;
  if (first && first->name.starts_with("@hist_") && (name == "print" || name == "println")) {
    const Exprs parts = histogram(*first, at);
    Exprs code = {parts[0] ? at.call("stap_print_histogram", parts) : at.block({})};
    if (name == "println") code.push_back(at.call("printf", {at.string("\n")}));
    return {at.block(code)};
  }
  std::string format;
  Exprs values;
  if (name.ends_with('f')) {
    format = literal_argument(call, 0, at.span);
    std::vector<TypeId> wanted;
    for (const Conversion& conversion : parse_format(format).conversions) {
      wanted.insert(wanted.end(),
                    (conversion.width == Conversion::from_argument) +
                        (conversion.precision == Conversion::from_argument),
                    long_type);
      wanted.push_back(conversion.letters == "s" ? string_type : long_type);
    }
    if (wanted.size() != arguments.size() - 1) {
      throw Error(at.span, fmt::format("the format takes {} values, but is given {}", wanted.size(),
                                       arguments.size() - 1));
    }
    for (size_t i = 0; i < wanted.size(); ++i)
      values.push_back(printed(wanted[i], *arguments[i + 1]));
  } else {
    const bool has_delimiter = name.find('d') != std::string::npos;
    std::string delimiter;
    for (const char letter : has_delimiter ? literal_argument(call, 0, at.span) : "")
      delimiter.append(letter == '%' ? 2 : 1, letter);
    for (size_t i = has_delimiter; i < arguments.size(); ++i) {
      const TypeId type = new_type();
      values.push_back(printed(type, *arguments[i]));
      format += (values.size() > 1 ? delimiter : "") + (is_string(type) ? "%s" : "%d");
    }
    if (name.ends_with("ln")) format += '\n';
  }
  values.insert(values.begin(), at.string(format));
  return {at.call(returns_text ? "sprintf" : "printf", values),
          returns_text ? string_type : long_type};
}

// The third argument names a module or a header; here every type comes from the probe's own BTF.
Lowering::Value Lowering::cast(const Call& call, Builder at) {
  const std::string& name = literal_argument(call, 1, at.span);
  const ExprPtr address = as(long_type, *call.arguments[0]);
  const auto to = [&](const std::string& type) {
    return at.make(Cast{{at.span, type, {}, {{}}}, address});
  };
  if (name.find(' ') != std::string::npos) return {to(name), long_type, Value::typed};
  const auto exists = [&](const std::string& type) {
    return Builder::private_call("__defined",
                                 {at.call("sizeof", {at.make(TypeArgument{{at.span, type}})})});
  };
  const ExprPtr other = at.make(If{exists("union " + name), to("union " + name), to(name)});
  return {at.make(If{exists("struct " + name), to("struct " + name), other}), long_type,
          Value::typed};
}

Lowering::Value Lowering::at_entry(const Expr& expr) {
  const Builder at{expr.span};
  if (!scope_->handler || scope_->handler->entry.empty() || is_at_entry_)
    throw Error(at.span, "`@entry` belongs in a return probe");
  is_at_entry_ = true;
  Value saved;
  try {
    saved = value(expr);
  } catch (const Error&) {
    is_at_entry_ = false;
    throw;
  }
  is_at_entry_ = false;
  const ExprPtr stored = saved.form == Value::typed ? saved.expr : plain(saved);
  const ExprPtr restored = at.variable(fmt::format("__entry{}", scope_->saved_at_entry.size()));
  scope_->saved_at_entry.push_back(scope_->tests_entry ? at.call("stap_if_defined", {stored})
                                                       : stored);
  return {scope_->tests_entry ? at.call("stap_defined_at_entry", {restored}) : restored, saved.type,
          Value::typed};
}

}  // namespace corescope::stap
