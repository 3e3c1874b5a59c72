// Runs a piece of work in a forked copy of this process.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {

// The child could not be started at all, so its work is not to blame.
struct CannotFork : Error {
  using Error::Error;
};

// Runs `work` in a forked child, so that what it loads and allocates never enters this process.
// `name` is what a message calls the child, such as "Clang".
class ChildProcess {
 public:
  ChildProcess(std::string name, const std::function<std::string()>& work);
  ChildProcess(ChildProcess&&) = default;
  ChildProcess& operator=(ChildProcess&&) = delete;
  ~ChildProcess();  // ends a child whose result was not taken

  // Waits for what `work` gives. An Error in the child is thrown again here, and so is a crash. One
  // thread at a time may call it.
  std::string result();

 private:
  int reap();

  std::string name_;
  Descriptor reply_;
  pid_t pid_ = 0;
  std::optional<std::string> result_;
};

inline std::string run_in_child(std::string name, const std::function<std::string()>& work) {
  return ChildProcess(std::move(name), work).result();
}

}  // namespace corescope
