// Regular expressions. They run in user space, so a kernel probe can use them only in what it
// prints.
#include "system/base/regex.h"

#include "frontend/builtins/rows.h"

namespace corescope {
namespace {

// A constant pattern is compiled here too, so that a mistake in it is found before the run.
Node pattern_argument(const Call& call) {
  Node pattern = call.text(1);
  if (pattern.constant() == nullptr) return pattern;
  try {
    const Regex checked(pattern.constant()->bytes());
  } catch (const Error& error) {
    throw Error(call[1].span, error.what(), error.help);
  }
  return pattern;
}

// (text, pattern, last) -> string. Text that was traced is still escaped when it is printed.
Node text_by_pattern(const Call& call, Builtin which, Node last) {
  Node text = call.text(0);
  Type type = text.type;
  type.size = std::max<uint32_t>(type.size, call.settings().max_strlen);
  type.is_traced |= last.type.is(Kind::string) && last.type.is_traced;
  return builtin(which, type, std::move(text), pattern_argument(call), std::move(last));
}

constexpr FunctionRow regex_rows[] = {
    {"regex_match",
     {2, 2},
     "(text, pattern) -> bool",
     [](const Call& call) {
       Node text = call.text(0);
       return builtin(Builtin::regex_match, Type::boolean(), std::move(text),
                      pattern_argument(call));
     },
     "Whether some part of the text matches a regular expression, as `grep -E` reads it. It runs "
     "in user space.",
     R"(begin { print(regex_match("worker-12", "-[0-9]+$")); })"},
    {"regex_group",
     {3, 3},
     "(text, pattern, number) -> string",
     [](const Call& call) {
       return text_by_pattern(call, Builtin::regex_group,
                              build::convert(call.integer(2), Type::uint64()));
     },
     "The text of a group of the first match, or of the whole match for 0. It is empty if nothing "
     "matches. It runs in user space.",
     R"x(begin { print(regex_group("GET /index.html", "^([A-Z]+) (.*)", 2)); })x"},
    {"regex_replace",
     {3, 3},
     "(text, pattern, replacement) -> string",
     [](const Call& call) { return text_by_pattern(call, Builtin::regex_replace, call.text(2)); },
     "The text with every match replaced. In the replacement, `\\\\1` to `\\\\9` stand for the "
     "match's groups. It runs in user space.",
     R"(begin { print(regex_replace("WHERE id = 42", "[0-9]+", "?")); })"},
};

}  // namespace

std::span<const FunctionRow> regex_functions() { return regex_rows; }

}  // namespace corescope
