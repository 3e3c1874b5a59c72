// Declaring, reading and writing variables. A variable belongs to the block that first assigns it.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

// A checked value, and the position in inference's log at which its checking began.
struct Computed {
  Node node;
  Inference::Mark since;
};

Computed compute(Checker& checker, const ast::Expr& expr);

struct Declaration {
  std::string name;
  const void* site;  // its place in the syntax tree
  std::optional<Type> type;
  bool is_parameter = false;
  bool is_steady = false;  // its value has no effects, and stays the same while the variable lives
};

// Both give the statement that sets the variable; with no value, it starts as zero.
Node declare_variable(Checker& checker, const Declaration& declaration,
                      std::optional<Computed> value);
Node declare_hoisted_variables(Checker& checker, const ast::Exprs& code,
                               const std::vector<ast::Function::Parameter>& parameters = {});

// A variable that has no name in any scope, and no value yet.
Local new_local(Checker& checker, const void* site, std::optional<Type> declared = std::nullopt);

// Throws Error if there is none in scope.
const Local& variable_named(Checker& checker, const std::string& name, Span span = {});
Node read_variable(Checker& checker, const std::string& name);
Node read_local(Checker& checker, const Local& local);
// `name` is what messages call the variable.
Node write_local(Checker& checker, const Local& local, Computed value, const std::string& name);

// Adds a value's type to a type variable's, and converts the value to the result. Throws Error if
// the type variable holds another sort of value; `what` is the subject of the message.
Node assign_with_inference(Checker& checker, TypeVarId var, Computed value,
                           const std::string& what);

}  // namespace corescope
