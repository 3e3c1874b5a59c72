// What corescope knows of a kind of processor. Each processor has a file that fills this in.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace corescope {

struct Processor {
  using Names = std::span<const std::string_view>;

  std::string_view name;           // as `uname -m` prints it
  std::string_view kernel_name;    // its folder under arch/ in the kernel's source
  std::string_view symbol_prefix;  // of the kernel's functions that system calls enter by
  uint16_t elf_machine;
  uint32_t relative_relocation;  // the type of a relocation that only adds the load address
  uint32_t indirect_relocation;  // the type of one that calls a function to choose the address
  bool keeps_memory_order;       // among loads, and among stores, as other CPUs see them

  // The registers in the order of struct pt_regs, where each has 8 bytes, and their other names.
  Names registers;
  std::span<const std::pair<std::string_view, std::string_view>> register_aliases;
  Names dwarf_registers;  // the integer registers, by their numbers in DWARF

  // The C calling convention, at a function's first instruction.
  Names call_arguments;
  std::string_view call_result;
  int64_t first_stack_argument;  // its distance from the stack pointer
  bool has_system_v_records;     // structs are passed as the System V ABI for x86-64 says

  std::string_view link_register;  // holds the return address; empty if that is on the stack

  // Go's own calling convention.
  Names go_arguments;
  std::string_view goroutine_register;

  Names system_call_arguments;
  std::string_view system_call_number;  // of which 32 bits count
  // The field of struct thread_info, and the bit in it, that is set during a 32-bit system call.
  std::string_view compat_field;
  uint32_t compat_mask;
  // Whether 32-bit calls run the same functions as native ones, such as __arm64_sys_openat.
  bool compat_shares_functions;
  // The names of the system calls, each followed by a space. A name has the number after that of
  // the one before it, unless it states its own: "0:read write 5:fstat " gives write the number 1.
  std::string_view system_calls;

  uint32_t execute_watch_length;  // the one length that a watchpoint on an instruction can have
  bool can_watch_reads_alone;
  // The trap comes before the access, and the kernel then steps over the instruction.
  bool watches_before_access;
  bool kprobes_use_ftrace;  // at the start of a function
};

}  // namespace corescope
