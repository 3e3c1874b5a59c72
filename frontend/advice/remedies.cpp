#include "frontend/advice/remedies.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/syntax/tokens.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// The script's tokens, counted from the one at which a message points.
class Surroundings {
 public:
  explicit Surroundings(Span place) {
    for (syntax::Token token = syntax::scan(*place.source, 0); token.kind != 0;
         token = syntax::scan(*place.source, token.span.end)) {
      words_.push_back(token.span.text());
      if (token.span.end > place.begin) continue;
      ++here_;
      open_braces_ += (token.kind == '{') - (token.kind == '}');
    }
  }

  // Empty beyond either end of the script.
  std::string_view operator[](ptrdiff_t distance) const {
    const ptrdiff_t index = here_ + distance;
    return index >= 0 && index < std::ssize(words_) ? words_[index] : "";
  }
  bool is_in_block() const { return open_braces_ > 0; }

 private:
  std::vector<std::string_view> words_;
  ptrdiff_t here_ = 0;
  int open_braces_ = 0;
};

bool matches_any(std::string_view text, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return glob_match(pattern, std::string(text)); });
}

// What other languages, and plain English, call our functions.
constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"average", "avg"},    {"execname", "comm"},   {"getpid", "pid"},      {"gettid", "tid"},
    {"histogram", "hist"}, {"length", "len"},      {"lquantize", "lhist"}, {"maximum", "max"},
    {"mean", "avg"},       {"minimum", "min"},     {"println", "print"},   {"puts", "print"},
    {"quantize", "hist"},  {"timestamp", "nsecs"},
};

// histogram(x)
std::string remedy_for_other_name(const Diagnostic& mistake) {
  // A near name of the script's own, such as `$length` or `args.length`, is the better guess.
  if (mistake.help.find_first_of("$.") != std::string::npos) return "";
  for (const auto& [other, ours] : other_names) {
    for (const char* what : {"function", "name"}) {
      if (mistake.message != fmt::format("unknown {} `{}`", what, other)) continue;
      return fmt::format("it is called `{0}`; `corescope --help {0}` describes it", ours);
    }
  }
  return "";
}

// printf(comm)
std::string remedy_for_missing_format(const Diagnostic& mistake) {
  const bool is_text = mistake.message == "a format must be a constant";
  if (!is_text && !mistake.message.starts_with("expected a string")) return "";
  const Surroundings words(mistake.span);
  if (words[-2] != "printf" || words[-1] != "(") return "";
  const bool is_integer = matches_any(mistake.message, {"* int*", "* uint*"});
  return fmt::format(R"(the format comes first: write `printf("%{0}\n", {1})`, or `print({1})`)",
                     is_integer ? 'd' : 's', mistake.span.text());
}

bool starts_declaration(std::string_view word) {
  return matches_any(word, {"int",  "int??", "int8",   "uint*",  "u8",   "u16",      "u32",
                            "u64",  "*_t",   "long",   "short",  "char", "unsigned", "signed",
                            "bool", "float", "double", "string", "auto", "var"});
}

// int n = 0;
std::string remedy_for_declaration(const Diagnostic& mistake) {
  if (!matches_any(mistake.message, {"expected *", "unknown name *", "only a variable *"}))
    return "";
  const Surroundings words(mistake.span);
  const auto is_of_type = [&](ptrdiff_t at) {
    return starts_declaration(words[at]) || words[at] == "*";
  };
  ptrdiff_t last = 0;
  while (is_of_type(last)) ++last;
  ptrdiff_t first = last;
  while (is_of_type(first - 1)) --first;
  std::string_view name = words[last];
  const bool has_sign = name.starts_with('$') || name.starts_with('@');
  const bool is_bare_let = words[last - 1] == "let" && !has_sign;
  const bool has_type = first < last && starts_declaration(words[first]);
  const bool is_map = name.starts_with('@');
  if (has_sign) name.remove_prefix(1);
  if ((!has_type && !is_bare_let) || name.empty() || (!isalpha(name[0]) && name[0] != '_') ||
      (words[last + 1] != "=" && words[last + 1] != ";")) {
    return "";
  }
  if (words[first - 2] == "for") return fmt::format("write `for (${} : 0..10) {{ ... }}`", name);
  if (!words.is_in_block()) {
    return fmt::format("what all blocks share is a map: write `global @{} = ...;`", name);
  }
  if (is_map) return fmt::format("a map needs no type: write `@{} = ...`", name);
  return fmt::format("a variable starts with `$` and needs no type: write `${} = ...`", name);
}

