// Text to tokens. `scan` cuts one token; a dialect's tokenizer then settles what depends on its
// neighbours, so that the grammar needs no more than one token of lookahead.
#pragma once

#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope::syntax {

struct Token {
  int kind;  // a character, or one of the grammar's tokens; 0 at the end of the text
  Span span;
  bool starts_item = false;  // parsing can go on here after a mistake
};
using Tokens = std::vector<Token>;

enum class Dialect { script, stap };

// The first token at or after `at`. Every word is a NAME, and what is no token is INVALID.
Token scan(const Source& source, uint32_t at, Dialect dialect = Dialect::script);
Error explain_invalid(Span token);

// A whole script. Its directives and C declarations go straight into `ast`.
Tokens script_tokens(const Source& source, Ast& ast, Diagnostics& diagnostics);
Tokens expression_tokens(Span text);

// For each bracket, the index of its partner; else that of the last token. Throws Error for
// nesting past the limit.
std::vector<uint32_t> pair_brackets(const Tokens& tokens);

// The values of tokens. They throw Error.
uint64_t integer_value(Span token);
double float_value(Span token);
std::string string_value(Span token);
// The same, except that an unknown escape is no error: "\q" is "q".
std::string lenient_string_value(Span token);
void check_length(Span literal, const std::string& value);
BinaryOp binary_operator(std::string_view text);

// Comments without their markers: the one that opens the text, and the `///` lines above `item`.
std::string opening_comment(const Source& source);
std::string doc_comment(Span item);

// In backquotes, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace corescope::syntax
