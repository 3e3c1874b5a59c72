// The syntax tree: the script as it was written. Nothing here knows about types or about what a
// name means. There is no node for a statement, which is simply an expression whose value is not
// used.
//
//   @bytes[comm] += 1;   is   Assign{add}( Index( Map{"@bytes"}, Name{"comm"} ), Integer{1} )
#pragma once

#include <cstdint>
#include <functional>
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

// A type as it is written in a cast or a declaration, such as `struct path *` or `uint8[4]`.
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
// A bare word. It may turn out to be a constant, or a call with no arguments such as `pid`.
struct Name {
  std::string name;
};
// The name includes its `$`.
struct Variable {
  std::string name;
};
// An argument of the script, such as `$1`. The index 0 stands for `$#`.
struct Positional {
  uint32_t index;
};
// The name includes its `@`. `@m[k]` is an Index whose object is a Map.
struct Map {
  std::string name;
};
struct Index {
  ExprPtr object;
  Exprs keys;
};
// `a.b` or `a->b`, which mean the same. In `$tuple.0` the field is "0".
struct Member {
  ExprPtr object;
  std::string field;
  Span field_span;
};
// `fire shop:sale(x)` is a Call too, whose name is the event's.
struct Call {
  std::string name;
  Exprs arguments;

  bool is_fire() const { return name.find(':') != std::string::npos; }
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
// `a = b`, or with an operator `a += b`.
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
// A type that is the argument of a call, as in `sizeof(struct path)`. A single word, as in
// `sizeof(pid_t)`, could be a value too, so it stays a Name and the checker decides.
struct TypeArgument {
  TypeName type;
};
// `(1, 2)`, or with names the record `(a = 1, b = 2)`.
struct Tuple {
  Exprs elements;
  std::vector<std::string> names;
};
// A block has a `value` if it ends in an expression with no `;` after it.
struct Block {
  Exprs statements;
  ExprPtr value;
};
// An `if`, or the expression `a ? b : c`.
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
// The `step` is the third part of a C-style `for`. It runs after the body, even after a `continue`.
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

// The keyword in `comptime x` has no node of its own: it is a Call of "comptime".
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

// `event shop:sale(amount, who);`
struct Event {
  Span span;
  std::string name;
  std::string doc;
  std::vector<Function::Parameter> parameters;
};

// A `const`, a `#define` of an expression, or an entry of the `config` block.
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

// An `option` or an `argument` of the script's command line.
struct Option {
  Span span;
  std::string name;
  std::string doc;
  bool is_argument = false;
  char letter = 0;
  ExprPtr default_value;  // an argument with none is a required string
  Exprs rules;            // the calls after the default, such as `at_least(1)`
};

struct Import {
  Span span;
  std::string path;
};

// A piece of C that Clang must read: a `#` line, or the declaration of a struct, union or typedef.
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
  std::vector<ast::Event> events;
  std::vector<ast::Probe> probes;
  std::vector<ast::CText> c_text;  // empty unless the script needs Clang
};

// Calls `visit` on every expression of the script.
void for_each_expr(const Ast& ast, const std::function<void(const ast::Expr&)>& visit);

}  // namespace corescope
