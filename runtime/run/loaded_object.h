// The compiled script, loaded into the kernel by libbpf. Everything here throws Error.
#pragma once

#include <string>

#include "frontend/program/program.h"
#include "system/base/owned.h"

struct bpf_object;
struct bpf_program;

namespace corescope {

// Throws Error if this process lacks the capabilities to load tracing programs.
void require_privileges();

class LoadedObject {
 public:
  // With `verbose`, the logs of libbpf and the verifier are printed if the kernel refuses the
  // object.
  LoadedObject(const Program& program, const std::string& elf, bool verbose);

  bpf_object* get() const { return object_.get(); }
  bpf_program* entry(size_t index) const { return entries_[index]; }
  int map(const std::string& name) const;
  int shared_memory() const { return shared_memory_; }

  void run_service(size_t index) const;
  // How often the kernel has skipped an entry because its CPU was already running BPF.
  uint64_t skipped(size_t index) const;

 private:
  static void close_object(bpf_object* object);

  Owned<bpf_object, close_object> object_;
  std::vector<bpf_program*> entries_;
  std::vector<bpf_program*> services_;
  int shared_memory_ = -1;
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
