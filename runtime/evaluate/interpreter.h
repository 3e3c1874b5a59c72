// The implementation of Evaluator. evaluator.cpp defines the operations, and builtins.cpp the
// builtins.
#pragma once

#include <random>
#include <span>
#include <unordered_map>

#include "runtime/builtins/user_builtins.h"
#include "runtime/evaluate/evaluator.h"
#include "runtime/output/alike_keys.h"

namespace corescope {

class Interpreter {
 public:
  Interpreter(const Program& program, Host& host, Printer& printer, Kernel& kernel);

  void run_handler(const Handler& handler, uint32_t hook);
  void run_output(uint32_t index, const char* inputs);
  uint32_t input_bytes(uint32_t index) const { return input_offsets_[index].back(); }
  void print_maps();

 private:
  using Operands = std::span<Value>;

  void start(const Node& body);
  Value evaluate(const Node& node);
  const Value* stored(const Node& node) const;
  bool goes_on(const Node& loop);
  bool sort(const op::Each& each, const Node& node, Value::List& elements);

  // These operations decide for themselves which operands to evaluate, as an `if` does.
  Value run(const op::Constant& constant, const Node&) { return constant.value; }
  Value run(const op::Variable& variable, const Node&) { return variables_[variable.index]; }
  Value run(const op::Input& input, const Node& node);
  Value run(const op::Element& element, const Node& node);
  Value run(const op::Sequence&, const Node& node);
  Value run(const op::If&, const Node& node);
  Value run(const op::Scope& scope, const Node& node);
  Value run(const op::Leave& leave, const Node&);
  Value run(const op::Loop&, const Node& node);
  Value run(const op::Each& each, const Node& node);
  // Every other operation has all its operands evaluated in order, and then passed to `compute`.
  template <typename Op>
  Value run(const Op& operation, const Node& node);

  Value compute(const op::Assign& assign, const Node&, Operands operands);
  Value compute(const op::Unary& unary, const Node& node, Operands operands);
  Value compute(const op::Binary& binary, const Node& node, Operands operands);
  Value compute(const op::Convert&, const Node& node, Operands operands);
  Value compute(const op::Tuple&, const Node&, Operands operands);
  Value compute(const op::Extract&, const Node& node, Operands operands);
  Value compute(const op::Lookup& lookup, const Node&, Operands operands);
  Value compute(const op::Context& context, const Node& node, Operands);
  Value compute(const op::HookIndex&, const Node&, Operands) { return uint64_t{hook_}; }
  Value compute(const op::Map& access, const Node& node, Operands operands);
  Value compute(const op::Call& call, const Node& node, Operands operands);
  Value compute(const op::Output& output, const Node&, Operands operands);
  Value compute(const op::Service& service, const Node& node, Operands operands);
  // This catches Load and ContextAddress. Only the kernel can do those, so lowering never leaves
  // them to the evaluator.
  template <typename Op>
  Value compute(const Op&, const Node& node, Operands);

  std::vector<MapEntry> entries_to_loop_over(uint32_t map);
  AlikeKeys* alike_keys(uint32_t map);

  // The value of `leaving_` that ends the whole handler, and not just one scope.
  static constexpr uint32_t whole_handler = UINT32_MAX;

  const Program& program_;
  Host& host_;
  Printer& printer_;
  UserBuiltins user_builtins_;

  std::vector<Value> variables_;
  std::vector<Value> stack_;         // the operands of the operations under way
  std::optional<uint32_t> leaving_;  // while it is set, every operation returns at once
  uint32_t hook_ = 0;
  uint32_t rounds_ = 0;
  std::unordered_map<uint32_t, AlikeKeys> alike_;  // by map, for this run of a handler

  // For each output, the offset of each of its inputs in the ring's record, followed by their total
  // size.
  std::vector<std::vector<uint32_t>> input_offsets_;
  const uint32_t* offsets_ = nullptr;
  const char* inputs_ = nullptr;

  std::optional<std::mt19937> random_;
};

}  // namespace corescope