// Where each kind of probe finds the result of its call.
struct ResultPlace {
  std::string_view entry;
  std::string_view exit;
  std::string_view result;
};
constexpr ResultPlace result_places[] = {
    {":sys_enter", ":sys_exit", "args.ret"}, {"syscall:entered", "syscall:returned", "args.result"},
    {"fentry:", "fexit:", "retval"},         {"kprobe:", "kretprobe:", "retval"},
    {"uprobe:", "uretprobe:", "retval"},
};

// The probe that a message says lacks something, or else nothing.
std::string probe_in(const std::string& message) {
  constexpr std::string_view unrecorded = " was not recorded for ";
  if (const size_t at = message.find(unrecorded); at != std::string::npos) {
    return message.substr(at + unrecorded.size());
  }
  const size_t end = message.find(" has no ");
  std::string probe = end != std::string::npos ? message.substr(0, end) : "";
  std::erase(probe, '`');
  return probe;
}

// tracepoint:syscalls:sys_enter_read { @ = hist(args.ret); }
std::string remedy_for_early_result(const Diagnostic& mistake) {
  std::string probe = probe_in(mistake.message);
  if (probe.empty()) return "";
  const Surroundings words(mistake.span);
  const std::string_view wanted = words[0] == "args" ? words[2] : words[0];
  if (wanted != "ret" && wanted != "retval" && wanted != "result") return "";
  for (const auto& [entry, exit, result] : result_places) {
    if (const size_t at = probe.find(entry); at != std::string::npos) {
      return fmt::format("a call has no result until it returns: read `{}` in `{}`", result,
                         probe.replace(at, entry.size(), exit));
    }
    const bool reads_args = words[0] != "retval" || words[-1] == ".";
    if (probe.find(exit) != std::string::npos && reads_args && result == "retval") {
      return "a function's result is `retval`";
    }
  }
  return "";
}

// In double quotes, a shell turns `$n = 1; print($n)` into ` = 1; print()`.
bool has_hole(const Diagnostic& mistake) {
  if (mistake.span.source->text.find('$') != std::string::npos) return false;
  const std::string_view text = mistake.span.text();
  if (mistake.message.ends_with("does not take these arguments")) return text.ends_with("()");
  if (text == "()") return true;
  if (matches_any(text, {".", "->"}) && Surroundings(mistake.span)[-1] == "(") return true;
  if (mistake.message.starts_with("no probe matches")) return text.ends_with('_');
  return !text.empty() && !isalpha(text[0]) &&
         matches_any(mistake.message, {"expected an expression before *",
                                       "expected a statement before *", "expected *a $variable*"});
}

// In double quotes, a shell turns `printf("%d", 1)` into `printf(%d, 1)`.
bool lost_quotes(const Diagnostic& mistake) {
  return mistake.span.text() == "%" && Surroundings(mistake.span)[-1] == "(";
}

}  // namespace

Diagnostic with_remedy(Diagnostic mistake, bool is_from_shell) {
  if (mistake.severity != Severity::error || mistake.span.source == nullptr) return mistake;
  for (const auto find : {remedy_for_other_name, remedy_for_missing_format, remedy_for_declaration,
                          remedy_for_early_result}) {
    std::string remedy = find(mistake);
    if (remedy.empty()) continue;
    mistake.help = std::move(remedy);
    return mistake;
  }
  if (is_from_shell && lost_quotes(mistake)) {
    mistake.help =
        "a format goes in double quotes; if the shell has removed them, put the program in single "
        "quotes";
  } else if (is_from_shell && has_hole(mistake)) {
    mistake.help += mistake.help.empty() ? "" : "; ";
    mistake.help +=
        "if a `$name` stood here, the shell has replaced it: put the program in single quotes";
  }
  return mistake;
}

}  // namespace corescope
