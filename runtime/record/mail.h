// Receives the messages of the taps, and hands on their values as bytes (frontend/types/layout.h).
//
// Nearly every message is an output of a kernel probe that holds those bytes already. It is taken
// straight from the ring, since the evaluator would spend most of the recorder's time on unpacking
// it. Any other, such as one from `begin`, comes from the evaluator as a notice.
#pragma once

#include <functional>
#include <span>

#include "runtime/record/taps.h"
#include "runtime/run/runner.h"

namespace corescope {

class Mail {
 public:
  using Values = std::span<const char* const>;
  // `message` is an index into Taps::messages.
  using Receiver = std::function<void(uint32_t message, Values values)>;

  Mail(Runner& run, const Taps& taps, Receiver receiver);
  Mail(const Mail&) = delete;
  Mail& operator=(const Mail&) = delete;

 private:
  bool take_notice(std::span<Value> operands);
  // Gives an empty function unless the output does nothing but send a message.
  Runner::OutputTaker taker_for(const Handoff& output);

  const Taps& taps_;
  Receiver receiver_;
};

}  // namespace corescope
