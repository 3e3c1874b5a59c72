// The kernel's ways to join a program to kprobes, uprobes and other perf events.
#pragma once

#include <linux/perf_event.h>

#include <span>

#include "frontend/program/program.h"
#include "system/base/owned.h"

namespace corescope {

// A hook and its index in the program, which is its cookie.
struct NumberedHook {
  const Hook* hook;
  uint32_t cookie;
};

// These give an empty descriptor, with errno set, if the kernel refuses.

// The link keeps the event alive.
Descriptor link_event(int code, const Descriptor& event, uint64_t cookie);
Descriptor open_tracepoint(const hook::Tracepoint& tracepoint);
Descriptor open_kprobe(const hook::KernelCode& place, bool is_return);
// `pid` limits the uprobe to one process, or is 0.
Descriptor open_uprobe(const hook::Breakpoint& place, uint64_t semaphore, uint32_t pid);
// One link for kprobes of one kind, in one module. It takes them all or none.
Descriptor link_many(int code, std::span<const NumberedHook> hooks);
// A program of the type for kprobes and uprobes that does nothing.
Descriptor empty_program(uint32_t attach_type);

// The attach type that the entry's program must be loaded with for link_many; 0 if the entry is
// not for it, or if the kernel lacks it.
uint32_t attach_type_for_many(const Entry& entry, const Program& program);

uint64_t missed_by_kprobes(const Descriptor& link);

}  // namespace corescope
