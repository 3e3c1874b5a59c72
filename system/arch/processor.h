// The processors that corescope knows, and the one that it was built for. All of them are compiled
// on every machine, since a recording may come from another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/arch/arm64.h"
#include "system/arch/x86_64.h"

namespace corescope {

inline constexpr const Processor* all_processors[] = {&x86_64::processor, &arm64::processor};

#if defined(__x86_64__)
inline constexpr const Processor& native_processor = x86_64::processor;
inline std::optional<uint64_t> read_time_stamp_counter() { return __builtin_ia32_rdtsc(); }
#elif defined(__aarch64__)
inline constexpr const Processor& native_processor = arm64::processor;
inline std::optional<uint64_t> read_time_stamp_counter() { return std::nullopt; }
#elif defined(__wasm__)
// A browser only replays, and a recording names its own processor. This is for those that do not.
inline constexpr const Processor& native_processor = x86_64::processor;
inline std::optional<uint64_t> read_time_stamp_counter() { return std::nullopt; }
#else
#error "corescope knows x86-64 and arm64; describe this processor in system/arch"
#endif

// Intel's processors since Skylake state their base frequency, which their time stamp counter only
// comes near. This is 0 for other processors, and in most virtual machines.
uint32_t stated_base_mhz();

// Where a register of this processor is in struct pt_regs. `name` is the kernel's ("ip", "di";
// "x0", "pc") or the assembler's ("rdi").
std::optional<uint32_t> register_offset(std::string_view name);
// The offset in struct pt_regs of a system call's argument, and of its 32-bit number.
uint32_t system_call_argument_offset(uint32_t index);
uint32_t system_call_number_offset();

// The system calls' names by number, with "" where there is no call. `processor` is as `uname -m`
// prints it. The calls of a processor that is not known here are named by number, as "syscall_63".
std::vector<std::string> system_call_names(std::string_view processor = native_processor.name);

}  // namespace corescope
