#include "frontend/driver/script_options.h"

#include <algorithm>

#include "frontend/builtins/builtins.h"
#include "frontend/check/checker.h"
#include "frontend/check/options.h"

namespace corescope {
namespace {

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

std::vector<ScriptOption> script_options(const Ast& ast, Kernel& kernel) {
  auto found = find_options(ast);
  if (found.empty()) return {};

  // A default may name constants and call functions, so it takes a checker to work it out.
  const Invocation invocation;
  const Settings settings;
  Diagnostics diagnostics;  // check() reports these again
  const ScriptFiles files = load_files(ast, invocation, diagnostics);
  const Definitions definitions(files, diagnostics);
  CNames c_names(files, kernel);
  const CheckEnvironment environment = {definitions, c_names,  builtin_functions(),
                                        invocation,  settings, kernel};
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
