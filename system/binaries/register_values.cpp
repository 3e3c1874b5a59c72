#include "system/binaries/register_values.h"

#include <unordered_set>

namespace corescope {
namespace {

class RegisterTracker {
 public:
  using Values = std::set<RegisterValue>;

  explicit RegisterTracker(const FlowGraph& graph) : graph_(graph) {}

  Values results(const Instruction& instruction, int depth) {
    const Computation& computation = instruction.computation;
    if (computation.kind == Computation::Kind::other || depth > deepest) return {{}};
    // An instruction that is met again on the way, as in a loop, gives an unknown value.
    const auto [known, is_new] = results_.try_emplace(instruction.address, Values{{}});
    if (!is_new) return known->second;

    Values sums = {computation.offset_is_address ? RegisterValue{Kind::address, computation.offset}
                                                 : RegisterValue{}};
    bool has_term = computation.offset_is_address;
    for (const bool is_index : {false, true}) {
      const int number = is_index ? computation.index : computation.base;
      if (number == no_register) continue;
      Values longer;
      for (RegisterValue term : values_before(instruction.address, number, depth)) {
        if (is_index) term = as_index(term, computation);
        for (const RegisterValue& sum : sums) longer.insert(has_term ? add(sum, term) : term);
      }
      sums = longer.size() <= most_values ? longer : Values{{}};
      has_term = true;
    }
    Values results;
    for (RegisterValue sum : sums) {
      if (!computation.offset_is_address && computation.offset != 0) {
        sum = sum.kind == Kind::pointer ? RegisterValue{} : moved(sum, computation.offset);
      }
      results.insert(computation.kind == Computation::Kind::load ? load(sum, computation) : sum);
    }
    return known->second = results;
  }

 private:
  using Kind = RegisterValue::Kind;
  static constexpr int deepest = 8;
  static constexpr size_t most_values = 1024;

  Values values_before(uint64_t address, int number, int depth) {
    Values values;
    std::unordered_set<uint64_t> seen;
    for (std::vector<uint64_t> pending = {address}; !pending.empty();) {
      const auto ways = graph_.predecessors.find(pending.back());
      pending.pop_back();
      if (ways == graph_.predecessors.end()) continue;
      for (const uint64_t before : ways->second) {
        if (!seen.insert(before).second) continue;
        const Instruction& instruction = graph_.instructions.at(before);
        if ((instruction.written_registers >> number & 1) == 0) {
          pending.push_back(before);
        } else {
          values.merge(instruction.computation.result == number ? results(instruction, depth + 1)
                                                                : Values{{}});
        }
      }
    }
    return values.empty() ? Values{{}} : values;
  }

  static RegisterValue moved(RegisterValue value, uint64_t distance) {
    if (value.kind != Kind::unknown) value.address += distance;
    return value;
  }

  static RegisterValue as_index(RegisterValue value, const Computation& computation) {
    const uint8_t width = computation.kind == Computation::Kind::sum ? computation.width : 8;
    if (value.kind != Kind::entry || value.address != 0) {
      return computation.shift == 0 && width == 8 ? value : RegisterValue{};
    }
    if (width < value.width) return {};
    if (width == value.width && width < 8) value.is_signed = computation.is_signed;
    value.shift += computation.shift;
    return value;
  }

  static RegisterValue add(RegisterValue left, RegisterValue right) {
    const auto is_anchored = [](const RegisterValue& value) {
      return value.kind == Kind::address || value.kind == Kind::near_address;
    };
    if (!is_anchored(left)) std::swap(left, right);
    if (!is_anchored(left) || is_anchored(right)) return {};
    if (left.kind == Kind::address && right.kind == Kind::entry) return moved(right, left.address);
    return {Kind::near_address, left.address};
  }

  static RegisterValue load(const RegisterValue& place, const Computation& computation) {
    if (place.kind == Kind::address && computation.width == 8)
      return {Kind::pointer, place.address};
    // The index may itself come from a table.
    const bool is_indexed =
        place.kind == Kind::near_address || (place.kind == Kind::entry && place.address != 0);
    if (!is_indexed) return {};
    return {.kind = Kind::entry,
            .table = place.address,
            .width = computation.width,
            .is_signed = computation.is_signed};
  }

  const FlowGraph& graph_;
  std::map<uint64_t, Values> results_;
};

}  // namespace

std::set<RegisterValue> results_of(const FlowGraph& graph, const Instruction& instruction) {
  return RegisterTracker(graph).results(instruction, 0);
}

}  // namespace corescope
