// A Unit is the BPF object file that is being built. It holds what all the programs in the file
// share: the IR builder, constant data, helper functions, and the memory that user space maps too.
#pragma once

#include <linux/bpf.h>

#include <map>
#include <unordered_map>

#include "codegen/ir/ir.h"
#include "frontend/program/abi.h"
#include "frontend/program/compiler.h"

namespace corescope {

class Unit {
 public:
  // A frugal unit keeps nearly everything off the stack, for a script that overflowed it.
  Unit(const Program& program, const ObjectPart& part, bool frugal);

  Reg shared(size_t offset) { return ir.symbol("shared") + offset; }
  Reg constant(const std::string& bytes);
  Reg zeros(uint32_t size);
  // Returns the function with the signature's name. The first call defines it, by running `body`.
  Reg function(const Signature& signature, const std::function<Reg(const std::vector<Reg>&)>& body);
  size_t function_count() const { return functions_.size(); }

  // Emits code that counts one loss, for the source line that `site` stands for.
  void lose(Reg site, Loss cause);
  Reg elapsed();
  // For both of these, `size` must be a multiple of 8.
  void copy(Reg to, Reg from, uint32_t size);
  void zero(Reg to, uint32_t size);

  // Defines the maps and the data sections. Call this after all programs have been generated.
  void finish();

  const Program& program;
  const ObjectPart& part;
  const bool frugal;
  Ir ir;
  uint32_t scratch_bytes = 0;  // the most that any program needs

 private:
  std::string constants_;
  std::unordered_map<std::string, uint32_t> constant_offsets_;
  std::map<std::string, Reg> functions_;
};

constexpr uint32_t whole_words(uint32_t bytes) { return (bytes + 7) & ~7U; }

// Whether values of this type fit in a register. All other values are handled by their address.
inline bool is_word(const Type& type) { return type.is_scalar() || type.is(Kind::floating); }

// Whether `test` holds for the node or for any below it.
bool any_node(const Node& node, const std::function<bool(const Node&)>& test);

}  // namespace corescope
