// A place where a handler runs. Providers make hooks from patterns; the code generator and the
// runtime know hooks, and no providers.
#pragma once

#include <cstdint>
#include <string>

namespace corescope {

struct Provider;

enum class HookKind {
  // Run by the evaluator.
  setup,  // the initial values of globals, before anything is attached
  begin,
  end,
  interval,  // number: nanoseconds
  signal,    // number: the signal

  // Run in the kernel.
  perf_event,      // event, on every CPU
  watchpoint,      // number: the address; length, access
  tracepoint,      // number: its id; module: the category; function: the name
  raw_tracepoint,  // function; module. Its context is typed by BTF
  syscall_enter,   // number: the native system call. The context is that of raw sys_enter
  syscall_exit,
  kprobe,  // function, module; number: an offset
  kretprobe,
  fentry,  // function, module
  fexit,
  uprobe,  // path; number: the offset in the file; semaphore; function: for `func`
  uretprobe,
  iterator,  // function: "task", "task_file", ...; length: where in the context its object is
};

constexpr bool runs_in_kernel(HookKind kind) { return kind >= HookKind::perf_event; }

// The fields of perf_event_attr that name an event.
struct PerfEvent {
  uint32_t type = 0;
  uint64_t config = 0, config1 = 0, config2 = 0;
  bool exclude_user = false, exclude_kernel = false;
  uint64_t period = 0;
  bool is_frequency = false;  // `period` is in hertz
};

struct Hook {
  HookKind kind = HookKind::begin;
  std::string name;  // in full, as `probe` gives it
  const Provider* provider = nullptr;
  std::string module;
  std::string function;
  std::string path;
  uint64_t number = 0;
  uint64_t semaphore = 0;  // its offset in the file
  PerfEvent event;
  uint32_t length = 0;
  uint32_t access = 0;  // HW_BREAKPOINT_*
  // A system call is a 32-bit one, with other numbers, if the task's 32-bit word here has this bit.
  uint32_t compat_offset = 0, compat_mask = 0;
  std::string operands;           // the provider's own note on where the arguments are
  bool from_wildcard = false;     // so failing to attach is a warning
  bool is_fast_path = false;      // stands in for a classic tracepoint
  bool fires_for_others = false;  // in a task other than the one it is about, as a wakeup does
};

}  // namespace corescope
