// The typed tree that both back ends run. Names are resolved, functions inlined and conversions
// explicit, so an operand always has exactly the type that its operation needs. Operands are
// evaluated in order, and a value once evaluated does not change with later assignments.
#pragma once

#include <variant>

#include "frontend/program/builtin.h"
#include "frontend/syntax/operator.h"
#include "frontend/types/type.h"
#include "frontend/types/value.h"
#include "system/base/source.h"

namespace corescope {

// A key is always the first operand; that of a keyless map is the empty tuple.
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
  zero,     // user space only; but a service takes a key, and zeroes that one
  print,    // (top, divisor), each 0 for none; user space only
};

namespace op {

struct Constant {
  Value value;
};
struct Variable {
  uint32_t index;
};  // into Program::variables; assigned before it is read
struct Assign {
  uint32_t index;
};  // (value)
struct Input {
  uint32_t index;
};  // of the Handoff that this is the body of

struct Unary {
  UnaryOp op;
};  // as `apply` defines them; division by zero is counted
struct Binary {
  BinaryOp op;
};  // never `&&`, `||` or `~`
struct Convert {};  // as `convert` defines it; in user space also a Rendering to its text
struct Tuple {};    // (elements...)
struct Element {
  uint32_t index;
};  // (tuple)
// (string, buffer, array, record or summary; byte offset) -> the C value there. Out of bounds it
// gives zeros, and that is counted except in a string.
struct Extract {};
// (index) -> a string of the table; past its end, the last one.
struct Lookup {
  std::shared_ptr<const std::vector<std::string>> table;
};

// (address) -> the C value at address + offset, in the kernel's memory if the address's top bit is
// set and else in the current process's. A failure gives zeros and is counted. `direct` promises
// that the operand is a Context or curtask whose struct the verifier knows, and that the result is
// a scalar field of it, so no helper is needed.
struct Load {
  int64_t offset = 0;
  bool direct = false;
};
struct Context {
  uint32_t offset;
};  // the C value at this offset of the probe's context
struct ContextAddress {};
struct HookIndex {};  // into Program::hooks: the one that fired

struct Sequence {};  // (statements...) -> the last one's value, unless the type is `nothing`
struct If {};        // (boolean, then, otherwise) -> the branch's value, unless `nothing`
struct Scope {
  uint32_t label;
};  // (statement)
struct Leave {
  uint32_t label;
};  // to the end of the Scope around it that has this label
// (statement), again and again until a Leave. In the kernel the loops of one firing share
// Settings::max_loop_iterations; past that each loop ends at once, and the firing is counted.
struct Loop {};
// (list, statement), or in user space (list, statement, sort key, limit): runs the statement with
// the variable set to each element. The sort key reads the variable; a negative limit is none.
struct Each {
  uint32_t variable;
  bool descending = false;
};

struct Map {
  MapOp op;
  uint32_t map;
  bool deferred = false;  // written in a kernel probe, but left to user space
};
struct Call {
  Builtin builtin;
};
struct Output {
  uint32_t index;
};  // (inputs...): has user space run Program::outputs[index]
struct Service {
  uint32_t index;
};  // (inputs...) -> has the kernel run Program::services[index]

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
  // None unless this is a Constant.
  const Value* constant() const;
  bool calls(Builtin builtin) const;
};

}  // namespace corescope
