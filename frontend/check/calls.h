// Calls. A `fn` and a `macro` are both inlined: the body is checked anew at each call, with the
// types and the constants of that call. So in
//
//   fn twice($n) { return $n * 2; }   begin { print(twice(21)); print(twice(0.5)); }
//
// the first call becomes the constant 42, and the second works on a float.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

// The state of one call while its body is being checked.
struct InlinedCall {
  const ast::Function& function;
  const InlinedCall* caller = nullptr;
  size_t depth = 0;
  uint32_t end_label = 0;
  std::optional<Local> result;  // made by the first `return` that has a value
  int returns = 0;
};

Node check_call(Checker& checker, const ast::Call& call, const ast::Expr& site, bool is_used);

// Calls a function of the script or of stdlib/, or a builtin. Gives nothing if there is none of
// this name that code at `site` may see.
std::optional<Node> call_if_known(Checker& checker, const std::string& name,
                                  const ast::Exprs& arguments, const ast::Expr& site, bool is_used);

// Calls a `fn` of stdlib/, for a builtin or a rule that leaves part of its work to one.
Node call_library(Checker& checker, const std::string& name, std::vector<Node> arguments);

// `return`, inside an inlined call. `value` may be null.
Node return_from_call(Checker& checker, const ast::Expr* value);

std::string signature_of(const ast::Function& function);

}  // namespace corescope
