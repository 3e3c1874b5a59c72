// The few things that the code generator says to LLVM. Only this folder includes LLVM's headers.
//
// Nothing built here has undefined behaviour for LLVM to exploit, and where the verifier must see
// one exact instruction it is inline assembly, which LLVM leaves alone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program/kernel_maps.h"
#include "system/base/source.h"

namespace llvm {
class BasicBlock;
class Value;
}  // namespace llvm

namespace corescope {

class Ir;
using Block = llvm::BasicBlock*;

// A 64-bit integer, a pointer or the truth of a comparison. A plain number converts to one, but an
// operator needs at least one operand that came from an Ir.
struct Reg {
  Reg(uint64_t number = 0) : number(number) {}  // NOLINT(google-explicit-constructor)
  Reg(Ir& ir, llvm::Value* value) : ir(&ir), value(value) {}

  bool is_same(Reg other) const { return value == other.value && number == other.number; }

  Ir* ir = nullptr;
  llvm::Value* value = nullptr;
  uint64_t number = 0;
};

// All unsigned. A divisor must not be zero, and a shift count must be under 64.
Reg operator+(Reg left, Reg right);  // `left` may be a pointer
Reg operator-(Reg left, Reg right);
Reg operator*(Reg left, Reg right);
Reg operator/(Reg left, Reg right);
Reg operator%(Reg left, Reg right);
Reg operator&(Reg left, Reg right);
Reg operator|(Reg left, Reg right);
Reg operator^(Reg left, Reg right);
Reg operator<<(Reg left, Reg right);
Reg operator>>(Reg left, Reg right);
Reg operator==(Reg left, Reg right);
Reg operator!=(Reg left, Reg right);
Reg operator<(Reg left, Reg right);
Reg operator<=(Reg left, Reg right);
Reg operator!(Reg truth);
Reg signed_less(Reg left, Reg right);
Reg signed_shift(Reg left, Reg right);
Reg widen(Reg truth);  // 0 or 1
// Cuts to so many bytes, then extends.
Reg extend(Reg value, uint32_t bytes, bool is_signed);

struct Signature {
  // Else the size of the memory that a pointer leads to, which the verifier checks for a global.
  static constexpr uint32_t integer = 0;

  std::string name;
  std::vector<uint32_t> parameters;
  std::string section;  // of a program
  // The verifier checks a global function once, and any other at every call.
  bool is_global = false;
};

class Ir {
 public:
  using Action = std::function<void()>;
  using Source = std::function<Reg()>;

  Ir();
  Ir(const Ir&) = delete;
  Ir& operator=(const Ir&) = delete;
  ~Ir();

  // The object. A symbol may be used before it is defined.
  Reg symbol(const std::string& name);
  bool is_used(const std::string& symbol) const;
  void define_map(const std::string& name, const MapDefinition& definition);
  void define_data(const std::string& name, const std::string& section, std::string_view bytes);
  void define_zeros(const std::string& name, uint32_t size);
  // May be called in the middle of another function, which then goes on where it was.
  Reg define_function(const Signature& signature,
                      const std::function<Reg(const std::vector<Reg>&)>& body);
  // Declares a C function of another object file. It gives a long, and takes a pointer to each of
  // the named structs.
  Reg declare_function(const std::string& name, const std::vector<std::string>& structs);
  // What follows belongs to this line of the script.
  void at(Span span);
  Span place() const;

  // Values.
  Reg number(uint64_t value);
  bool is_constant(Reg value);
  Reg select(Reg truth, Reg yes, Reg no);
  Reg swap_bytes(Reg value);
  Reg call(Reg function, const std::vector<Reg>& arguments);
  Reg helper(uint32_t number, const std::vector<Reg>& arguments = {});
  Reg pointer_helper(uint32_t number, const std::vector<Reg>& arguments = {});
  // Calls the kernel's function that has this BTF id.
  Reg kernel_function(uint32_t id, Reg first, Reg second);
  // For a helper that takes nothing and gives the same result all through a firing.
  Reg pure_helper(uint32_t number);

  // Memory. A local is one word that starts as zero, and usually ends up in a register.
  Reg local(bool holds_pointer = false);
  Reg stack();  // of no size until `resize_stack`
  void resize_stack(Reg stack, uint32_t bytes);
  Reg load(Reg address, uint32_t bytes = 8);
  Reg load_afresh(Reg address);  // never merged with another load or a store
  Reg load_pointer(Reg address);
  void store(Reg address, Reg value, uint32_t bytes = 8);
  // All give the word as it was before.
  Reg atomic_add(Reg address, Reg value);
  Reg exchange(Reg address, Reg value);
  Reg compare_exchange(Reg address, Reg expected, Reg value);
  void barrier();

  // For the verifier.
  // The lesser of the two. LLVM would drop a check that it can prove needless, or apply it to a
  // copy.
  Reg clamp(Reg value, uint32_t most);
  // A pointer as a plain integer, on which any arithmetic is allowed.
  Reg launder(Reg pointer);
  // The same value, of which the verifier then knows nothing, so that paths which differ only in it
  // are checked once.
  Reg forget(Reg value);
  // A copy that the verifier does not link to its original. After `if ($call == 1 || $call == 2)`
  // it would otherwise check all that follows once for each value of $call.
  Reg unlinked(Reg value);
  // From a pointer that must reach the load unchanged: the context, or a kernel struct.
  Reg load_field(Reg pointer, int64_t offset, uint32_t bytes);

  // Control. Code may follow a jump, and is dropped.
  Block block();
  Block rare_block();        // a `branch` seldom goes there, so it is kept out of the way
  void resume(Block block);  // falls into it
  void jump(Block target);
  void branch(Reg truth, Block yes, Block no);
  void jump_if(Reg truth, Block target);
  void dispatch(Reg value, const std::vector<std::pair<uint64_t, Block>>& targets, Block otherwise);
  void finish(Reg result);
  void when(Reg truth, const Action& then);
  void rarely(Reg truth, const Action& then);
  void either(Reg truth, const Action& then, const Action& otherwise);
  Reg choose(Reg truth, const Source& then, const Source& otherwise);
  // The verifier follows every round, so `times` must be small.
  void repeat(uint32_t times, const std::function<void(Reg index)>& body);

  // A pointer that is computed as late as its uses allow, and not at all if it has none.
  Reg placeholder();
  bool fill_placeholder(Reg placeholder, const Source& compute);

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace corescope
