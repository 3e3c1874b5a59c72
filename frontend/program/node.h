// The typed tree: a checked script, in the form that both back ends run. One is the code generator
// and the other is the user-space evaluator.
//
// The tree is much simpler than the script. Names are resolved, functions are inlined, and
// conversions are explicit, so an operand always has exactly the type that its operation needs. For
// a uint32 $n,
// `@total = $n + 1` is:
//
//   Map{set}( Tuple(), Binary{add}( Convert(Variable), Constant ) )
//
// Operands are evaluated in order, and a value that has been evaluated is not changed by a later
// assignment. The comments below give an operation's operands and result as "(operands) -> result".
#pragma once

#include <variant>

#include "frontend/program/builtin.h"
#include "frontend/syntax/operator.h"
#include "frontend/types/type.h"
#include "frontend/types/value.h"
#include "system/base/source.h"

namespace corescope {

// The operations on a map. The key is always the first operand. A map with no key uses the empty
// tuple.
enum class MapOp {
  get,     // (key) -> the value; zero_value if absent
  has,     // (key) -> boolean
  find,    // (key) -> (the results of get and has), in one step; only in a service
  set,     // (key, value)
  add,     // (key, integer) -> the value before, unless the node's type is `nothing`; atomic
  update,  // (key, 64-bit integer): feeds the aggregation
  erase,   // (key) -> whether it was there
  size,    // -> integer
  clear,
  entries,  // -> list of (key, value); in the kernel only as what an unsorted Each runs over
  zero,     // of the whole map; but a service takes a key, and zeroes that one
  print,    // (top, divisor), each 0 for none; user space only
};

namespace op {

struct Constant {
  Value value;
};
// Reads Program::variables[index], which has always been assigned before.
struct Variable {
  uint32_t index;
};
// (value): stores the value in Program::variables[index].
struct Assign {
  uint32_t index;
};
// Reads one input of the Handoff whose body this node is in.
struct Input {
  uint32_t index;
};

// Unary and Binary mean what `apply` in types/operators.h says.
struct Unary {
  UnaryOp op;
};
// The operator is never `&&`, `||` or `~`, which the checker has turned into other nodes. A
// division by zero is counted as a loss.
struct Binary {
  BinaryOp op;
};
// (value) -> the value in the node's type, as `convert` in types/operators.h says. In user space,
// this also turns deferred text into a string.
struct Convert {};
// (elements...) -> a tuple of them.
struct Tuple {};
// (tuple) -> one of its elements.
struct Element {
  uint32_t index;
};
// (container, byte offset) -> the C value at that offset of a string, buffer, array, struct, tuple
// or aggregation state. An offset that is not constant is a multiple of the value's size. One out
// of bounds gives zeros, and counts as a loss except in a string.
struct Extract {};
// (index) -> that string of the table. An index past the end gives the last string.
struct Lookup {
  std::shared_ptr<const std::vector<std::string>> table;
};

// (address) -> the C value at address + offset. The address is in the kernel if its top bit is set,
// and otherwise in the current process. A read that fails gives zeros, and is counted as a loss.
//
// `direct` means that a plain load instruction will do in place of a helper call. It is set only if
// the operand is a Context or curtask whose struct the verifier knows, and the result is a scalar
// field or a name of 16 bytes.
struct Load {
  int64_t offset = 0;
  bool direct = false;
};
// The C value at this offset of the probe's context, which is what the kernel passes to the
// program.
struct Context {
  uint32_t offset;
};
struct ContextAddress {};
// The index in Program::hooks of the hook that fired.
struct HookIndex {};

// (statements...) -> the value of the last one, unless the node's type is `nothing`.
struct Sequence {};
// (boolean, then, otherwise) -> the value of the branch that ran, unless the node's type is
// `nothing`.
struct If {};
// Scope and Leave express `break`, `continue` and `return`. A Scope runs its one operand, and a
// Leave jumps to the end of the enclosing Scope that has the same label. So a loop with a `break`
// in it is Scope{1}(Loop(... Leave{1} ...)).
struct Scope {
  uint32_t label;
};
struct Leave {
  uint32_t label;
};
// (statement): repeats the statement until a Leave ends it. In the kernel, all the loops of one
// firing share Settings::max_loop_iterations. Past that limit every loop ends at once, and a loss
// is counted.
struct Loop {};
// (list, statement), or in user space (list, statement, sort key, limit): runs the statement with
// the variable set to each element. The sort key reads the variable; a negative limit is none.
struct Each {
  uint32_t variable;
  bool descending = false;
};

// A `set` or an `add` may have a third operand, a constant. It then changes only the field at that
// offset in the value, as `@request[$id].bytes += 1` does.
struct Map {
  MapOp op;
  uint32_t map;
  bool deferred = false;  // the script has it in a kernel probe, but user space performs it
};
struct Call {
  Builtin builtin;
};
// (inputs...): sends the inputs to user space, which then runs Program::outputs[index].
struct Output {
  uint32_t index;
};
// (inputs...) -> the result of Program::services[index], which user space has the kernel run.
struct Service {
  uint32_t index;
};

}  // namespace op

using Operation =
    std::variant<op::Constant, op::Variable, op::Assign, op::Input, op::Unary, op::Binary,
                 op::Convert, op::Tuple, op::Element, op::Extract, op::Lookup, op::Load,
                 op::Context, op::ContextAddress, op::HookIndex, op::Sequence, op::If, op::Scope,
                 op::Leave, op::Loop, op::Each, op::Map, op::Call, op::Output, op::Service>;

struct Node {
  Operation operation;
  Type type;
  std::vector<Node> operands;
  Span span;          // in the user's script, also for code inlined from stdlib/
  uint32_t site = 0;  // into Program::sites: where its losses are counted

  template <typename Op>
  const Op* as() const {
    return std::get_if<Op>(&operation);
  }
  // Returns the value if this node is a Constant, and null otherwise.
  const Value* constant() const;
  bool calls(Builtin builtin) const;
};

}  // namespace corescope
