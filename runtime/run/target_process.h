// The process of -p, -L or -c. Everything here throws Error.
#pragma once

#include "frontend/program/settings.h"
#include "system/base/owned.h"

namespace corescope {

class TargetProcess {
 public:
  TargetProcess() = default;
  TargetProcess(const TargetProcess&) = delete;
  TargetProcess& operator=(const TargetProcess&) = delete;
  // Ends a child that is still there.
  ~TargetProcess();

  // Fills in `target.pid` from `target.tid`, if that is set.
  void find(Target& target);
  // Forks a child that waits for `release` before it runs `command`, and describes it in `target`.
  void hold_child(const std::string& command, Target& target);
  void release();

  // Readable once the process has ended; -1 if there is none.
  int descriptor() const { return process_.get(); }
  // Once it is readable: a sentence if a child has failed, else "".
  std::string reap();

 private:
  Descriptor process_;
  Descriptor leash_;
  pid_t child_ = 0;
  std::string name_;
};

}  // namespace corescope
