// An optional feature that looks at a run while it goes on, such as the metrics server or the live
// view. The run knows nothing about its observers: each one asks to be called when it needs to be.
#pragma once

#include <memory>

#include "runtime/run/runner.h"

namespace corescope {

class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // Called once, before the run starts. The observer can register timers with `run.every` and
  // descriptors with `run.events()`. It is destroyed before the run is.
  virtual void observe(Runner& run) = 0;
  virtual void finish() {}  // after the run, unless that has thrown
};

// Gives the run to a printer, which is made before the run is.
class RunFinder : public Observer {
 public:
  explicit RunFinder(Runner*& found) : found_(found) {}
  void observe(Runner& run) override { found_ = &run; }

 private:
  Runner*& found_;
};

// What an output format consists of. Most formats only print what the script gives them, and have
// no observer.
struct Output {
  std::unique_ptr<Printer> printer;
  std::unique_ptr<Observer> observer = nullptr;
};

}  // namespace corescope
