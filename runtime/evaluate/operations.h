// What the operations of the typed tree do, for the steps of a Routine. builtins.cpp defines the
// builtins, and operations.cpp the rest.
#pragma once

#include <random>

#include "runtime/builtins/map_reports.h"
#include "runtime/builtins/operands.h"
#include "runtime/builtins/user_builtins.h"
#include "runtime/evaluate/host.h"

namespace corescope {

class Operations {
 public:
  Operations(const Program& program, Host& host, Printer& printer, Kernel& kernel);

  // Called before each run of a routine. Only an output has inputs, which lie at those offsets.
  void start(uint32_t hook_index, const char* inputs, const uint32_t* offsets);
  // Asked before each round of a loop. False ends the whole handler.
  bool goes_on(const Node& loop);

  Value compute(const op::Input& input, const Node& node, const Operands&);
  Value compute(const op::Unary& unary, const Node& node, const Operands& operands);
  Value compute(const op::Binary& binary, const Node& node, const Operands& operands);
  Value compute(const op::Convert&, const Node& node, const Operands& operands);
  Value compute(const op::Extract&, const Node& node, const Operands& operands);
  Value compute(const op::Lookup& lookup, const Node&, const Operands& operands);
  Value compute(const op::Context& context, const Node& node, const Operands&);
  Value compute(const op::Map& access, const Node& node, const Operands& operands);
  Value compute(const op::Call& call, const Node& node, const Operands& operands);
  Value compute(const op::Service& service, const Node& node, const Operands& operands);
  // This catches Load, ContextAddress and Output, which lowering leaves only to the kernel.
  static Value compute(const auto& /*operation*/, const Node& node, const Operands&) {
    throw Error(node.span, "internal error: only the kernel can run this");
  }

  const Program& program;
  Host& host;
  MapReports reports;
  Value hook, cpu;  // the registers of op::HookIndex and of `cpu`, which `start` sets

 private:
  Printer& printer_;
  UserBuiltins user_builtins_;
  Value arguments_ = Value::List();  // kept for its memory
  uint32_t rounds_ = 0;
  const uint32_t* offsets_ = nullptr;
  const char* inputs_ = nullptr;
  std::optional<std::mt19937> random_;
};

}  // namespace corescope
