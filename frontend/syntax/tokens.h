// Turns text into tokens, in two steps. `scan` cuts out one token without looking at its
// neighbours. A dialect's tokenizer then decides what depends on them, such as whether a `/`
// divides or starts a predicate. That way the grammar needs only one token of lookahead.
#pragma once

#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope::syntax {

struct Token {
  static constexpr int blank = -1;  // the kind of spaces and comments

  int kind;  // a character, or one of the grammar's tokens; 0 at the end of the text
  Span span;
  bool starts_item = false;  // parsing can go on here after a mistake
};
using Tokens = std::vector<Token>;

// Gives the first token at or after `at`. Even a keyword is a NAME, and text that is no token is
// INVALID.
Token scan(const Source& source, uint32_t at);
// The same, but it gives spaces or a comment too. A dialect calls it where none of its own tokens
// fits.
Token scan_next(const Source& source, uint32_t at);
Error explain_invalid(Span token);

// Gives the tokens of a whole script. Its `#` lines and C declarations go straight into `ast`.
Tokens script_tokens(const Source& source, Ast& ast, Diagnostics& diagnostics);
Tokens expression_tokens(Span text);

// Gives, for each bracket, the index of the one that matches it. A bracket with no match gets the
// index of the last token. Throws Error if brackets nest past the limit.
std::vector<uint32_t> pair_brackets(const Tokens& tokens);

// These give the value that a literal stands for, and throw Error for a bad one.
uint64_t integer_value(Span token);
double float_value(Span token);
std::string string_value(Span token);
// The same, except that an unknown escape is no error: "\q" is "q".
std::string lenient_string_value(Span token);
void check_length(Span literal, const std::string& value);
BinaryOp binary_operator(std::string_view text);

// These give the text of a comment without its markers: the comment that opens the script, and the
// `///` lines above `item`.
std::string opening_comment(const Source& source);
std::string doc_comment(Span item);

// Puts a piece of the script in backquotes for a message, and cuts it short if it is long.
std::string quote(std::string_view text);

}  // namespace corescope::syntax
