// Finds the instructions by which a function ends: its returns, and its tail calls, which are jumps
// to another function that then returns in its place.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "system/binaries/machine_code.h"

namespace corescope {

// Whether the stack at an instruction is as it was when the function was entered, so that the
// return address is on top. Nothing if the file's call frame information does not say.
using IsFrameless = std::function<std::optional<bool>(uint64_t address)>;

// It loads libdw, so it is for a forked child.
IsFrameless read_frame_states(const std::string& path);

// A jump through a pointer that is computed at run time has neither a `target` nor a `slot`.
struct TailCall {
  uint64_t address = 0;  // of the jump
  uint64_t target = 0;   // the code that it goes to
  uint64_t slot = 0;     // or the fixed address of the pointer that it goes through
};

struct FunctionExits {
  std::vector<uint64_t> returns;
  std::vector<TailCall> tail_calls;  // only those with a `target` can be conditional
  // A return leaves something else on the stack than the call did, as a retpoline's does.
  bool has_irregular_return = false;
  // Why the lists may be incomplete, as the end of a sentence about the function. Usually empty.
  std::string obstacle;
};

FunctionExits find_exits(const MachineCode& code, const IsFrameless& is_frameless, uint64_t entry);

}  // namespace corescope
