// Chooses where a script's `tracepoint:syscalls` probes are attached. Each choice gives the same
// results, but they differ in who pays:
//
//   hooks         a traced call   every other call on the machine
//   shared        least           runs a BPF program, which returns at once
//   classic       most            takes the kernel's slow path, and tests a bit
//   trampolines   little          nothing
//
// A script that traces a few rare calls, such as openat, should spare all the others. So it gets
// trampolines where they can see all that it needs, and classic tracepoints where they cannot.
#pragma once

#include <cstdint>

#include "frontend/check/check.h"

namespace corescope {

enum class SystemCallHooks : uint8_t {
  shared,       // one attachment each to the raw sys_enter and sys_exit
  classic,      // the tracepoints that the script names
  trampolines,  // fentry and fexit on the kernel's function for each call
};

SystemCallHooks choose_system_call_hooks(const CheckedScript& script, Kernel& kernel);

}  // namespace corescope
