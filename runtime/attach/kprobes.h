// Attaches kprobes and kretprobes.
//
// Static functions of different source files can share a name: most kernels have a load_elf_binary
// for 64-bit programs and another for 32-bit ones. Given such a name, the kernel takes the first or
// refuses, so each of those functions gets a probe by its address.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "frontend/program/program.h"
#include "system/base/owned.h"
#include "system/kernel/kallsyms.h"

namespace corescope {

// The attach type that the program of an entry of kprobes must be loaded with. It is 0 unless one
// link will hold all its probes.
uint32_t kprobe_attach_type(const Entry& entry, const Program& program);

class Kprobes {
 public:
  // It is told of each hook that the kernel refuses, and may throw.
  using Refused = std::function<void(const Hook& hook, int error)>;
  using Warn = std::function<void(const std::string& message)>;

  Kprobes(const Program& program, Refused refused, Warn warn)
      : program_(program), refused_(std::move(refused)), warn_(std::move(warn)) {}

  // `code` is the descriptor of the entry's program, which was loaded with `attach_type`.
  void attach(int code, const Entry& entry, uint32_t attach_type);
  // A trampoline can be attached only by name, so this warns if it misses other functions of its
  // name.
  void check_trampoline(const Hook& hook);
  // Frees the list of the kernel's functions, so that tracing does not carry it.
  void forget_functions() { functions_ = std::vector<KernelFunction>(); }

  // The firings that never reached the entry's program. Linux counts them since 6.7.
  uint64_t missed(const Entry& entry) const;
  size_t link_count() const { return links_.size(); }

 private:
  struct Probe {
    uint32_t hook;  // its index in Program::hooks, which is its cookie
    KernelFunction function;
  };

  const std::vector<KernelFunction>& functions();
  std::vector<KernelFunction> functions_of(const Hook& hook);
  void link_alone(int code, const Entry& entry, uint32_t index);
  void link_together(int code, const Entry& entry, std::span<const Probe> probes);

  const Program& program_;
  Refused refused_;
  Warn warn_;
  std::vector<KernelFunction> functions_;  // read on first use
  std::multimap<const Entry*, Descriptor> links_;
};

}  // namespace corescope
