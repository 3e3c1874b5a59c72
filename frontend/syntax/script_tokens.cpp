// Makes the tokens of a script, in two passes. The first walks the top level, where a probe's name
// or a C declaration is taken as raw text. The second decides what each ambiguous token is by
// looking at its neighbours: in `(uint8)-1` the `(` starts a cast, but in `(limit)-1` it starts a
// value.
#include <algorithm>
#include <cstring>

#include "frontend/syntax/grammar.h"
#include "frontend/syntax/preprocessor.h"

namespace corescope::syntax {
namespace {

using T = Parser::token;
using Keyword = std::pair<std::string_view, int>;

constexpr Keyword item_words[] = {
    {"import", T::IMPORT}, {"config", T::CONFIG},     {"fn", T::FN},      {"macro", T::MACRO},
    {"let", T::LET},       {"const", T::CONST},       {"enum", T::ENUM},  {"global", T::GLOBAL},
    {"option", T::OPTION}, {"argument", T::ARGUMENT}, {"event", T::EVENT}};
constexpr Keyword reserved_words[] = {{"if", T::IF},
                                      {"else", T::ELSE},
                                      {"while", T::WHILE},
                                      {"for", T::FOR},
                                      {"unroll", T::UNROLL},
                                      {"break", T::BREAK},
                                      {"continue", T::CONTINUE},
                                      {"return", T::RETURN},
                                      {"let", T::LET},
                                      {"comptime", T::COMPTIME},
                                      {"typeof", T::TYPEOF},
                                      {"true", T::BOOLEAN},
                                      {"false", T::BOOLEAN}};
// These words are keywords only right after an operand. Anywhere else they are ordinary names.
constexpr Keyword loop_words[] = {
    {"by", T::BY}, {"asc", T::DIRECTION}, {"desc", T::DIRECTION}, {"limit", T::LIMIT}};
constexpr Keyword type_functions[] = {
    {"sizeof", 0}, {"offsetof", 0}, {"typeof", 0}, {"typeinfo", 0}};

template <size_t Count>
int keyword(const Keyword (&table)[Count], std::string_view word) {
  for (const auto& [spelling, kind] : table) {
    if (spelling == word) return kind;
  }
  return T::NAME;
}

bool is_any(int kind, std::initializer_list<int> kinds) {
  return std::ranges::find(kinds, kind) != kinds.end();
}

bool is_atom(int kind) {
  return is_any(kind, {T::NAME, T::VARIABLE, T::MAP, T::POSITIONAL, T::INTEGER, T::FLOAT, T::STRING,
                       T::CHARACTER, T::BOOLEAN});
}

// Whether a lone word is surely a type, so that `(word)-1` is a cast and no subtraction.
bool is_known_type(std::string_view word) {
  if (word.ends_with("_t")) return true;
  for (const char* name :
       {"bool", "char", "short", "int", "long", "unsigned", "signed", "string"}) {
    if (word == name) return true;
  }
  const size_t digits = std::min(word.find_first_of("0123456789"), word.size());
  const auto stem = word.substr(0, digits);
  const auto bits = word.substr(digits);
  return (bits == "8" || bits == "16" || bits == "32" || bits == "64") &&
         (stem == "int" || stem == "uint" || stem == "u" || stem == "s" || stem.starts_with("__"));
}

// Whether a type fills the parentheses that open at `open`, or is a call's first argument there.
bool opens_type(const Tokens& tokens, const std::vector<uint32_t>& partner, size_t open) {
  size_t end = open + 1;
  while (tokens[end].kind == T::NAME && keyword(reserved_words, tokens[end].span.text()) == T::NAME)
    ++end;
  const size_t words = end - open - 1;
  if (words == 0) return false;
  const bool is_call = open > 0 && is_any(tokens[open - 1].kind, {T::NAME, T::TYPEOF});
  if (is_call && keyword(type_functions, tokens[open - 1].span.text()) == T::NAME) return false;
  bool has_star = false;
  while (tokens[end].kind == '*' || tokens[end].kind == '[') {
    has_star |= tokens[end].kind == '*';
    end = std::min<size_t>(tokens[end].kind == '*' ? end + 1 : partner[end] + 1, tokens.size() - 1);
  }
  if (tokens[end].kind != ')' && !(is_call && tokens[end].kind == ',')) return false;
  if (words > 1 || has_star) return true;
  const bool is_known = is_known_type(tokens[open + 1].span.text());
  if (is_call) return is_known && end > open + 2;
  const Token& next = tokens[end + 1];
  if (is_known && is_any(next.kind, {'-', '+', '*', '&', '~', '{', T::STEP})) return true;
  return next.kind == '(' || next.kind == '!' ||
         (is_atom(next.kind) && keyword(loop_words, next.span.text()) == T::NAME) ||
         (is_known && next.kind == T::NAME);
}

// Whether the argument that starts at `first` can only be a type, as `struct path` and `uint8 *`
// can.
bool is_type_argument(const Tokens& tokens, size_t first) {
  size_t end = first;
  while (tokens[end].kind == T::NAME && keyword(reserved_words, tokens[end].span.text()) == T::NAME)
    ++end;
  const bool has_name = end > first;
  while (tokens[end].kind == '*') ++end;
  return has_name && end - first > 1 && is_any(tokens[end].kind, {',', ')'});
}

void settle(Tokens& tokens) {
  const std::vector<uint32_t> partner = pair_brackets(tokens);
  bool wants_operand = true;
  for (size_t i = 0; i < tokens.size(); ++i) {
    int& kind = tokens[i].kind;
    const int previous = i > 0 ? tokens[i - 1].kind : 0;
    if (kind == T::NAME && previous != '.') {
      const bool follows_operand =
          is_atom(previous) || (!wants_operand && is_any(previous, {')', ']', T::DIRECTION}));
      kind = keyword(reserved_words, tokens[i].span.text());
      if (kind == T::NAME && follows_operand && previous != T::TYPE_WORD)
        kind = keyword(loop_words, tokens[i].span.text());
    }
    // `fire` is a keyword only where a statement starts with it and another word.
    if (kind == T::NAME && tokens[i].span.text() == "fire" && tokens[i + 1].kind == T::NAME &&
        is_any(previous, {';', '{', '}', T::VALUE_BRACE})) {
      kind = T::FIRE;
    }
    if (kind == '(' && opens_type(tokens, partner, i)) tokens[i + 1].kind = T::TYPE_WORD;
    const bool starts_argument = kind == ',' || (kind == '(' && previous == T::NAME);
    if (starts_argument && is_type_argument(tokens, i + 1)) tokens[i + 1].kind = T::TYPE_WORD;
    if (kind == '{' && wants_operand) kind = T::VALUE_BRACE;
    if (kind == T::IF && wants_operand) kind = T::VALUE_IF;
    if (kind == ')') {
      const uint32_t open = partner[i];
      wants_operand = open < i && is_any(tokens[open + 1].kind, {T::TYPE_WORD, T::TYPEOF}) &&
                      (open == 0 || !is_any(tokens[open - 1].kind, {T::NAME, T::TYPEOF}));
    } else {
      wants_operand =
          !is_atom(kind) && !is_any(kind, {';', ']', '{', '}', T::VALUE_BRACE, T::ELSE, T::STEP,
                                           T::DIRECTION, T::PROBE_NAME, T::END_PREDICATE});
    }
  }
}

// After a dot, digits name a tuple's field: `$t.0.1` holds no float. `defined X` is C's spelling.
void append(Tokens& tokens, Token token) {
  if (!tokens.empty() && tokens.back().kind == '.' && is_any(token.kind, {T::INTEGER, T::FLOAT})) {
    token.kind = T::NAME;
    token.span.end = token.span.begin + strspn(token.span.text().data(), "0123456789");
  } else if (token.kind == T::NAME && !tokens.empty() && tokens.back().span.text() == "defined") {
    tokens.insert(tokens.end(),
                  {{'(', {token.span.source, token.span.begin, token.span.begin}}, token});
    token = {')', {token.span.source, token.span.end, token.span.end}};
  }
  tokens.push_back(token);
}

// A `/` in a probe's name belongs to a path or a counter; any other starts the predicate.
uint32_t probe_name_end(const std::string& text, uint32_t begin) {
  const bool is_counter = !text.compare(begin, 9, "hardware:") || !text.compare(begin, 2, "h:");
  size_t fields = 1;
  size_t slashes = 0;
  bool in_path = false;
  for (uint32_t at = begin;; ++at) {
    const char* rest = &text[at];
    const bool in_counter = is_counter && fields == 2;
    if (*rest == '"' || (rest[0] == '$' && rest[1] == '{')) {
      const char closer[] = {*rest == '"' ? '"' : '}', '\n', 0};
      at += 1 + strcspn(rest + 1, closer);
      if (text[at] != closer[0]) return at;
    } else if (*rest == ':') {
      ++fields;
      in_path = rest[1] == '/' || rest[1] == '.';
    } else if (*rest == '/') {
      ++slashes;
      in_path = in_path || rest[strcspn(rest, ": \t\n{,\"=?(")] == ':';
      if (!in_path && !in_counter) return at;
    } else if (*rest == ',' ? !in_counter || slashes != 1
                            : strchr(" \t\n\f\v{};", *rest) != nullptr) {
      return at;
    } else if ((*rest & 0xc0) == 0xc0 && !in_path) {
      return at;
    }
  }
}

class TopLevel {
 public:
  TopLevel(const Source& source, Diagnostics& diagnostics)
      : source_(source), diagnostics_(diagnostics) {}

