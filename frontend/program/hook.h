// A hook is one place where a handler runs. A provider turns the name of a probe into hooks: for
// `kprobe:vfs_*` it makes a hook::Kprobe for each function that matches.
//
// Each kind of hook is a struct here. Its fields say where the hook is, and its `kind` states the
// properties that the checker, lowering and the code generator ask about. A new kind needs a struct
// here, a provider with its row in probes/providers.cpp, and an `attach` in runtime/attach.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "system/kernel/perf_event.h"

namespace corescope {

struct Provider;

// What the kernel passes to the BPF program of a hook.
enum class HookContext {
  none,
  registers,    // struct pt_regs
  record,       // a tracepoint's record, as its format file describes it
  arguments,    // one 8-byte slot for each C argument
  system_call,  // a pointer to the registers, then the call's number or its result
  iteration,    // struct bpf_iter__NAME
};

// How a BPF program that serves several hooks learns which of them fired.
enum class HookSharing {
  none,         // each hook needs a program of its own
  cookie,       // the attach cookie is the hook's index
  system_call,  // there is one attachment, and the program looks at the call's number
};

// The properties that all hooks of one kind have.
struct HookKind {
  // The ELF section from which libbpf learns the program's type; empty if the evaluator runs the
  // hook in user space. One that ends in "/" is completed by the name of the hook's target.
  std::string_view section;
  // The section to use in place of that one when the verifier must know the context's types.
  std::string_view typed_section;
  HookContext context = HookContext::none;
  HookSharing sharing = HookSharing::none;
  bool recurs = true;            // it fires until the run ends, unlike `begin` or an iterator
  bool interrupts = false;       // it fires from an interrupt, whatever the task was doing
  bool is_return = false;        // it fires as a function returns
  bool knows_function = false;   // Hook::func is set
  bool has_kernel_stack = true;  // an empty kernel stack means that the stack was lost
  bool trusts_pointers = false;  // a pointer in the context may be followed by a plain load
  uint64_t program_result = 0;   // what its program returns to the kernel

