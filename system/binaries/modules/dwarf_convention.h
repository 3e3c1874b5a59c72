// Works out where a function of C or C++ has its parameters at its first instruction, from their
// types and the calling convention. DWARF does not say so for unoptimised code: it describes where
// they are once the prologue has run, which is after a uprobe fires.
#pragma once

#include <array>
#include <optional>

#include "system/binaries/modules/dwarf_locations.h"

namespace corescope {

class CallingConvention {
 public:
  CallingConvention(DwarfTypes& types, const Die& function);

  // Takes the parameters in their order. From the first whose type is not understood, it gives
  // nothing, since that one may have taken any number of registers.
  std::optional<Location> next(const Die& parameter);
  void give_up() { is_certain_ = false; }

 private:
  // How a value is passed: each of its words in a register, unless it is large.
  struct Shape {
    enum class Word : uint8_t { padding, integer, floating };

    uint64_t size = 0;
    uint64_t alignment = 8;  // on the stack
    std::array<Word, 2> words{};
    bool is_known = true;
    bool is_in_memory = false;     // whatever its size
    bool is_by_reference = false;  // a C++ object that must stay where it was made
  };

  Shape shape_of(const Die& type);
  void classify(const Die& declared, uint64_t offset, Shape& shape);
  void classify_scalar(const Die& type, uint64_t offset, Shape& shape) const;
  Location place(const Shape& shape);

  DwarfTypes& types_;
  size_t integers_ = 0, floats_ = 0, stack_ = 0;  // the registers and bytes that are taken so far
  bool is_certain_;
  int budget_ = 0;  // of steps for one type, which in a corrupt file can hold itself
};

}  // namespace corescope