  Tokens read(Ast& ast) {
    for (Token token = peek(); token.kind != 0; token = peek()) {
      const size_t first = tokens_.size();
      item(token);
      if (first == tokens_.size()) continue;
      tokens_[first].starts_item = true;
      if (preprocessor_.is_deferred()) {
        throw Error(token.span, "this is inside a condition that only a C compiler can settle",
                    "keep only C there; in a probe, `if` on a constant drops its dead branch");
      }
    }
    preprocessor_.finish(ast);
    tokens_.push_back(peek());
    return std::move(tokens_);
  }

 private:
  // Gives the next token that no `#if` has ruled out.
  Token peek() {
    for (;;) {
      const Token token = scan(source_, at_);
      if (token.kind == 0 || (token.kind != T::DIRECTIVE && preprocessor_.is_live())) return token;
      at_ = token.span.end;
      try {
        if (token.kind == T::DIRECTIVE) preprocessor_.directive(token.span);
      } catch (const Error& error) {
        diagnostics_.error(error);
      }
    }
  }

  void push(Token token) {
    append(tokens_, token);
    at_ = tokens_.back().span.end;
  }

  void item(Token first) {
    const std::string_view word = first.span.text();
    if (word == "struct" || word == "union" || word == "typedef" ||
        (word == "enum" && preprocessor_.is_deferred())) {
      at_ = c_declaration_end(first);
      return preprocessor_.declaration({&source_, first.span.begin, at_}, true);
    }
    const int next = scan(source_, first.span.end).kind;
    const int kind = keyword(item_words, word);
    if (kind == T::NAME || next == ':' || (next == '=') != (kind == T::CONFIG)) {
      probe_names();
    } else {
      push({kind, first.span});
    }
    if (kind == T::ENUM)
      preprocessor_.declaration({&source_, first.span.begin, c_declaration_end(first)}, false);
    rest_of_item(is_any(kind, {T::NAME, T::FN, T::MACRO, T::ENUM, T::CONFIG}));
  }

