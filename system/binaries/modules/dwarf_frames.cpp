#include "system/binaries/modules/dwarf_frames.h"

#include <dwarf.h>
#include <fcntl.h>

#include <cstdlib>

#include "system/arch/processor.h"
#include "system/base/loadable_modules.h"
#include "system/base/owned.h"
#include "system/binaries/modules/dwarf_exports.h"

namespace corescope {

// The child process ends with its answer, so what is opened here is never closed.
CallFrames::CallFrames(const std::string& binary, Dwarf* dwarf) {
  elf_version(EV_CURRENT);
  const int file = open(binary.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  for_exceptions_ = dwarf_getcfi_elf(elf_begin(file, ELF_C_READ_MMAP, nullptr));
  for_debuggers_ = dwarf_getcfi(dwarf);
}

Dwarf_Frame* CallFrames::frame_at(uint64_t address) const {
  for (Dwarf_CFI* table : {for_exceptions_, for_debuggers_}) {
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(table, address, &frame) == 0) return frame;
  }
  return nullptr;
}

bool CallFrames::describes(uint64_t address) const {
  return Owned<Dwarf_Frame, free>(frame_at(address)) != nullptr;
}

std::optional<RegisterPlusOffset> CallFrames::frame_address(uint64_t address) const {
  const Owned<Dwarf_Frame, free> frame(frame_at(address));
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame.get(), &operations, &count) != 0 || count != 1 ||
      operations->atom != DW_OP_bregx) {
    return std::nullopt;
  }
  return RegisterPlusOffset{operations->number, static_cast<int64_t>(operations->number2)};
}

CORESCOPE_EXPORT void corescope_read_frame_states(const std::string& binary, IsFrameless& result) {
  result = [frames = CallFrames(binary, nullptr)](uint64_t address) -> std::optional<bool> {
    if (!frames.describes(address)) return std::nullopt;
    const std::optional<RegisterPlusOffset> rule = frames.frame_address(address);
    const Processor::Names registers = native_processor.dwarf_registers;
    return rule && rule->number < registers.size() && registers[rule->number] == "sp" &&
           rule->offset == native_processor.first_stack_argument;
  };
}

}  // namespace corescope
