// The script as written. Nothing here knows about types, and nothing changes it after parsing.
// A statement is an expression whose value is not used.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "frontend/syntax/operator.h"
#include "system/base/source.h"

namespace corescope::ast {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

struct TypeName {
  struct Suffix {
    bool is_pointer = true;  // else an array
    ExprPtr count;           // none for `[]`
  };
  Span span;
  std::string name;  // "uint8", "pid_t", "unsigned long", "struct path"; without qualifiers
  ExprPtr of;        // typeof(of), in place of a name
  std::vector<Suffix> suffixes;  // in written order
};

struct Integer {
  uint64_t value;
};
struct Float {
  double value;
};
struct Boolean {
  bool value;
};
struct String {
  std::string value;
};
// Also a call with no arguments: `pid`, `_`.
struct Name {
  std::string name;
};
// With its `$`.
struct Variable {
  std::string name;
};
// $1; 0 stands for $#.
struct Positional {
  uint32_t index;
};
// With its `@`; @m[k] is an Index of a Map.
struct Map {
  std::string name;
};
struct Index {
  ExprPtr object;
  Exprs keys;
};
// `.` and `->`; also `.0`.
struct Member {
  ExprPtr object;
  std::string field;
  Span field_span;
};
struct Call {
  std::string name;
  Exprs arguments;
};
struct Unary {
  UnaryOp op;
  ExprPtr operand;
};
struct Binary {
  BinaryOp op;
  ExprPtr left;
  ExprPtr right;
};
struct Assign {
  std::optional<BinaryOp> op;
  ExprPtr target;
  ExprPtr value;
};
struct Increment {
  BinaryOp op;
  bool is_prefix;
  ExprPtr target;
};
struct Cast {
  TypeName type;
  ExprPtr operand;
};
// A type as the argument of sizeof, offsetof, typeof or typeinfo, which are Calls. A bare name
// there is a Name, and offsetof's path is a Name with Members around it.
struct TypeArgument {
  TypeName type;
};
// A record has names.
struct Tuple {
  Exprs elements;
  std::vector<std::string> names;
};
// value: a last expression with no `;`.
struct Block {
  Exprs statements;
  ExprPtr value;
};
// Also `?:`.
struct If {
  ExprPtr condition;
  ExprPtr then;
  ExprPtr otherwise;
};
struct Let {
  std::string name;
  std::optional<TypeName> type;
  ExprPtr value;
};
// `continue` runs the step.
struct While {
  ExprPtr condition;
  ExprPtr body;
  ExprPtr step;
};
struct Unroll {
  ExprPtr count;
  ExprPtr body;
};
struct For {
  std::string variable;
  ExprPtr over;  // a map, a list, or the start of a range
  ExprPtr range_end;
  ExprPtr sort_key;
  bool descending = false;
  ExprPtr limit;
  ExprPtr body;
  std::string value_variable;  // of `for ($key, $value : @m)`, where `variable` is the key
};
enum class JumpKind { leave_loop, next_iteration, leave_function, leave_probe };
struct Jump {
  JumpKind kind;
  ExprPtr value;
};

// `comptime x` is a Call of "comptime".
struct Expr {
  Span span;
  std::variant<Integer, Float, Boolean, String, Name, Variable, Positional, Map, Index, Member,
               Call, Unary, Binary, Assign, Increment, Cast, TypeArgument, Tuple, Block, If, Let,
               While, Unroll, For, Jump>
      node;
  uint32_t depth = 1;  // of the tree below it
};

// The expressions directly inside `expr`, in written order.
Exprs children(const Expr& expr);

// Throws Error for a tree deeper than the limit, so that no later stage can overflow its stack.
ExprPtr make(Span span, decltype(Expr::node) node);

struct ProbeName {
  Span span;
  std::string text;         // as written, with its quotes, wildcards, `$1` and `${name}`
  bool optional = false;    // matching nothing is no error
  bool sufficient = false;  // if it matches, the names after it are not tried
};

struct Probe {
  std::vector<ProbeName> names;
  ExprPtr predicate;
  ExprPtr body;
};

// `fn` and `macro`. A parameter's sigil gives its kind: `@m` is a map, a bare `x` an expression
// that is evaluated wherever it is used, and `$x` a value in a `fn` but the caller's variable in a
// macro.
struct Function {
  struct Parameter {
    std::string name;
    std::optional<TypeName> type;
  };
  Span span;
  std::string name;
  std::string doc;  // its `///` lines
  bool is_macro = false;
  std::vector<Parameter> parameters;
  std::optional<TypeName> result;
  ExprPtr body;
};

// `const`, a `#define` of an expression, and a `config` entry.
struct Constant {
  Span span;
  std::string name;
  ExprPtr value;
  bool is_define = false;  // expanded where it is used, so it need not be constant
};

struct Enum {
  Span span;
  std::string name;
  std::vector<Constant> values;  // a missing value is one more than the last
};

// `global @m = 0;` and `let @m = lruhash(100);`
struct MapDeclaration {
  Span span;
  std::string name;
  bool is_global = false;
  ExprPtr value;
};

// `option` and `argument`
struct Option {
  Span span;
  std::string name;
  std::string doc;
  bool is_argument = false;
  char letter = 0;
  ExprPtr default_value;  // an argument with none is a required string
};

struct Import {
  Span span;
  std::string path;
};

// A stretch of C that is still live: directives and struct, union and typedef declarations.
struct CText {
  Span span;
  std::string text;
};

}  // namespace corescope::ast

namespace corescope {

struct Ast {
  const Source* source = nullptr;
  std::string doc;  // the opening comment, without its markers
  std::vector<ast::Import> imports;
  std::vector<ast::Constant> config;
  std::vector<ast::Constant> constants;
  std::vector<ast::Enum> enums;
  std::vector<ast::MapDeclaration> maps;
  std::vector<ast::Option> options;
  std::vector<ast::Function> functions;
  std::vector<ast::Probe> probes;
  std::vector<ast::CText> c_text;  // empty unless the script needs Clang
};

}  // namespace corescope
