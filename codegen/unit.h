// One object in the making: what all its programs share.
#pragma once

#include <linux/bpf.h>

#include <map>
#include <unordered_map>

#include "codegen/ir/ir.h"
#include "frontend/program/abi.h"
#include "frontend/program/program.h"

namespace corescope {

class Unit {
 public:
  // A frugal unit keeps nearly everything off the stack, for a script that overflowed it.
  Unit(const Program& program, bool frugal);

  Reg shared(size_t offset) { return ir.symbol("shared") + offset; }
  Reg constant(const std::string& bytes);
  Reg zeros(uint32_t size);
  // Defines it on the first call with that name.
  Reg function(const Signature& signature, const std::function<Reg(const std::vector<Reg>&)>& body);
  size_t function_count() const { return functions_.size(); }

  void lose(Reg site, Loss cause);
  Reg elapsed();
  // Both take whole words.
  void copy(Reg to, Reg from, uint32_t size);
  void zero(Reg to, uint32_t size);

  // Defines the data, once the programs are done.
  void finish();

  const Program& program;
  const bool frugal;
  Ir ir;
  uint32_t scratch_bytes = 0;  // the most that any program needs

 private:
  std::string constants_;
  std::unordered_map<std::string, uint32_t> constant_offsets_;
  std::map<std::string, Reg> functions_;
};

constexpr uint32_t whole_words(uint32_t bytes) { return (bytes + 7) & ~7U; }

// Held in a register. Every other value is handled by its address.
inline bool is_word(const Type& type) { return type.is_scalar() || type.is(Kind::floating); }

// Whether `test` holds for the node or for any below it.
bool any_node(const Node& node, const std::function<bool(const Node&)>& test);

}  // namespace corescope
