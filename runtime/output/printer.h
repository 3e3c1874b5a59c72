// The interface of an output format. The run and the evaluator tell a Printer what happened, and it
// decides how that looks.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "frontend/program/program.h"
#include "runtime/maps/map_store.h"
#include "runtime/maps/run_clock.h"
#include "runtime/output/renderer.h"
#include "runtime/output/sink.h"
#include "system/base/diagnostics.h"

namespace corescope {

// One line of the loss report.
struct LossRecord {
  std::string cause;  // a name that does not change, such as "ring_full"
  uint32_t line = 0;  // of the script; 0 for none
  uint64_t count = 0;
  std::string message;  // the whole text for stderr, without its last newline
};

// The arguments of `print(@map, top, divisor)`, each 0 for none.
struct MapView {
  uint64_t top = 0;
  uint64_t divisor = 0;
};

class Printer {
 public:
  Printer(Sink& sink, Renderer& renderer) : sink_(sink), renderer_(renderer) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  // The run calls these. It calls `start` before `begin` runs and `banner` once tracing is on, and
  // neither of them with -q.
  virtual void use_clock(RunClock& /*clock*/) {}               // before all else
  virtual void use_subject(const std::string& /*subject*/) {}  // what is traced, for a title
  virtual void start(uint32_t /*probes*/) {}
  void banner(uint32_t probes);
  // Reports a loss on stderr. A format may record it in the results too, as JSON does.
  virtual void loss(const LossRecord& record);
  // Called when tracing has stopped, before `end` runs.
  virtual void stop() {}
  // What the format itself had to leave out, for the loss report.
  virtual std::vector<LossRecord> losses() { return {}; }
  // Called last, after the maps and the losses. It writes whatever the format has held back, and
  // flushes.
  virtual void finish() { sink_.flush(); }

  // The evaluator calls these. `kind` is the record's type in JSON: "printf", "time", "cat", "join"
  // or "syscall".
  virtual void text(std::string_view kind, std::string_view text) = 0;
  // What a `printf` printed, with the arguments that came after its format.
  virtual void formatted(std::string_view printed, std::span<const Node> /*arguments*/,
                         std::span<const Value> /*values*/) {
    text("printf", printed);
  }
  // A line of a table. There is a name for each of its values, which is "" for one that is only
  // decoration. A heading has none.
  virtual void row(std::string_view printed, std::span<const Value> /*names*/,
                   std::span<const Node> /*arguments*/, std::span<const Value> /*values*/) {
    text("printf", printed);
  }
  virtual void value(const Type& type, const Value& value) = 0;
  virtual void map(const Map& map, std::vector<MapEntry> entries, MapView view) = 0;
  // Called just before `clear` or `zero` empties the map.
  virtual void emptying(const Map& map) {
    if (emptying_watcher_) emptying_watcher_(map);
  }
  virtual void before_final_maps() {}
  // See frontend/notices/notices.h. The printer may move from the operands.
  virtual void notice(const Node& /*call*/, std::span<Value> /*operands*/) {}
  virtual void message(Severity severity, Span span, std::string_view text);

  // For an observer that must see what a map holds before it is emptied.
  void watch_emptying(std::function<void(const Map&)> watcher) {
    emptying_watcher_ = std::move(watcher);
  }

  // The evaluator hands in its notices here. One for which a watcher gives true goes no further.
  void notify(const Node& call, std::span<Value> operands) {
    for (const auto& watcher : notice_watchers_) {
      if (watcher(operands)) return;
    }
    notice(call, operands);
  }
  void watch_notices(std::function<bool(std::span<Value>)> watcher) {
    notice_watchers_.push_back(std::move(watcher));
  }

  Sink& sink() { return sink_; }
  Renderer& renderer() { return renderer_; }

 protected:
  // Writes one line to stderr.
  virtual void note(const std::string& line);

 private:
  Sink& sink_;
  Renderer& renderer_;
  std::function<void(const Map&)> emptying_watcher_;
  std::vector<std::function<bool(std::span<Value>)>> notice_watchers_;
};

// A `print` in a kernel probe may print a copy of a map. This gives the map itself.
const Map& original_of(const Program& program, const Map& map);

}  // namespace corescope
