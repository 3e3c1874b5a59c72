// Finds where instructions start. A uprobe overwrites one byte, so in the middle of an instruction
// it would change what the traced program does.
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>

#include <array>

#include "system/base/owned.h"
#include "system/base/system.h"

namespace corescope {

CORESCOPE_EXPORT void corescope_instruction_start(const std::string& code, size_t offset,
                                                  std::optional<size_t>& start) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeDisassembler();
  const Owned<void, LLVMDisasmDispose> decoder(
      LLVMCreateDisasm(LLVM_HOST_TRIPLE, nullptr, 0, nullptr, nullptr));
  std::vector<uint8_t> bytes(code.begin(), code.end());
  std::array<char, 256> text{};
  size_t instruction = 0;
  for (size_t next = 0; decoder;) {
    const size_t size = LLVMDisasmInstruction(decoder.get(), bytes.data() + next,
                                              bytes.size() - next, 0, text.data(), text.size());
    if (size == 0) return;
    next += size;
    // LLVM decodes x86's lock prefix as an instruction of its own.
    if (size == 1 && bytes[next - 1] == 0xf0) continue;
    if (next > offset) {
      start = instruction;
      return;
    }
    instruction = next;
  }
}

}  // namespace corescope
