// What the providers of tracepoints and raw tracepoints share.
#pragma once

#include "frontend/probes/provider.h"
#include "system/kernel/tracepoint_format.h"

namespace corescope {

// The type of a fixed field. BTF is loaded only for a struct, an enum, or a system call's typedef.
Type field_type(const FormatField& field, const std::string& category, Kernel& kernel);

uint32_t first_value_offset(const TracepointFormat& format);

// What a hook on `tracepoint:syscalls:sys_enter_openat` traces: {"openat", true}.
struct TracedCall {
  std::string name;
  bool is_entry;
};
// Nothing for a hook of any other kind.
std::optional<TracedCall> traced_call(const Hook& hook);
std::optional<uint64_t> system_call_number(const hook::TraceEvent& traced);

// The fentry or fexit hook on the kernel's function for the call that `classic` traces, if there
// can be one. frontend/lower/system_calls.cpp knows when it gives the same results.
std::optional<Hook> system_call_trampoline(const Hook& classic, Kernel& kernel);

// A uniform argument is the same only in those hooks of a kind for which this is the same.
std::string argument_group(const Hook& hook);

// Whether the event of this name usually fires outside the task that it is about.
bool fires_for_others(const std::string& event);

}  // namespace corescope
