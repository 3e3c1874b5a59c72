// The usual source of events: BPF programs in the running kernel.
#include "runtime/run/event_source.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "runtime/run/tracer.h"
#include "runtime/symbols/symbols.h"
#include "runtime/unwind/unwinder.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

// Each probe takes descriptors, and a timer takes one on every CPU.
void make_room_for_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  // Once a process has threads, the kernel waits for an RCU grace period each time that its table
  // of descriptors grows. So it is made to grow now.
  constexpr int table_size = 1024;
  const Descriptor highest(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, table_size - 1));
}

class LiveSource : public EventSource {
 public:
  explicit LiveSource(MakeInterpreterFrames* make_interpreter)
      : make_interpreter_(make_interpreter) {}

  Kernel& kernel() override { return *kernel_; }

  void find_target(Target& target, const std::optional<std::string>& command) override {
    if (command) target_.hold_child(*command, target);
    make_room_for_descriptors();  // after the fork, so that the command keeps the user's limit
    if (!command) target_.find(target);
  }

  void load(const Program& program, const RunOptions& options,
            const std::function<void()>& compiled) override {
    if (program.needs_kernel()) {
      require_privileges();
      // These are locals until all has gone well, so that after an error their threads end before
      // `program` goes.
      auto object = std::make_unique<LoadedObject>(program, options.verbose, compiled);
      std::unique_ptr<Unwinder> unwinder;
      // The unwind tables are made while the script is compiled and verified.
      if (object->walker() != nullptr && !options.only_checks) {
        unwinder = std::make_unique<Unwinder>(program, options.unwound_pids, object->walker(),
                                              *kernel_, make_interpreter_(object->walker()));
      }
      object->wait_until_loaded();
      object_ = std::move(object);
      unwinder_ = std::move(unwinder);
    }
    memory_.emplace(program, object_ ? object_->shared_memory() : -1);
  }

  std::unique_ptr<Runner> make_runner(const Program& program, const RunOptions& options,
                                      Printer& printer, Symbols& symbols) override {
    auto tracer = std::make_unique<Tracer>(program, options, object_.get(), memory_.value(),
                                           printer, *kernel_, target_);
    symbols.follow_processes(program);
    tracer->every(second, [&program, &symbols, run = tracer.get()] {
      symbols.forget_ended_processes(program, std::bind_front(&Runner::peek_at, run));
    });
    if (unwinder_) unwinder_->describe_frames_to(symbols);
    return tracer;
  }

 private:
  MakeInterpreterFrames* make_interpreter_;
  std::unique_ptr<Kernel> kernel_ = running_kernel();
  TargetProcess target_;
  std::unique_ptr<LoadedObject> object_;
  std::optional<SharedMemory> memory_;
  std::unique_ptr<Unwinder> unwinder_;
};

}  // namespace

std::unique_ptr<EventSource> events_of_running_kernel(MakeInterpreterFrames* make_interpreter) {
  return std::make_unique<LiveSource>(make_interpreter);
}

}  // namespace corescope