  constexpr bool runs_in_kernel() const { return !section.empty(); }
  constexpr bool is_always_typed() const { return section == typed_section; }
};

namespace hook {

// " at 0x1234", or nothing for 0.
std::string at_address(uint64_t address);

// The initial values of globals, which are computed before anything is attached.
struct Setup {
  static constexpr HookKind kind = {.recurs = false};
};

struct Begin {
  static constexpr HookKind kind = {.recurs = false};
};

struct End {
  static constexpr HookKind kind = {.recurs = false};
};

struct Interval {
  uint64_t nanoseconds = 0;
  static constexpr HookKind kind = {};
};

// A signal that corescope itself receives.
struct Signal {
  int number = 0;
  static constexpr HookKind kind = {};
};

// Each sample of a perf event, on every CPU.
struct Sample {
  PerfEvent event;
  static constexpr HookKind kind = {.section = "perf_event",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .interrupts = true,
                                    .has_kernel_stack = false};
  static std::string describe() { return "a perf event"; }
};

struct Watchpoint {
  uint64_t address = 0;
  uint32_t length = 0;
  uint32_t access = 0;  // HW_BREAKPOINT_*
  static constexpr HookKind kind = {.section = "perf_event",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .interrupts = true,
                                    .has_kernel_stack = false};
  bool is_in_process() const { return static_cast<int64_t>(address) >= 0; }
  static std::string describe() { return "a perf event"; }
};

// An event that has a format file in tracefs.
struct TraceEvent {
  std::string category;
  std::string name;
  std::string full_name() const { return category + ":" + name; }
};

// A classic tracepoint, for which the kernel fills a record.
struct Tracepoint : TraceEvent {
  uint32_t id = 0;
  // A program that returned 0 would hide the event from `perf record`.
  static constexpr HookKind kind = {.section = "tracepoint",
                                    .context = HookContext::record,
                                    .sharing = HookSharing::cookie,
                                    .program_result = 1};
  std::string describe() const { return "tracepoint " + full_name(); }
};

// A system call's event, taken from the raw tracepoint that all system calls share.
struct SystemCall : TraceEvent {
  uint64_t number = 0;
  // 32-bit system calls have other numbers. A task is making one if the 32-bit word at this offset
  // in its task_struct has this bit set.
  uint32_t compat_offset = 0, compat_mask = 0;
};

struct SystemCallEnter : SystemCall {
  static constexpr HookKind kind = {.section = "raw_tp/sys_enter",
                                    .typed_section = "tp_btf/sys_enter",
                                    .context = HookContext::system_call,
                                    .sharing = HookSharing::system_call};
  std::string describe() const {
    return "raw tracepoint sys_enter, for system call " + std::to_string(number);
  }
};

// It is always typed, since the call's number must be loaded from the registers.
struct SystemCallExit : SystemCall {
  static constexpr HookKind kind = {.section = "tp_btf/sys_exit",
                                    .typed_section = "tp_btf/sys_exit",
                                    .context = HookContext::system_call,
                                    .sharing = HookSharing::system_call};
  std::string describe() const {
    return "raw tracepoint sys_exit, for system call " + std::to_string(number);
  }
};

// A function or a tracepoint of the kernel.
struct InKernel {
  std::string module;  // empty for vmlinux
  std::string name;
  const std::string& target() const { return name; }
};

struct RawTracepoint : InKernel {
  bool never_passes_null = false;  // so its pointers to structs need no check
  static constexpr HookKind kind = {.section = "raw_tp/",
                                    .typed_section = "tp_btf/",
                                    .context = HookContext::arguments,
                                    .trusts_pointers = true};
  std::string describe() const { return "raw tracepoint " + name; }
};

// Where a kprobe or a kretprobe is put.
struct KernelCode : InKernel {
  uint64_t offset = 0;  // from the start of the function
};

struct Kprobe : KernelCode {
  static constexpr HookKind kind = {.section = "kprobe",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .knows_function = true};
  std::string describe() const { return "a kprobe on " + name; }
};

struct Kretprobe : KernelCode {
  static constexpr HookKind kind = {.section = "kretprobe",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .is_return = true,
                                    .knows_function = true};
  std::string describe() const { return "a kretprobe on " + name; }
};

struct Fentry : InKernel {
  static constexpr HookKind kind = {.section = "fentry/",
                                    .typed_section = "fentry/",
                                    .context = HookContext::arguments,
                                    .knows_function = true,
                                    .trusts_pointers = true};
  std::string describe() const { return "a trampoline at the start of " + name; }
};

// It does not trust pointers. A returned one may be an error code, which a load reads as zeros.
struct Fexit : InKernel {
  static constexpr HookKind kind = {.section = "fexit/",
                                    .typed_section = "fexit/",
                                    .context = HookContext::arguments,
                                    .is_return = true,
                                    .knows_function = true};
  std::string describe() const { return "a trampoline at the return of " + name; }
};

// An instruction of a program or a library.
struct UserCode {
  std::string path;
  uint64_t offset = 0;     // in the file
  uint64_t semaphore = 0;  // the offset in the file of a USDT probe's semaphore, or 0
  std::string operands;    // the provider's own note on where the arguments are
  uint64_t function = 0;   // the address as linked of the function whose entry or return this is
  uint32_t tag = 0;  // the upper half of the attach cookie; see frontend/probes/user/probe_tag.h
  uint32_t overwritten_registers = 0;  // between that function's entry and `offset`
};

// One of the instructions at which a return probe watches its function.
struct Breakpoint {
  std::string path;
  uint64_t offset = 0;
  uint32_t tag = 0;
  bool replaces_return_address = false;  // it is the kernel's uretprobe, and not a plain uprobe
  // Of the probes on one instruction, those of a lower rank fire first. A hook::Uprobe has rank 0.
  uint32_t rank = 1;
  uint32_t pid = 0;  // the only process that gets it; 0 for all that the run traces
};

struct Uprobe : UserCode {
  static constexpr HookKind kind = {.section = "uprobe",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .knows_function = true,
                                    .has_kernel_stack = false};
  std::string describe() const { return "a uprobe" + at_address(offset) + " in " + path; }
};

struct Uretprobe : UserCode {
  std::vector<Breakpoint> breakpoints;
  static constexpr HookKind kind = {.section = "uretprobe",
                                    .context = HookContext::registers,
                                    .sharing = HookSharing::cookie,
                                    .is_return = true,
                                    .knows_function = true,
                                    .has_kernel_stack = false};
  std::string describe() const {
    const bool is_kernels = breakpoints.size() == 1 && breakpoints[0].replaces_return_address;
    const std::string places = std::to_string(breakpoints.size());
    return (is_kernels ? "the kernel's uretprobe" : "uprobes on the exits (" + places + ")") +
           " of the function" + at_address(offset) + " in " + path;
  }
};

// Runs once for each of the kernel's objects of some sort, and a last time with a null object.
struct Iterator {
  std::string name;                             // "task", "task_file", ...
  static constexpr uint32_t object_offset = 8;  // in the context
  static constexpr HookKind kind = {.section = "iter/",
                                    .typed_section = "iter/",
                                    .context = HookContext::iteration,
                                    .recurs = false,
                                    .trusts_pointers = true};
  const std::string& target() const { return name; }
  std::string describe() const { return "the iterator " + name; }
};

}  // namespace hook

using HookSite =
    std::variant<hook::Setup, hook::Begin, hook::End, hook::Interval, hook::Signal, hook::Sample,
                 hook::Watchpoint, hook::Tracepoint, hook::SystemCallEnter, hook::SystemCallExit,
                 hook::RawTracepoint, hook::Kprobe, hook::Kretprobe, hook::Fentry, hook::Fexit,
                 hook::Uprobe, hook::Uretprobe, hook::Iterator>;

const HookKind& kind_of(const HookSite& site);

struct Hook {
  HookSite site;
  std::string name;  // the value of `probe`
  std::string func;  // the value of `func`, if the kind knows its function
  const Provider* provider = nullptr;
  bool from_wildcard = false;     // so failing to attach it is only a warning
  bool is_fast_path = false;      // it stands in for a slower hook that the script named
  bool fires_for_others = false;  // in a task other than the one it is about, as a wakeup does

  const HookKind& kind() const { return kind_of(site); }
  // Says in a few words what is attached in the kernel, as in "a kprobe on vfs_read".
  std::string describe() const;
  // The ELF section of its BPF program.
  std::string section(bool is_typed) const;

  // The site if it is a `Site`, and otherwise null. `Site` may be a base that several kinds share:
  // as<hook::UserCode>() gives the place of a uprobe or of a uretprobe.
  template <typename Site>
  const Site* as() const {
    return std::visit(
        [](const auto& one) -> const Site* {
          if constexpr (std::is_convertible_v<decltype(&one), const Site*>) return &one;
          return nullptr;
        },
        site);
  }
  template <typename Site>
  bool is() const {
    return as<Site>() != nullptr;
  }
};

}  // namespace corescope
