// The call frame information (CFI) of a binary, which says for each instruction how to compute the
// canonical frame address (CFA): the value that the stack pointer had just before the call.
#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string>

namespace corescope {

struct RegisterPlusOffset {
  uint64_t number = 0;  // as DWARF numbers the registers
  int64_t offset = 0;
};

class CallFrames {
 public:
  // `dwarf` may be null. Its .debug_frame is used where the binary's .eh_frame says nothing.
  CallFrames(const std::string& binary, Dwarf* dwarf);

  bool describes(uint64_t address) const;
  // Nothing if the address is not described, or only by a longer expression.
  std::optional<RegisterPlusOffset> frame_address(uint64_t address) const;

 private:
  Dwarf_Frame* frame_at(uint64_t address) const;

  Dwarf_CFI* for_exceptions_ = nullptr;
  Dwarf_CFI* for_debuggers_ = nullptr;
};

}  // namespace corescope
