// Opens the perf event of a tracepoint, a kprobe or a uprobe, and links a program to it.
#pragma once

#include <linux/perf_event.h>

#include "frontend/program/program.h"
#include "system/base/owned.h"
#include "system/kernel/kallsyms.h"

namespace corescope {

// These give an empty descriptor, with errno set, if the kernel refuses.

// The link keeps the event alive.
Descriptor link_event(int code, const Descriptor& event, uint64_t cookie);
Descriptor open_tracepoint(const hook::Tracepoint& tracepoint);
// The function is found by its address, or by its name if the address is 0.
Descriptor open_kprobe(const KernelFunction& function, uint64_t offset, bool is_return);
// `pid` limits the uprobe to one process, or is 0.
Descriptor open_uprobe(const hook::Breakpoint& place, uint64_t semaphore, uint32_t pid);

// A program of the type for kprobes and uprobes that does nothing.
Descriptor empty_program(uint32_t attach_type);

}  // namespace corescope
