// The builtins: functions that cannot be written in stdlib/. Each is one row of a table in
// frontend/builtins, which the checker is handed. The same row feeds --help and the reference.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/check/checker.h"

namespace corescope {

struct FunctionRow;

// One call of a builtin. Its arguments are still as written, and the builtin checks each in the way
// that it needs.
struct Call {
  Checker& checker;
  const FunctionRow& row;
  const std::string& name;  // as written, which differs from the row's for a name like `arg2`
  const ast::Exprs& arguments;

  size_t size() const { return arguments.size(); }
  const ast::Expr& operator[](size_t index) const { return *arguments[index]; }
  Node value(size_t index) const { return checker.value(*arguments[index]); }
  Node integer(size_t index) const { return checker.integer(*arguments[index]); }
  Node text(size_t index) const { return checker.text(*arguments[index]); }
  uint64_t constant_integer(size_t index) const;
  std::string constant_text(size_t index) const;
  // The argument's name if it is a bare word, such as `perf` in `kstack(perf)`; otherwise "".
  std::string_view word(size_t index) const;
  // The name of the map that the argument is.
  std::string map(size_t index) const;
  void require_unsafe() const;

  const Settings& settings() const { return checker.environment.settings; }
  const Invocation& invocation() const { return checker.environment.invocation; }
  Kernel& kernel() const { return checker.environment.kernel; }
};

// How many arguments a function takes.
struct Arity {
  static constexpr size_t any = SIZE_MAX;
  size_t least = 0;
  size_t most = 0;

  bool accepts(size_t count) const { return count >= least && count <= most; }
};

struct FunctionRow {
  // A name that begins with `__` is private to stdlib/. One that ends in `#` stands for that name
  // followed by any number, so "arg#" serves `arg0`, `arg1` and so on.
  std::string_view name;
  Arity arity;
  std::string_view usage;  // what help shows after the name: "(address[, length]) -> string"
  Node (*check)(const Call& call);
  std::string_view summary;  // a row without one is left out of the help
  std::string_view example;

  std::string signature() const { return std::string(name) + std::string(usage); }
};

// A struct that is a string or an array in the language of the traced program. These name the
// functions of stdlib/ that read it, and are null for what it cannot do.
struct Container {
  const char* text = nullptr;     // (struct) -> string
  const char* element = nullptr;  // (struct, index) -> value
  const char* length = nullptr;   // (struct) -> integer
};

class FunctionTable {
 public:
  FunctionTable(std::vector<FunctionRow> rows, Container (*container)(const Type&));

  const FunctionRow* find(std::string_view name) const;
  const std::vector<FunctionRow>& rows() const { return rows_; }  // sorted by name
  Container container(const Type& type) const { return container_(type); }

 private:
  std::vector<FunctionRow> rows_;
  Container (*container_)(const Type&);
};

}  // namespace corescope
