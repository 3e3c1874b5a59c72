// The tokens of a SystemTap script. Its preprocessor works on tokens: it pastes in `$1` and `@1`,
// settles `%( ... %? ... %: ... %)` and expands `@define`. A second pass then finds the keywords.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <span>
#include <sstream>
#include <utility>

#include "frontend/stap/grammar.h"
#include "frontend/stap/scanner.h"
#include "frontend/syntax/limits.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/kernel/machine.h"

namespace corescope::stap {
namespace {

using syntax::Token;
using syntax::Tokens;
using T = Parser::token;
using Range = std::span<const Token>;

constexpr std::pair<std::string_view, int> keywords[] = {{"probe", T::PROBE},
                                                         {"function", T::FUNCTION},
                                                         {"global", T::STAP_GLOBAL},
                                                         {"private", T::STAP_GLOBAL},
                                                         {"if", T::STAP_IF},
                                                         {"else", T::ELSE},
                                                         {"while", T::STAP_WHILE},
                                                         {"for", T::STAP_FOR},
                                                         {"foreach", T::FOREACH},
                                                         {"in", T::IN},
                                                         {"limit", T::LIMIT},
                                                         {"return", T::STAP_RETURN},
                                                         {"delete", T::DELETE},
                                                         {"next", T::NEXT},
                                                         {"break", T::BREAK},
                                                         {"continue", T::CONTINUE},
                                                         {"try", T::TRY},
                                                         {"catch", T::CATCH}};

bool is(const Token& token, std::string_view text) { return token.span.text() == text; }

Tokens scan_all(const Source& source) {
  Tokens tokens;
  for (Token token = stap::scan_next(source, 0); token.kind != 0;
       token = stap::scan_next(source, token.span.end)) {
    if (token.kind != Token::blank) tokens.push_back(token);
  }
  return tokens;
}

// Cuts `rest` at the first `stop` or `other` outside brackets, and gives what stood before it.
Range take_until(Range& rest, std::string_view stop, std::string_view other, Span opener) {
  const bool in_call = stop == ")";
  for (size_t i = 0, depth = 0; i < rest.size(); ++i) {
    if (depth == 0 && (is(rest[i], stop) || is(rest[i], other)))
      return std::exchange(rest, rest.subspan(i)).first(i);
    depth += is(rest[i], "%(") || (in_call && (is(rest[i], "(") || is(rest[i], "[")));
    depth -= is(rest[i], "%)") || (in_call && (is(rest[i], ")") || is(rest[i], "]")));
  }
  throw Error(opener, fmt::format("this needs a `{}` after it", stop));
}

bool take(Range& rest, std::string_view text) {
  const bool found = !rest.empty() && is(rest[0], text);
  rest = rest.subspan(found);
  return found;
}

// The value of a name or a literal in a condition.
std::string fact(const Token& token) {
  if (token.kind == T::STRING) return syntax::string_value(token.span);
  if (token.kind == T::INTEGER) return std::to_string(syntax::integer_value(token.span));
  const std::string name(token.span.text());
  const std::string& release = this_machine().release;
  const std::pair<std::string_view, std::string> facts[] = {
      {"kernel_vr", release},
      {"kernel_v", release.substr(0, release.find('-'))},
      {"arch", this_machine().processor},
      {"systemtap_v", "4.8"},
      {"systemtap_privilege", "stapdev"},
      {"runtime", "kernel"},
      {"guru_mode", "0"},
      {"CONFIG_64BIT", "y"}};
  for (const auto& [known, value] : facts) {
    if (known == name) return value;
  }
  if (!name.starts_with("CONFIG_"))
    throw Error(token.span, syntax::quote(name) + " cannot be tested in a `%(` condition");
  const auto config = read_file("/boot/config-" + release);
  if (!config)
    throw Error(token.span, fmt::format("testing {} needs /boot/config-{}", name, release));
  for (const std::string& line : split(*config, '\n')) {
    if (line.starts_with(name + "=")) return line.substr(name.size() + 1);
  }
  return "";
}

bool comparison_holds(Range test) {
  const std::string left = fact(test[0]);
  const std::string right = fact(test[2]);
  const BinaryOp op = syntax::binary_operator(test[1].span.text());
  if (op == BinaryOp::equal || op == BinaryOp::not_equal) {
    return (test[0].kind == T::NAME ? glob_match(right, left) : left == right) ==
           (op == BinaryOp::equal);
  }
  const int order = strverscmp(left.c_str(), right.c_str());
  if (order == 0) return op == BinaryOp::less_equal || op == BinaryOp::greater_equal;
  return (order < 0) == (op == BinaryOp::less || op == BinaryOp::less_equal);
}

class Preprocessor {
 public:
  explicit Preprocessor(const std::vector<std::string>& arguments) : arguments_(arguments) {}

