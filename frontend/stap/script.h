// A SystemTap script as it was written. Its code reuses the nodes of ast.h. A Name is a local or a
// global, and a Variable is a `$variable` of the probed code. These constructs have no node of
// their own:
//
//   a <<< b, a . b, a .= b, a =~ b, delete a   a Call of that operator or word
//   try { a } catch (c) { b }                  a Call of "try", with a, b and c
//   [a, b] in array                            a Call of "in", with the array first
//   @count(a), @cast(a, b)                     a Call, with its `@`
//   foreach (v = [a, b] in array- limit n)     a For: `variable` is v, `range_end` a Tuple of the
//                                              keys, `sort_key` a key, the array or an extractor
#pragma once

#include "frontend/stap/parse.h"
#include "frontend/syntax/tokens.h"

namespace corescope::stap {

// kernel.function("vfs_read").return?
struct Point {
  struct Component {
    std::string name;
    ast::ExprPtr argument;
  };
  Span span;
  std::vector<Component> components;
  bool optional = false;
  bool sufficient = false;
  ast::ExprPtr condition;
};
using Points = std::vector<Point>;

// Each of `heads` followed by each of `tails`, as in `a.{b,c}`. Throws Error past a limit.
Points combine(Span span, const Points& heads, const Points& tails);

struct Probe {
  Points points;
  ast::ExprPtr body;
  Points aliases;  // the names that this defines; with none it is a handler
  bool is_epilogue = false;
};

struct Declared {
  Span span;
  std::string name;
  std::string type;  // "long", "string" or empty
};

struct Function {
  Declared result;  // under the function's name
  std::vector<Declared> parameters;
  ast::ExprPtr body;
  Span embedded;  // %{ ... %} in place of a body
};

struct Global {
  Span span;
  std::string name;
  bool wraps = false;
  uint64_t size = 0;
  ast::ExprPtr value;
};

// Holds the user's script, followed by the tapsets, which are SystemTap's standard library.
struct Script {
  std::vector<Probe> probes;
  std::vector<Function> functions;
  std::vector<Global> globals;
};

// Gives the script's tokens after SystemTap's preprocessor has run. Throws Error.
syntax::Tokens stap_tokens(const Source& source, const std::vector<std::string>& arguments);

// A handler at one of corescope's own probes, with the code of its aliases around its body.
struct Handler {
  ast::ProbeName name;               // without a text if it never fires
  std::string point;                 // as the script wrote it, for pn()
  std::string wildcard;              // the part of `point` that stands for the function's name
  std::string entry;                 // for a return probe, where the call began
  std::vector<std::string> unless;   // it is left out if any of these probes exists
  int64_t order = 0;                 // of `begin(N)` and `end(N)`
  std::vector<std::string> offered;  // the variables that tapsets set for it
  ast::Exprs statements;
};

std::vector<Handler> resolve_handlers(const Script& script, Diagnostics& diagnostics);

// The length of the kernel's tick.
uint64_t jiffy_nanoseconds();

}  // namespace corescope::stap
