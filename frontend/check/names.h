// What bare names mean: constants, options, enums, C macros, and the names of types. The values of
// constants and enums are worked out on first use, and remembered for the round.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "frontend/program/node.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

class Checker;

struct UnknownName : Error {
  using Error::Error;
};

class Names {
 public:
  explicit Names(Checker& checker) : checker_(checker) {}

  // names.cpp

  // `expr` is where the name stands, which decides what it can see.
  Node value_of(const std::string& name, const ast::Expr& expr, bool is_used);
  // `what` is "name" or "function". The error suggests the nearest name that `from` can see.
  UnknownName unknown(const std::string& name, Span from, const char* what) const;

  // `$1` or `$#`. An argument that looks like a number is one.
  Node positional(const ast::Expr& expr);
  // The text of the argument, if the expression is one of `$1`, `$2` and so on.
  std::optional<std::string> positional_text(const ast::Expr& expr);

  // type_names.cpp

  // `inferred_bytes` gives the length of an array that is written `[]`.
  Type type_of(const ast::TypeName& name, uint32_t inferred_bytes = 0);
  // For the argument of `sizeof` and its like.
  Type type_of(const ast::Expr& type_or_value);
  std::optional<Type> find_type(const std::string& name, Span from);

 private:
  std::optional<Node> declared_value(const std::string& name, const ast::Expr& expr, bool is_used);
  Node constant_value(const ast::Expr& expr, const char* what);
  Node option_value(const ast::Option& option);
  Type enum_type(const ast::Enum& enumeration);

  Checker& checker_;
  std::unordered_map<const ast::Expr*, std::optional<Node>> constants_;  // empty while worked out
  std::unordered_map<const ast::Enum*, Type> enums_;
};

// What a table of Definitions::Names has under a name, or null.
template <typename Table>
typename Table::mapped_type look_up(const Table& table, const std::string& name) {
  const auto found = table.find(name);
  return found != table.end() ? found->second : nullptr;
}

}  // namespace corescope
