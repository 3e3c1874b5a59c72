#include "runtime/record/mail.h"

#include <algorithm>
#include <optional>

#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr size_t first_value = 2;  // among a notice's operands, after the mark and the message

bool is_mark(const Value& value) {
  const auto* word = std::get_if<uint64_t>(&value.data);
  return word != nullptr && *word == Taps::mark;
}

// Where one value of a message is found.
struct ValuePlace {
  std::optional<uint32_t> offset;  // among the output's inputs
  std::string constant;
};

}  // namespace

Mail::Mail(Runner& run, const Taps& taps, Receiver receiver)
    : taps_(taps), receiver_(std::move(receiver)) {
  run.printer().watch_notices([this](std::span<Value> operands) { return take_notice(operands); });
  const std::vector<Handoff>& outputs = run.program().outputs;
  for (uint32_t i = 0; i < outputs.size(); ++i) run.take_over_output(i, taker_for(outputs[i]));
}

bool Mail::take_notice(std::span<Value> operands) {
  if (!is_mark(operands[0])) return false;
  const auto message = static_cast<uint32_t>(operands[1].bits());
  std::vector<std::string> bytes;
  for (const Type& type : Taps::types_of(taps_.messages[message])) {
    bytes.push_back(encoded(type, operands[first_value + bytes.size()]));
  }
  std::vector<const char*> values;
  values.reserve(bytes.size());
  for (const std::string& value : bytes) values.push_back(value.data());
  receiver_(message, values);
  return true;
}

Runner::OutputTaker Mail::taker_for(const Handoff& output) {
  const std::vector<Node>& operands = output.body.operands;
  if (!output.body.calls(Builtin::notice) || operands[0].constant() == nullptr ||
      !is_mark(*operands[0].constant())) {
    return {};
  }
  const auto message = static_cast<uint32_t>(operands[1].constant()->bits());
  std::vector<ValuePlace> places;
  for (const Type& type : Taps::types_of(taps_.messages[message])) {
    const Node& value = operands[first_value + places.size()];
    const auto* input = value.as<op::Input>();
    if (value.constant() != nullptr) {
      places.push_back({.constant = encoded(type, *value.constant())});
    } else if (input != nullptr && layout_size(value.type) == layout_size(type)) {
      places.push_back({.offset = layout_offset(output.inputs, input->index)});
    } else {
      return {};
    }
  }
  std::vector<const char*> room(places.size());
  return [this, message, places = std::move(places),
          values = std::move(room)](const char* inputs) mutable {
    std::ranges::transform(places, values.begin(), [inputs](const ValuePlace& place) {
      return place.offset ? inputs + *place.offset : place.constant.data();
    });
    receiver_(message, values);
  };
}

}  // namespace corescope
