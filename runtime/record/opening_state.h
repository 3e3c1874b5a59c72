// What a flight recorder's window must open with. A tool learns of each thread from `thread:found`
// and of each CPU from `cpu:found`, which fire when the run starts and are soon out of the window.
// So the firings that leave the window are folded into the latest state of each thread and CPU, and
// the window opens with those events, made anew from that state.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/recordings/firings.h"

namespace corescope {

class OpeningState {
 public:
  explicit OpeningState(const recording::Contents& contents);

  // Whether the script handles any of the events that a window opens with.
  bool is_needed() const { return !subjects_.empty(); }
  // `chunk` is the content of the FIRE chunk that leaves the window.
  void take_in(std::string_view chunk);

  using Visit = std::function<void(const Type& type, const Value& value)>;
  // The contents of FIRE chunks with the opening events. `visit` sees each of their values.
  std::vector<std::string> chunks(uint64_t time, const Visit& visit) const;

 private:
  struct Change;
  // Values are kept as they are encoded, by the name of their field.
  using Values = std::map<std::string_view, std::string>;
  struct Subject {
    uint32_t opening_event;
    std::string_view key;
    std::map<std::string, Values> by_key;
  };
  struct Rule {
    size_t subject;
    const Change* change;
  };

  static std::span<const Change> changes();
  void apply(const Rule& rule, const recording::Record& record);

  const recording::Contents& contents_;
  std::vector<Subject> subjects_;
  std::vector<std::vector<Rule>> rules_;  // by event
};

}  // namespace corescope
