// The compiled script, loaded into the kernel by libbpf. Everything here throws Error.
#pragma once

#include <functional>
#include <string>

#include "runtime/run/created_maps.h"
#include "system/kernel/kernel.h"

struct bpf_object;
struct bpf_program;

namespace corescope {

// Throws Error if this process lacks the capabilities to load tracing programs.
void require_privileges();

class LoadedObject {
 public:
  // Compiles the program and loads it, and calls `compiled` when the last part has been compiled.
  // With `verbose`, the logs of libbpf and the verifier are printed if the kernel refuses a part.
  LoadedObject(const Program& program, Kernel& kernel, bool verbose,
               const std::function<void()>& compiled);

  // The part that has the stack walker, if any does.
  bpf_object* first_part() const { return parts_.front().get(); }
  bpf_program* entry(size_t index) const { return entries_[index]; }
  int map(const std::string& name) const { return maps_.at(name).get(); }
  int shared_memory() const { return map(shared_memory_name); }

  void run_service(size_t index) const;
  // How often the kernel has skipped an entry because its CPU was already running BPF.
  uint64_t skipped(size_t index) const;

 private:
  static void close_object(bpf_object* object);
  void load_part(const Program& program, size_t index, const std::string& elf, bool verbose);

  std::map<std::string, Descriptor> maps_;
  std::vector<uint32_t> typed_targets_;  // of each entry
  std::vector<Owned<bpf_object, close_object>> parts_;
  std::vector<bpf_program*> entries_;
  std::vector<bpf_program*> services_;
};

// `wait` returns once every BPF program that was running when it was called has finished.
class ProgramBarrier {
 public:
  ProgramBarrier();
  void wait() const;

 private:
  Descriptor inner_;
  Descriptor outer_;
};

}  // namespace corescope
