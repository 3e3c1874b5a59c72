// The state of one run of a Bison parser. The Reader feeds the parser its tokens, turns a syntax
// error into a readable message, finds where parsing can go on after it, and holds what the parser
// builds.
#pragma once

#include "frontend/syntax/tokens.h"

namespace corescope::syntax {

class Reader {
 public:
  // `start` is the token that tells the grammar what to expect.
  Reader(int start, Tokens tokens, Diagnostics& diagnostics);

  const Token& take();
  // Reports that the last token taken is none of `expected`, which are the grammar's own names.
  void unexpected(std::vector<std::string> expected);
  // After a mistake these pass over the rest of its statement or item; false at the end of the
  // text.
  bool skip_statement();
  bool skip_item();

  // Gives a literal's value. A bad literal is reported, and parsing goes on.
  template <typename Value>
  Value value(Value (*read)(Span), Span token) {
    try {
      return read(token);
    } catch (const Error& error) {
      diagnostics.error(error);
      return {};
    }
  }

  std::string (*read_string)(Span) = string_value;  // a dialect may have other escapes
  Diagnostics& diagnostics;
  Ast* ast = nullptr;
  ast::ExprPtr expression;

 private:
  Tokens tokens_;
  size_t next_ = 0;
  size_t resumed_ = 0;
};

// Reads the whole of `text` as one expression. Throws Error.
ast::ExprPtr read_expression(Span text);

// The grammar calls these where an action would be too long to stand in a rule.
ast::ExprPtr binary(ast::ExprPtr left, Span op, ast::ExprPtr right, Span whole);
ast::ExprPtr parenthesized(Span span, ast::Exprs elements, bool ends_in_comma,
                           Diagnostics& diagnostics);
ast::TypeName named_type(Span span, const std::vector<std::string>& words);
// Ends the statement that `block` holds as its value, and starts `next`.
ast::Block then(ast::Block block, ast::ExprPtr next = nullptr);
ast::ExprPtr finish(Span span, ast::Block block);

}  // namespace corescope::syntax
