#include "system/binaries/function_bounds.h"

#include <algorithm>

#include "system/base/diagnostics.h"
#include "system/binaries/eh_frame.h"

namespace corescope {

FunctionBounds::FunctionBounds(const ElfFile& file) {
  try {
    const EhFrame section = read_eh_frame(file);
    *this = FunctionBounds(section.bytes, section.address);
  } catch (const Error&) {
    return;  // with no functions
  }
}

FunctionBounds::FunctionBounds(std::string_view eh_frame, uint64_t section_address) {
  try {
    visit_frame_descriptions(eh_frame, section_address, [&](const FrameDescription& function) {
      if (!functions_.empty()) functions_.back().next_described = function.address;
      functions_.push_back({function.address, static_cast<uint32_t>(function.size),
                            function.common.is_signal_trampoline, function.exception_table});
    });
  } catch (const Error&) {
    // The functions before the damage are kept.
  }
  std::ranges::sort(functions_, {}, &Function::address);
}

const FunctionBounds::Function* FunctionBounds::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
  if (after == functions_.begin()) return nullptr;
  const Function& function = after[-1];
  return address - function.address < function.size ? &function : nullptr;
}

}  // namespace corescope
