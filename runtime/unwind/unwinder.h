// The half of stack unwinding that runs in user space. It decides which files get unwind tables,
// and when. A probe cannot wait for a table, so each is loaded at the first sign that it will be
// needed:
//
//   before the run   the files of the target, of the command of -c, and of uprobes; with no target,
//                    also the smaller files that any process has mapped
//   when mapped      the same for files that those processes map later
//   when missed      any file, once a probe has met it; that one stack is incomplete
//
// A thread of its own does the last two, since the main thread may be blocked on its output.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/program/program.h"
#include "runtime/symbols/process_events.h"
#include "runtime/unwind/table_store.h"
#include "system/kernel/kernel.h"

struct ring_buffer;

namespace corescope {

class Unwinder {
 public:
  // Returns once the first tables are loaded. The files of `other_pids` are treated like the
  // target's. Throws Error.
  Unwinder(const Program& program, const std::vector<uint32_t>& other_pids, bpf_object* object,
           Kernel& kernel, std::unique_ptr<InterpreterFrames> interpreter);
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;
  ~Unwinder();

  // This object must outlive the use of `symbols`.
  void describe_frames_to(Symbols& symbols);

 private:
  static void free_ring(ring_buffer* ring);

  void load_ahead(const Program& program);
  void load_running_processes(bool whatever_the_size);
  bool load(const CodeMapping& mapping);
  void load_process(uint32_t pid);

  void serve();
  void follow_processes();
  void read_notices();
  void take_notice(std::string_view message);
  void keep_outer_frames(std::string_view message);
  void load_wanted();

  const Target target_;
  std::unique_ptr<InterpreterFrames> interpreter_;
  TableStore tables_;
  ProcessEvents events_;
  std::unordered_set<uint32_t> followed_;  // the target, `other_pids`, and their descendants
  Owned<ring_buffer, free_ring> notices_;
  size_t notices_left_ = 0;  // in this turn of reading them
  std::vector<FileNotice> wanted_;
  std::map<uint64_t, int> failed_opens_;                              // by inode
  std::unordered_map<uint64_t, std::vector<uint64_t>> outer_frames_;  // by their stand-in
  size_t outer_bytes_ = 0;

  std::mutex mutex_;  // guards all of the above while `thread_` runs
  Descriptor stop_;
  std::thread thread_;
};

}  // namespace corescope
