// Finds the instructions by which a function ends: its returns, and its tail calls, which are jumps
// to another function that then returns in its place.
#pragma once

#include <string>
#include <vector>

#include "system/binaries/function_flow.h"
#include "system/binaries/machine_code.h"

namespace corescope {

// It loads libdw, so it is for a forked child.
IsFrameless read_frame_states(const std::string& path);

// A jump through a pointer that is computed at run time has neither a `target` nor a `slot`.
struct TailCall {
  uint64_t address = 0;         // of the jump
  uint64_t target = 0;          // the code that it goes to
  uint64_t slot = 0;            // or the fixed address of the pointer that it goes through
  bool is_conditional = false;  // only one with a `target` can be
};

struct FunctionExits {
  std::vector<uint64_t> returns;
  std::vector<TailCall> tail_calls;
  // A return leaves something else on the stack than the call did.
  bool has_irregular_return = false;
  bool is_shared = false;  // other functions end by these instructions too
  // Why the lists may be incomplete, as the end of a sentence about the function. Usually empty.
  std::string obstacle;
};

// Every instruction in the result may take a probe, unless there is an obstacle.
FunctionExits find_exits(const MachineCode& code, const IsFrameless& is_frameless, uint64_t entry);

// The functions among which the resolver of an indirect function (IFUNC) chooses.
std::vector<uint64_t> find_versions(const MachineCode& code, uint64_t resolver);

}  // namespace corescope