  using Bindings = std::map<std::string, Tokens, std::less<>>;

  void expand(Range rest, const Bindings& bindings, size_t depth, Tokens& out) {
    while (!rest.empty()) {
      const Token& token = rest[0];
      rest = rest.subspan(1);
      const std::string_view text = token.span.text();
      spend(1, depth, token.span);
      if (text == "%(") {
        expand(chosen_branch(token.span, rest, bindings, depth), bindings, depth + 1, out);
      } else if (text == "@define") {
        define(token.span, rest);
      } else if (token.kind == T::POSITIONAL ||
                 (token.kind == T::MAP && strspn(&text[0] + 1, "0123456789#") > 0)) {
        paste(argument(token.span), token.span, out);
      } else if (const auto bound = bindings.find(text); bound != bindings.end()) {
        paste(bound->second, token.span, out);
      } else if (const auto macro = macros_.find(text); macro != macros_.end()) {
        call(token.span, macro->second, rest, bindings, depth, out);
      } else {
        out.push_back(token);
      }
    }
  }

 private:
  struct Macro {
    std::vector<std::string> parameters;
    Range body;
  };

  void spend(size_t tokens, size_t depth, Span span) {
    if (depth > limits::inline_depth || (spent_ += tokens) > limits::script_bytes) {
      throw Error(span,
                  fmt::format("macros and conditions go past the limit of {} levels or {} tokens",
                              limits::inline_depth, limits::script_bytes));
    }
  }

  void paste(const Tokens& tokens, Span span, Tokens& out) {
    spend(tokens.size(), 0, span);
    out.insert(out.end(), tokens.begin(), tokens.end());
  }

  const Tokens& argument(Span token) {
    const std::string name(token.text());
    if (const auto found = pasted_.find(name); found != pasted_.end()) return found->second;
    const size_t index = parse_number<size_t>(name.substr(1)).value_or(0);
    if (name[1] != '#' && (index == 0 || index > arguments_.size())) {
      throw Error(
          token,
          fmt::format("the script needs argument {}, but was given {}", index, arguments_.size()),
          "put the arguments after the script's name");
    }
    const std::string value =
        name[1] == '#' ? std::to_string(arguments_.size()) : arguments_[index - 1];
    std::string quoted;
    for (const char letter : value)
      quoted +=
          letter == '\n' ? "\\n" : std::string(letter == '"' || letter == '\\', '\\') + letter;
    return pasted_[name] = scan_all(add_source(name, name[0] == '$' ? value : '"' + quoted + '"'));
  }

  Range chosen_branch(Span opener, Range& rest, const Bindings& bindings, size_t depth) {
    Range condition = take_until(rest, "%?", "%?", opener);
    take(rest, "%?");
    const Range yes = take_until(rest, "%)", "%:", opener);
    const Range no = take(rest, "%:") ? take_until(rest, "%)", "%)", opener) : Range();
    take(rest, "%)");
    // `&&` binds more tightly than `||`, and neither looks further than it must.
    for (bool holds = true;;) {
      const auto end = std::ranges::find_if(condition, [](const Token& token) {
        return token.kind == T::AND || token.kind == T::OR;
      });
      if (holds) {
        Tokens test;
        expand({condition.begin(), end}, bindings, depth + 1, test);
        if (test.size() != 3 || (test[1].kind != T::EQUALITY && test[1].kind != T::ORDER)) {
          throw Error(opener, "a `%(` condition compares two words, numbers or strings");
        }
        holds = comparison_holds(test);
      }
      if (end == condition.end() || (holds && end->kind == T::OR)) return holds ? yes : no;
      holds |= end->kind == T::OR;
      condition = {end + 1, condition.end()};
    }
  }

  void define(Span opener, Range& rest) {
    const Range head = take_until(rest, "%(", "%(", opener);
    if (head.empty() || head[0].kind != T::NAME) throw Error(opener, "`@define` needs a name");
    Macro macro;
    for (const Token& token : head.subspan(1)) {
      if (token.kind == T::NAME) macro.parameters.push_back("@" + std::string(token.span.text()));
    }
    take(rest, "%(");
    macro.body = take_until(rest, "%)", "%)", opener);
    take(rest, "%)");
    macros_.emplace("@" + std::string(head[0].span.text()), macro);
  }

