// The compiler's view of the traced machine. The front end asks a Kernel and never the operating
// system, so that a recording can stand in for the machine on which it was made. Only probes on
// programs, which a recording cannot have, read files by themselves.
//
// Everything is read on first use. A method throws Error when the machine refuses to answer.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "system/arch/processor.h"
#include "system/base/diagnostics.h"
#include "system/binaries/btf_index.h"
#include "system/kernel/kallsyms.h"
#include "system/kernel/machine.h"
#include "system/kernel/perf_event.h"

namespace corescope {

class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  virtual bool is_recording() const { return false; }
  // Without programs in the kernel, the evaluator runs every probe and holds every map.
  virtual bool runs_programs() const { return true; }
  // Whether the C headers of this machine describe the traced one.
  virtual bool has_our_headers() const { return true; }
  virtual const Machine& machine() = 0;

  // The types of vmlinux, or of a module on top of them. None if there is no such BTF.
  virtual std::shared_ptr<btf> types(const std::string& module) = 0;
  virtual std::vector<std::string> modules() = 0;

  // Sorted "category:name"s that match a glob.
  virtual std::vector<std::string> tracepoints(const std::string& pattern) = 0;
  virtual std::optional<std::string> tracepoint_format(const std::string& name) = 0;
  // Any other file of tracefs, such as "printk_formats".
  virtual std::optional<std::string> tracing_file(const std::string& path) = 0;

  // Whether a trampoline would run: the kernel has ftrace, and it is switched on.
  bool runs_trampolines();
  // Without its JIT compiler, the kernel lets no program call its functions, but only the helpers.
  virtual bool has_jit() { return true; }

  virtual std::optional<uint64_t> symbol_address(const std::string& name) = 0;
  // All functions of the kernel and its modules, sorted by name.
  virtual const std::vector<KernelFunction>& functions() = 0;

  // The id of the cgroup whose folder is at `path`.
  virtual uint64_t cgroup_id(const std::string& path) = 0;

  // Nothing unless the counter can be opened here.
  virtual std::optional<PerfEvent> counter(const std::string& name) = 0;
  virtual std::vector<std::string> counters() = 0;
  virtual double tsc_ghz() = 0;  // 0 if unknown; never throws
  virtual double base_ghz() { return tsc_ghz(); }

  virtual uint32_t possible_cpus() = 0;  // one more than the highest number
  virtual std::vector<uint32_t> online_cpus() = 0;
  virtual uint32_t stack_frames();  // the most that the kernel walks
  // The inode of our PID namespace; 0 for the initial one.
  virtual uint64_t pid_namespace() = 0;

  // Frees what is cached, so that tracing does not carry it.
  virtual void forget() = 0;
};

std::unique_ptr<Kernel> running_kernel();

// The types of vmlinux, or the Error that says how to get them.
std::shared_ptr<btf> kernel_types(Kernel& kernel);

}  // namespace corescope
