// Turns what DWARF says about the place of a variable into an operand that a probe can read.
#pragma once

#include <string>

#include "system/binaries/modules/dwarf_frames.h"
#include "system/binaries/modules/dwarf_types.h"

namespace corescope {

// One of the two is empty. DwarfFunction::Variable describes them.
struct Location {
  std::string operand;
  std::string problem;
};

inline const Location in_float_register = {
    .problem = "is in a floating-point register, which probes cannot read"};

// The place of `variable` when the instruction at `address` in `function` is about to run.
Location stated_location(const Die& variable, const Die& function, uint64_t address, bool is_entry,
                         const CallFrames& frames);

// Whether the parameter is described as lying behind a pointer that its caller has passed.
bool is_passed_by_address(const Die& parameter);

// The fixed address of a global or static variable.
std::optional<uint64_t> static_address(const Die& variable);

}  // namespace corescope