  void call(Span name, const Macro& macro, Range& rest, const Bindings& outer, size_t depth,
            Tokens& out) {
    Bindings inner;
    for (const std::string& parameter : macro.parameters) {
      if (!take(rest, inner.empty() ? "(" : ",")) break;
      expand(take_until(rest, ")", ",", name), outer, depth + 1, inner[parameter]);
    }
    if (inner.size() != macro.parameters.size() || (!inner.empty() && !take(rest, ")"))) {
      throw Error(name, fmt::format("this macro takes {} arguments", macro.parameters.size()));
    }
    if (inner.empty() && rest.size() > 1 && is(rest[0], "(") && is(rest[1], ")"))
      rest = rest.subspan(2);
    expand(macro.body, inner, depth + 1, out);
  }

  const std::vector<std::string>& arguments_;
  Bindings pasted_;
  std::map<std::string, Macro, std::less<>> macros_;
  size_t spent_ = 0;
};

// In a probe point, words, numbers and stars that touch are one component, and none is a keyword.
void add_point_token(Tokens& out, Token token) {
  if (is(token, "if") && out.back().kind != T::JOIN) token.kind = T::STAP_IF;
  if (token.kind == T::NAME || token.kind == T::INTEGER || token.kind == '*') {
    Span& last = out.back().span;
    if (out.back().kind == T::POINT_WORD && last.source == token.span.source &&
        last.end == token.span.begin) {
      last.end = token.span.end;
      return;
    }
    token.kind = T::POINT_WORD;
  }
  out.push_back(token);
}

// The words of embedded C, without its comments.
std::vector<std::string> words_of_c(const Token& code) {
  const std::string_view whole = code.span.text();
  std::string text(whole.substr(2, whole.size() - 4));
  for (size_t start = 0; (start = text.find("/*")) != std::string::npos;) {
    const size_t end = text.find("*/", start + 2);
    text.replace(start, end == std::string::npos ? end : end + 2 - start, " ");
  }
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Many scripts use C only to get at a constant: `%{ #include <net/udp.h> %}` at the top, and then
// `%{ IPPROTO_UDP %}`. corescope finds the constant as it does for `@const`, with no header.
bool only_includes(const Token& code) {
  const std::vector<std::string> words = words_of_c(code);
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return word == "#include" || word.ends_with(".h>");
  });
}

bool only_names_constant(const Token& code) {
  const std::vector<std::string> words = words_of_c(code);
  return words.size() == 1 && std::ranges::all_of(words[0], [](unsigned char letter) {
           return isupper(letter) != 0 || isdigit(letter) != 0 || letter == '_';
         });
}

Tokens settle(const Tokens& tokens) {
  const std::vector<uint32_t> partner = syntax::pair_brackets(tokens);
  Tokens out;
  bool in_points = false;
  size_t argument_end = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    Token token = tokens[i];
    const int previous = out.empty() ? 0 : out.back().kind;
    const int next = tokens[i + 1].kind;
    if (token.kind == '{')
      in_points &=
          previous == T::JOIN || previous == T::PROBE || previous == ',' || previous == '=';
    if (in_points && i > argument_end) {
      if (token.kind == '(') argument_end = partner[i];
      add_point_token(out, token);
      continue;
    }
    if (token.kind == T::NAME && previous != '.') {
      for (const auto& [word, kind] : keywords) token.kind = is(token, word) ? kind : token.kind;
    }
    if (is(token, "private") && (is(tokens[i + 1], "global") || is(tokens[i + 1], "function")))
      continue;
    if (token.kind == T::MAP || (token.kind == '*' && (next == ',' || next == ']')))
      token.kind = T::NAME;
    if (token.kind == T::STAP_RETURN && (next == ';' || next == '}')) token.kind = T::RETURN;
    if (token.kind == '[' && previous != T::NAME && partner[i] + 1 < tokens.size() &&
        is(tokens[partner[i] + 1], "in"))
      token.kind = T::KEYS;
    if (token.kind == T::EMBEDDED_C && !token.span.source->is_library) {
      if (only_includes(token)) continue;
      if (!only_names_constant(token))
        throw Error(token.span, "embedded C is not supported",
                    "scripts run as BPF, so write this part in the script language");
    }
    in_points |= token.kind == T::PROBE;
    token.starts_item =
        token.kind == T::PROBE || token.kind == T::FUNCTION || token.kind == T::STAP_GLOBAL;
    out.push_back(token);
  }
  out.push_back(tokens.back());
  return out;
}

}  // namespace

Tokens stap_tokens(const Source& source, const std::vector<std::string>& arguments) {
  Tokens tokens;
  Preprocessor(arguments).expand(scan_all(source), {}, 0, tokens);
  tokens.push_back(syntax::scan(source, source.text.size()));
  return settle(tokens);
}

}  // namespace corescope::stap
