// Follows what processes map while uprobes are attached, on a thread of its own, and passes it on
// to the two checks that need it: TargetFiles and MovedCode.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "runtime/attach/attach.h"
#include "runtime/attach/moved_code.h"
#include "runtime/attach/target_files.h"
#include "runtime/attach/watch_thread.h"

namespace corescope {

class MappingWatch {
 public:
  // `only_process` is the one process that has breakpoints, or 0 if any process may have them.
  MappingWatch(const ProbedFileList& files, const Target& target, uint32_t only_process);
  void widen_to_all_processes() { only_process_ = 0; }

  std::vector<HookLoss> losses();
  // Call this when tracing has stopped. It gives the warnings that had to wait for the end.
  std::vector<std::string> conclude();

 private:
  uint64_t catch_up(bool is_last);
  void read_running_processes();

  const Target& target_;
  std::atomic<uint32_t> only_process_;
  std::mutex mutex_;
  ProcessEvents events_;
  TargetFiles target_files_;
  MovedCode moved_code_;
  bool has_started_ = false;
  bool has_ended_ = false;
  std::optional<WatchThread> thread_;  // last, so that it ends first
};

}  // namespace corescope
