// Where a run's events come from: the running kernel, or something that stands in for it, such as a
// recording. The command line calls the methods in the order in which they are declared. All of
// them may throw Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/run/runner.h"
#include "runtime/unwind/interpreter_frames.h"

namespace corescope {

class EventSource {
 public:
  EventSource() = default;
  EventSource(const EventSource&) = delete;
  EventSource& operator=(const EventSource&) = delete;
  virtual ~EventSource() = default;

  // The machine that the events are from, against which the script is checked.
  virtual Kernel& kernel() = 0;

  // Completes what the flags say about the target; `command` is that of -c. This comes before the
  // script is checked, because the target's ids are constants in the script.
  virtual void find_target(Target& target, const std::optional<std::string>& command) = 0;

  // Makes the program ready to run. A source that has to compile it calls `compiled` in between,
  // on any thread.
  virtual void load(const Program& program, const RunOptions& options,
                    const std::function<void()>& compiled) = 0;

  // The arguments and this source must outlive the runner.
  virtual std::unique_ptr<Runner> make_runner(const Program& program, const RunOptions& options,
                                              Printer& printer, Symbols& symbols) = 0;
};

// User stacks show the frames of the interpreter that `make_interpreter` gives.
std::unique_ptr<EventSource> events_of_running_kernel(MakeInterpreterFrames* make_interpreter);

}  // namespace corescope
