#include "runtime/cli/option_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <compare>
#include <optional>

#include "frontend/check/options.h"
#include "runtime/cli/command_line.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

struct Bound {
  std::string_view rule;
  std::string_view words;
  bool (*allows)(std::partial_ordering value_to_bound);
};

constexpr Bound bounds[] = {{"at_least", "at least", [](auto order) { return order >= 0; }},
                            {"at_most", "at most", [](auto order) { return order <= 0; }},
                            {"above", "greater than", [](auto order) { return order > 0; }},
                            {"below", "less than", [](auto order) { return order < 0; }}};

// A long double holds every 64-bit integer exactly.
std::optional<long double> number_in(const std::string& text) {
  const std::optional<Node> integer = integer_from_text(text);
  if (!integer) return parse_number<double>(text);
  if (integer->type.is_signed) return integer->constant()->signed_bits();
  return integer->constant()->bits();
}

bool takes_number(const ScriptOption& option) {
  return option.type != "string" && option.type != "bool";
}

// The bound that a rule sets, or null for `one_of`. Throws Error if the rule is neither.
const Bound* bound_of_rule(const ScriptOption& option, const OptionRule& rule) {
  const auto is_number = [](const std::string& text) { return number_in(text).has_value(); };
  if (rule.name == "one_of") {
    if (!takes_number(option) || std::ranges::all_of(rule.arguments, is_number)) return nullptr;
    throw Error(rule.span, fmt::format("the choices of `{}` must be numbers", option.name));
  }
  const Bound* bound = std::ranges::find(bounds, rule.name, &Bound::rule);
  if (bound == std::end(bounds)) {
    throw Error(rule.span, fmt::format("unknown rule `{}`", rule.name),
                "an option can have one_of, at_least, at_most, above and below");
  }
  if (!takes_number(option) || rule.arguments.size() > 2 || !is_number(rule.arguments[0])) {
    throw Error(rule.span, fmt::format("`{}` limits a number to a number", rule.name),
                fmt::format("it is {}(number[, message])", rule.name));
  }
  return bound;
}

std::string wanted_by(const ScriptOption& option, const OptionRule& rule) {
  if (const Bound* bound = bound_of_rule(option, rule)) {
    return fmt::format("{} {}", bound->words, rule.arguments[0]);
  }
  std::string choices;
  for (const std::string& choice : rule.arguments) {
    if (&choice != rule.arguments.data())
      choices += &choice == &rule.arguments.back() ? " or " : ", ";
    choices += choice.empty() ? "\"\"" : choice;
  }
  return choices;
}

void enforce_rule(const ScriptOption& option, const OptionRule& rule, const std::string* given) {
  const Bound* bound = bound_of_rule(option, rule);
  if (given == nullptr) return;
  const std::string subject = option.is_argument ? option.name : flag_of(option);
  const std::optional<long double> number = number_in(*given);
  if (bound == nullptr) {
    const auto is_given = [&](const std::string& choice) {
      return takes_number(option) ? number_in(choice) == number : choice == *given;
    };
    if (std::ranges::any_of(rule.arguments, is_given)) return;
    throw UsageError(fmt::format("{} takes {}", subject, wanted_by(option, rule)));
  }
  if (!number) throw UsageError(fmt::format("{} takes a number, not `{}`", subject, *given));
  if (bound->allows(*number <=> number_in(rule.arguments[0]).value_or(0))) return;
  if (rule.arguments.size() > 1) throw UsageError(rule.arguments[1]);
  const std::string wanted = wanted_by(option, rule);
  throw UsageError(subject +
                   (wanted == "at least 0" ? " cannot be negative" : " must be " + wanted));
}

}  // namespace

std::string describe_rules(const ScriptOption& option) {
  std::string text;
  for (const OptionRule& rule : option.rules) {
    text += (text.empty() ? "" : ", ") + wanted_by(option, rule);
  }
  return text;
}

void enforce_rules(const std::vector<ScriptOption>& options, const Invocation& invocation) {
  size_t arguments = 0;
  for (const ScriptOption& option : options) {
    const std::string* given = nullptr;
    if (!option.is_argument) {
      if (invocation.options.contains(option.name)) given = &invocation.options.at(option.name);
    } else if (arguments < invocation.arguments.size()) {
      given = &invocation.arguments[arguments++];
    }
    for (const OptionRule& rule : option.rules) enforce_rule(option, rule, given);
  }
}

}  // namespace corescope
