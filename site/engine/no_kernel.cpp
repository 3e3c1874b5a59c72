// Stands in for the parts of the command that need a running Linux. Each refuses with a message.
#include <fmt/core.h>

#include "runtime/cli/help.h"
#include "runtime/cli/second_run.h"
#include "runtime/live/live_printer.h"
#include "runtime/metrics/publisher.h"
#include "runtime/python/python.h"
#include "runtime/record/record.h"
#include "runtime/run/compile.h"
#include "runtime/run/event_source.h"

namespace corescope {
namespace {

[[noreturn]] void refuse(std::string_view what) {
  throw Error(fmt::format("{} needs corescope on Linux", what),
              "in a browser, scripts run on a recording");
}

// The source of a command line without --replay. It has a kernel, since options are read first.
class NoEvents : public EventSource {
 public:
  Kernel& kernel() override { return *kernel_; }
  void find_target(Target& /*target*/, const std::optional<std::string>& /*command*/) override {
    refuse("live tracing");
  }
  void load(const Program& /*program*/, const RunOptions& /*options*/,
            const std::function<void()>& /*compiled*/) override {
    refuse("live tracing");
  }
  std::unique_ptr<Runner> make_runner(const Program& /*program*/, const RunOptions& /*options*/,
                                      Printer& /*printer*/, Symbols& /*symbols*/) override {
    refuse("live tracing");
  }

 private:
  std::unique_ptr<Kernel> kernel_ = running_kernel();
};

}  // namespace

std::unique_ptr<EventSource> events_of_running_kernel(MakeInterpreterFrames* /*make_interpreter*/) {
  return std::make_unique<NoEvents>();
}

std::unique_ptr<InterpreterFrames> python_interpreter(bpf_object* /*object*/) {
  refuse("live tracing");
}

std::string compile(const Program& /*program*/, Emit /*emit*/) { refuse("compiling to BPF"); }

std::string machine_info(Kernel& /*kernel*/) { refuse("--info without --replay"); }

Output live_view(const Program& /*program*/, Sink& /*sink*/, Renderer& /*renderer*/) {
  refuse("--live");
}

const Extension room_for_recording{};

Recorder make_recorder(const RecordOptions& /*options*/) { refuse("--record"); }

RecordOptions record_options(const std::map<std::string, std::string>& /*flags*/,
                             std::string /*release*/) {
  refuse("--record");
}

std::unique_ptr<Observer> metrics_publisher(std::string /*address*/) { refuse("--serve"); }

std::string output_of_second_run(const RunScript& /*run*/, CommandLine /*line*/,
                                 const std::string& /*label*/) {
  refuse("--base with a recording");
}

}  // namespace corescope
