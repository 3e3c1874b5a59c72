// What a probe must know about the code that Go's compiler makes.
#pragma once

#include <cstdint>
#include <optional>

#include "system/binaries/machine_code.h"

namespace corescope {

constexpr int first_go_release_with_registers = 17;

// The 19 of go1.19.8, or nothing if the file does not say.
std::optional<int> go_release(const MachineCode& code);

// Whether the function takes its arguments in registers, and keeps the current goroutine in one.
// Those written in assembly do not, nor do any before Go 1.17.
bool follows_go_register_convention(const MachineCode& code, uint64_t entry);

// The first instruction that runs exactly once in each call. A Go function starts by checking that
// its stack has room. If not, it has the runtime move the stack, and starts over:
//
//   entry:  cmp  0x10(%r14),%rsp
//           jbe  grow
//           sub  $0x220,%rsp        <- here, the arguments and the stack are still as at the entry
//           ...
//   grow:   call runtime.morestack
//           jmp  entry
//
// For any other function this is `entry`.
uint64_t past_stack_check(const MachineCode& code, uint64_t entry);

// Where the runtime's `g` keeps a goroutine's id, for the releases that are known here.
std::optional<uint32_t> goroutine_id_offset(int release);

}  // namespace corescope
