// Joins loaded BPF programs to their hooks. The kernel ties each attachment to a descriptor, so
// even a crash leaves nothing behind. Everything here throws Error.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frontend/program/program.h"

struct bpf_program;

namespace corescope {

// Between opening the object and loading it: tells libbpf how `code` will be attached.
void prepare_to_attach(bpf_program* code, const Entry& entry, const Program& program);

// Runs an iterator's program over all its objects, once.
void run_iterator(bpf_program* code);

// A line of the loss report, without its place in the script.
struct HookLoss {
  std::string cause;
  const Hook* hook;  // null if it belongs to no hook
  uint64_t count;
  std::string text;
};

// Owns all that a run has attached or opened, and detaches it when it is destroyed.
class Attachments {
 public:
  using Warn = std::function<void(const std::string& message)>;

  // `program` must outlive this, and the object must stay loaded while its methods are called.
  Attachments(const Program& program, Warn warn);
  Attachments(const Attachments&) = delete;
  Attachments& operator=(const Attachments&) = delete;
  ~Attachments();

  // Attaches all of the entry's hooks; does nothing for an iterator.
  void attach(bpf_program* code, const Entry& entry);
  // Call it after the last `attach`. Uprobes wait for this.
  void finish();
  // Opens Program::counters on every CPU, into the `counter_N` maps. Call it before `attach`.
  void open_counters(const std::function<int(const std::string& name)>& find_map);

  // Readable when a CPU has come or gone, or its samples were paused; -1 if nothing depends on
  // CPUs. Call `follow_cpus` then, and after a suspend.
  int cpu_changes() const;
  void follow_cpus();

  // Hangs up when the target's first thread has ended; -1 if no uprobe depends on that thread. Call
  // `outlive_first_thread` then.
  int first_thread() const;
  void outlive_first_thread();

  // Removes the probes on the raw tracepoint sys_exit, or attaches them again. Only with no probe
  // there does the kernel take its fast path for system calls.
  void watch_returns(bool is_on);

  // The firings of the entry's kprobes and classic tracepoints that never reached its program.
  uint64_t missed(const Entry& entry) const;
  // All else that the hooks and counters have lost so far.
  std::vector<HookLoss> losses();
  // The number of links that take the kernel tens of milliseconds each to remove.
  size_t link_count() const;

  // Call it when tracing stops. No timer or sampling event fires once this returns.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace corescope
