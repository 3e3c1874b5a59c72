// The target of a live run: the processes of -p, the thread of -L, the cgroup of --cgroup or the
// child of -c. This finds the target, and tells when it has ended. Everything here throws Error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/program/settings.h"
#include "system/base/mapping.h"
#include "system/base/owned.h"
#include "system/kernel/cgroups.h"

namespace corescope {

class TargetProcess {
 public:
  TargetProcess() = default;
  TargetProcess(const TargetProcess&) = delete;
  TargetProcess& operator=(const TargetProcess&) = delete;
  // Ends the child of -c if it is still there.
  ~TargetProcess();

  // Checks that what `target` names exists, and fills in its other fields.
  void find(Target& target);
  // Forks a child that waits for `release` before it runs `command`, and describes it in `target`.
  void hold_child(const std::string& command, Target& target);
  void release();

  // When one of these descriptors has news, the target may have ended.
  std::vector<int> descriptors() const;
  // Whether all of the target's processes have exited, or its cgroup has been removed. A run with
  // no target never ends this way.
  bool has_ended();
  // Call this once the target has ended. It gives a sentence for the user if the child of -c failed
  // or the cgroup was removed, and otherwise "".
  std::string reap();

 private:
  void find_process(uint32_t pid);
  void find_thread(Target& target);
  void watch_cgroup(Target& target);

  std::vector<Descriptor> exits_;  // for each process or thread, one that wakes at its exit
  std::optional<Mapping> thread_event_page_;
  std::optional<Cgroup> cgroup_;
  Descriptor removals_;  // inotify, on the folder above the cgroup
  Descriptor leash_;     // the pipe on which the child of -c waits
  pid_t child_ = 0;
  std::string name_;
};

}  // namespace corescope
