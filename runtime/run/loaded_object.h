// The compiled script, loaded into the kernel by libbpf. Everything here throws Error.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <string>

#include "runtime/run/created_maps.h"
#include "system/base/child_process.h"

struct bpf_object;
struct bpf_program;

namespace corescope {

// Throws Error if this process lacks the capabilities to load tracing programs.
void require_privileges();

class LoadedObject {
 public:
  // Starts to compile and load the program, and returns once its maps exist. `compiled` is called
  // on another thread when the last part has been compiled. With `verbose`, the logs of libbpf and
  // the verifier are printed if the kernel refuses a part.
  LoadedObject(const Program& program, bool verbose, const std::function<void()>& compiled);
  void wait_until_loaded();

  // The stack walker's maps, or null if the program does not use them.
  bpf_object* walker() const { return walker_.get(); }
  bpf_program* entry(size_t index) const { return entries_[index]; }
  int map(const std::string& name) const { return maps_.at(name).get(); }
  int shared_memory() const { return map(shared_memory_name); }

  void run_service(size_t index) const;
  // How often the kernel has skipped an entry because its CPU was already running BPF.
  uint64_t skipped(size_t index) const;

 private:
  static void close_object(bpf_object* object);
  using Object = Owned<bpf_object, close_object>;

  Object load(std::string_view elf, const std::function<int(bpf_object*)>& prepare) const;
  int prepare_part(bpf_object* part);
  void load_walker();

  const Program& program_;
  bool verbose_;
  std::map<std::string, Descriptor> maps_;
  Object walker_;
  // Each part is loaded on a thread of its own, which writes only that part's places in these.
  std::vector<Object> parts_;
  std::vector<bpf_program*> entries_;
  std::vector<bpf_program*> services_;

  std::vector<ChildProcess> compilers_;
  std::atomic<size_t> parts_compiling_;
  std::vector<std::future<void>> loaders_;  // last, so that their threads end before the rest goes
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