  bool starts_probe_name(Token token) const {
    return is_any(token.kind, {T::NAME, T::POSITIONAL, T::STRING, '*'}) ||
           source_.text.compare(token.span.begin, 2, "${") == 0;
  }

  void probe_names() {
    for (Token token = peek(); starts_probe_name(token); token = peek()) {
      // bpftrace reserves `label=probe` and gives the label no meaning.
      if (const Token equals = scan(source_, token.span.end); equals.kind == '=') {
        if (const Token name = scan(source_, equals.span.end); name.kind == T::NAME) token = name;
      }
      push({T::PROBE_NAME,
            {&source_, token.span.begin, probe_name_end(source_.text, token.span.begin)}});
      if (token = peek(); token.kind != ',') return;
      // A comma may also follow the last name.
      at_ = token.span.end;
      if (!is_any(peek().kind, {'{', '/'})) push(token);
    }
  }

  void rest_of_item(bool ends_with_block) {
    int depth = 0;
    bool in_predicate =
        !tokens_.empty() && tokens_.back().kind == T::PROBE_NAME && peek().kind == '/';
    for (size_t count = 0;; ++count) {
      Token token = peek();
      if (token.kind == 0) return;
      if (depth == 0 && in_predicate && count > 0 && token.kind == '/' &&
          scan(source_, token.span.end).kind == '{') {
        token.kind = T::END_PREDICATE;
        in_predicate = false;
      }
      // A block after a whole operand is the probe's body, even if the closing `/` is missing.
      if (depth == 0 && token.kind == '{' && in_predicate) {
        in_predicate = !is_atom(tokens_.back().kind) && !is_any(tokens_.back().kind, {')', ']'});
      }
      push(token);
      depth += (token.kind == '{') - (token.kind == '}');
      if (depth <= 0 &&
          (token.kind == ';' || (token.kind == '}' && ends_with_block && !in_predicate)))
        return;
    }
  }

  // The `;` after a closing brace is optional, unless a typedef's name stands between them.
  uint32_t c_declaration_end(Token token) const {
    const Span first = token.span;
    int depth = 0;
    for (bool has_body = false; token.kind != 0;) {
      depth += is_any(token.kind, {'{', '('}) - is_any(token.kind, {'}', ')'});
      has_body |= token.kind == '}' && first.text() != "typedef";
      const Token next = scan(source_, token.span.end);
      const bool goes_on =
          next.kind == ';' || next.kind == '(' || next.span.text().starts_with("__");
      if (depth <= 0 && (token.kind == ';' || (has_body && !goes_on))) return token.span.end;
      token = next;
    }
    throw Error(first, "this declaration never ends");
  }

  const Source& source_;
  Diagnostics& diagnostics_;
  Preprocessor preprocessor_;
  Tokens tokens_;
  uint32_t at_ = 0;
};

}  // namespace

Tokens script_tokens(const Source& source, Ast& ast, Diagnostics& diagnostics) {
  Tokens tokens = TopLevel(source, diagnostics).read(ast);
  settle(tokens);
  return tokens;
}

Tokens expression_tokens(Span text) {
  Tokens tokens;
  for (Token token = scan(*text.source, text.begin); token.kind != 0 && token.span.begin < text.end;
       token = scan(*text.source, tokens.back().span.end)) {
    append(tokens, token);
  }
  tokens.push_back({0, {text.source, text.end, text.end}});
  settle(tokens);
  return tokens;
}

}  // namespace corescope::syntax
