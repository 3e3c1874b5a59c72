// Where the functions of a binary start and end, whether or not they have symbols. Compilers write
// one entry of .eh_frame for each function so that exceptions can pass through it, and `strip`
// leaves that section alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "system/binaries/elf_file.h"

namespace corescope {

class FunctionBounds {
 public:
  // A part that the compiler moved out of a function, such as `f.cold`, has an entry of its own.
  struct Function {
    uint64_t address = 0;  // as linked
    uint32_t size = 0;
    bool is_signal_trampoline = false;  // the code that a signal handler returns to
    uint64_t exception_table = 0;       // see read_landing_pads
    uint64_t next_described = 0;        // the address of the function that follows it in .eh_frame
  };

  // From a damaged section, both take the entries that stand before the damage.
  explicit FunctionBounds(const ElfFile& file);
  FunctionBounds(std::string_view eh_frame, uint64_t section_address);
  FunctionBounds() = default;

  // The function that holds the address, or null.
  const Function* find(uint64_t address) const;
  const std::vector<Function>& all() const { return functions_; }  // sorted by address

 private:
  std::vector<Function> functions_;
};

}  // namespace corescope
