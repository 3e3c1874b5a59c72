#include "frontend/check/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "system/base/numbers.h"

namespace corescope {
namespace {

std::optional<Node> parse_like(const Type& type, const std::string& text) {
  if (type.is(Kind::string)) return build::string(text);
  if (type.is(Kind::integer)) return integer_from_text(text);
  if (type.is(Kind::boolean)) {
    const bool is_true = text == "true" || text == "1";
    return is_true || text == "false" || text == "0" ? std::optional(build::boolean(is_true))
                                                     : std::nullopt;
  }
  const std::optional<double> number = parse_number<double>(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return build::constant(Type::floating(), Value::of_float(*number));
}

// Each `option`, `argument` and call of getopt, with the expression of its default if it has one.
std::vector<std::pair<ScriptOption, const ast::Expr*>> find_options(const Ast& ast) {
  std::vector<std::pair<ScriptOption, const ast::Expr*>> found;
  for (const ast::Option& option : ast.options) {
    found.emplace_back(ScriptOption{.name = option.name,
                                    .letter = option.letter,
                                    .doc = option.doc,
                                    .type = "string",
                                    .is_argument = option.is_argument,
                                    .is_required = !option.default_value},
                       option.default_value.get());
  }
  for_each_expr(ast, [&](const ast::Expr& expr) {
    const auto* call = std::get_if<ast::Call>(&expr.node);
    if (call == nullptr || call->name != "getopt") return;
    const auto text = [&](size_t index) {
      const auto* literal = index < call->arguments.size()
                                ? std::get_if<ast::String>(&call->arguments[index]->node)
                                : nullptr;
      return literal != nullptr ? literal->value : "";
    };
    if (std::ranges::any_of(found, [&](const auto& known) { return known.first.name == text(0); }))
      return;
    found.emplace_back(
        ScriptOption{.name = text(0), .doc = text(2), .type = "bool", .default_text = "false"},
        call->arguments.size() > 1 ? call->arguments[1].get() : nullptr);
  });
  return found;
}

OptionRule option_rule(Checker& checker, const ast::Expr& expr) {
  const auto& call = std::get<ast::Call>(expr.node);
  OptionRule rule{expr.span, call.name};
  for (const ast::ExprPtr& argument : call.arguments) {
    rule.arguments.push_back(constant_as_text(checker.constant(*argument, "a rule's argument")));
  }
  return rule;
}

}  // namespace

std::optional<Node> integer_from_text(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  const int base = digits.starts_with("0x") || digits.starts_with("0X") ? 16 : 10;
  if (is_negative) {
    const std::optional<int64_t> value = parse_number<int64_t>(text, base);
    if (value) return build::constant(Type::int64(), static_cast<uint64_t>(*value));
  } else if (const std::optional<uint64_t> value = parse_number<uint64_t>(text, base)) {
    return build::integer(*value);
  }
  return std::nullopt;
}

std::string constant_as_text(const Node& node) {
  const Value& value = *node.constant();
  if (node.type.is(Kind::string)) return value.bytes();
  if (node.type.is(Kind::floating)) return fmt::format("{}", value.number());
  if (node.type.is(Kind::boolean)) return value.bits() != 0 ? "true" : "false";
  if (!node.type.is_scalar())
    throw Error(fmt::format("{} cannot be written as text here", node.type.name()));
  return node.type.is_signed ? std::to_string(value.signed_bits()) : std::to_string(value.bits());
}

Node option_or_default(const std::string& flag, Node fallback, const std::string* given) {
  const Type& type = fallback.type;
  if (!type.is(Kind::string) && !type.is(Kind::integer) && !type.is(Kind::boolean) &&
      !type.is(Kind::floating)) {
    throw Error("an option is a boolean, an integer, a float or a string");
  }
  if (given == nullptr) return fallback;
  if (std::optional<Node> parsed = parse_like(type, *given)) return std::move(*parsed);
  const char* wanted = type.is(Kind::integer)   ? "a whole number"
                       : type.is(Kind::boolean) ? "true or false"
                                                : "a number";
  throw UsageError(fmt::format("{} takes {}, not `{}`", flag, wanted, *given));
}

std::vector<ScriptOption> list_options(const Ast& ast, const FunctionTable& builtins,
                                       Kernel& kernel) {
  auto found = find_options(ast);
  if (found.empty()) return {};

  // A default may name constants and call functions, so it takes a checker to work it out.
  const Invocation invocation;
  const Settings settings;
  Diagnostics diagnostics;  // check() reports these again
  Definitions definitions(ast, invocation, kernel, diagnostics);
  const CheckEnvironment environment = {definitions, builtins, invocation, settings, kernel};
  Learned learned(settings);
  Checker checker(environment, learned);
  std::vector<ScriptOption> options;
  for (auto& [option, expr] : found) {
    if (expr != nullptr) {
      Node value;
      try {
        value = option_or_default(option.name, checker.constant(*expr, "a default"), nullptr);
      } catch (const Error& error) {
        throw Error(expr->span, error.what(), error.help);
      }
      option.type = value.type.is(Kind::integer) ? "integer" : value.type.name();
      option.default_text = constant_as_text(value);
    }
    options.push_back(std::move(option));
  }
  for (size_t i = 0; i < ast.options.size(); ++i) {
    for (const ast::ExprPtr& rule : ast.options[i].rules) {
      options[i].rules.push_back(option_rule(checker, *rule));
    }
  }
  return options;
}

}  // namespace corescope
