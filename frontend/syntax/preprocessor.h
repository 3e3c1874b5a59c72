// Handles the `#` lines of a script. Loading Clang is slow, so `#if` and simple `#define`s are
// worked out here. Clang is then needed only by a script that really includes a header or declares
// a C type:
//
//   #ifndef BPFTRACE_HAVE_BTF
//   #include <linux/sched.h>     // dropped here, so this script never loads Clang
//   #endif
#pragma once

#include <map>

#include "frontend/syntax/tokens.h"

namespace corescope::syntax {

class Preprocessor {
 public:
  void directive(Span line);  // throws Error
  // Keeps the text of a struct, union, typedef or enum. Our own parser can read an enum.
  void declaration(Span text, bool needs_clang);
  void finish(Ast& ast);  // throws Error

  // Whether the text at this point is kept, because every `#if` around it holds.
  bool is_live() const { return conditions_.empty() || conditions_.back().is_live; }
  // Whether an `#if` around this point tests the macros of a header, which only Clang knows.
  bool is_deferred() const { return !conditions_.empty() && conditions_.back().is_deferred; }

 private:
  struct Condition {
    Span span;
    bool is_live;
    bool is_settled;  // an earlier branch was taken, so no `#elif` or `#else` can be
    bool is_deferred;
  };

  void branch(std::string_view word, Span line, Span rest);
  void define(Span line, Span rest);
  // These give nothing if the answer depends on a header.
  std::optional<int64_t> evaluate(const ast::Expr& expr, size_t depth);
  std::optional<int64_t> is_defined(std::string_view name) const;
  std::optional<int64_t> holds(std::string_view word, Span rest);

  std::vector<Condition> conditions_;
  std::map<std::string, ast::Constant, std::less<>>
      defines_;  // with no value if it is no expression
  std::vector<ast::CText> c_text_;
  size_t steps_ = 0;
  bool needs_clang_ = false;
  bool has_include_ = false;
};

}  // namespace corescope::syntax
