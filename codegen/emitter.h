// The Emitter walks the typed tree of one BPF program, and generates the code for each node. There
// is one `emit` function for each kind of node, and the comments below say which file has which.
//
// Evaluating a node gives a Reg. If the node's type fits in a register (see `is_word`), the Reg is
// the value itself. Otherwise it is the address of the value, which stays valid until the innermost
// Frame::Mark ends. So `pid + 1` gives a number, and `comm` gives the address of its bytes.
#pragma once

#include <optional>
#include <set>

#include "codegen/bytes.h"
#include "codegen/outputs.h"

namespace corescope {

// What the Emitter must know about the program, beyond the tree of its statements.
struct ProgramFacts {
  HookKind kind;
  bool has_typed_context = false;  // the verifier knows the context's type from BTF
  bool is_large = false;           // prefer short code to fast code
  bool is_frequent = false;        // it fires so often that even a call shows
  bool is_branchy = false;         // it has too many paths to verify one by one
  bool never_passes_null = false;  // in the pointers of its context
  const Type* inputs = nullptr;    // the inputs, if the program is a service
  Ir::Source hook_index;
};

class Emitter {
 public:
  Emitter(Frame& frame, Outputs& outputs, const ProgramFacts& facts);

  // Generates the code of a handler or a service. For a service, returns its result.
  Reg run_body(const Node& body);

 private:
  // The address at which the caller wants a value that is not a word, which saves copying it there
  // afterwards. It is only a hint. The caller makes sure that the node reads nothing at that
  // address.
  using Into = std::optional<Reg>;

  struct Variable {
    std::optional<uint32_t> scratch_offset;
    Reg address;  // if it is not in the scratch area
  };
  struct Label {
    Block end;
    size_t depth;  // how many loop callbacks deep the label is
  };

  // values.cpp
  Reg evaluate(const Node& node, const Into& into = {});
  void store(const Node& node, Reg address);
  void store_all(const std::vector<Node>& nodes, Reg address);
  // Evaluates the operands in order. If a later operand could overwrite the memory of an earlier
  // one, as an assignment to the same variable would, the earlier one is copied first.
  std::vector<Reg> evaluate_operands(const Node& node);
  Reg destination(const Node& node, const Into& into);
  Reg comparison(const Node& node, BinaryOp op);
  Reg divide(const Node& node, Reg left, Reg right, bool remainder);
  Reg blur(Reg value);
  Reg emit(const op::Constant& constant, const Node& node, const Into& into);
  Reg emit(const op::Input& input, const Node& node, const Into& into);
  Reg emit(const op::Unary& unary, const Node& node, const Into& into);
  Reg emit(const op::Binary& binary, const Node& node, const Into& into);
  Reg emit(const op::Convert& convert, const Node& node, const Into& into);
  Reg emit(const op::Tuple& tuple, const Node& node, const Into& into);
  Reg emit(const op::Element& element, const Node& node, const Into& into);
  Reg emit(const op::Lookup& lookup, const Node& node, const Into& into);
  Reg emit(const op::Map& map, const Node& node, const Into& into);
  Reg emit(const op::Output& output, const Node& node, const Into& into);
  Reg emit(const op::Service& service, const Node& node, const Into& into);

  // reads.cpp
  Reg known_pointer(const Node& node);
  void unless_null(const Node& node, Reg pointer, const Ir::Action& use);
  Reg load_direct(const Node& node, bool needs_trust);
  // Returns the node's value, given a function that writes its raw C bytes to an address.
  Reg read_c_value(const Node& node, const Into& into, const std::function<void(Reg)>& fill);
  Reg context_bits(uint32_t offset, uint32_t size);
  Reg emit(const op::Extract& extract, const Node& node, const Into& into);
  Reg emit(const op::Load& load, const Node& node, const Into& into);
  Reg emit(const op::Context& context, const Node& node, const Into& into);
  Reg emit(const op::ContextAddress& address, const Node& node, const Into& into);
  Reg emit(const op::HookIndex& index, const Node& node, const Into& into);

  // statements.cpp
  void run(const Node& node);
  void test(const Node& condition, Block yes, Block no);
  void place_variables(const Node& body);
  Reg variable_address(uint32_t index);
  void leave(uint32_t label);
  void run_callbacks(const Ir::Action& call);
  Reg emit(const op::Variable& variable, const Node& node, const Into& into);
  Reg emit(const op::Assign& assign, const Node& node, const Into& into);
  Reg emit(const op::Sequence& sequence, const Node& node, const Into& into);
  Reg emit(const op::If& branch, const Node& node, const Into& into);
  Reg emit(const op::Scope& scope, const Node& node, const Into& into);
  Reg emit(const op::Leave& leave, const Node& node, const Into& into);
  Reg emit(const op::Loop& loop, const Node& node, const Into& into);
  Reg emit(const op::Each& each, const Node& node, const Into& into);

  // builtins.cpp
  Reg call_helper(const Node& node, bool takes_pointer);
  void concat(const Node& node, const std::vector<Reg>& operands, Reg to);
  Reg word_builtin(Builtin builtin, const Node& node);
  void memory_builtin(Builtin builtin, const Node& node, Reg to);
  Reg emit(const op::Call& call, const Node& node, const Into& into);

  Frame& frame_;
  Unit& unit_;
  Ir& ir_;
  Outputs& outputs_;
  const ProgramFacts& facts_;
  bool wants_short_code_;  // in a large program, and in a branch that is seldom taken
  std::map<uint32_t, Variable> variables_;
  std::map<uint32_t, Label> labels_;
  std::set<uint32_t> escaping_;  // labels outside the current callback that it jumps to
};

}  // namespace corescope
