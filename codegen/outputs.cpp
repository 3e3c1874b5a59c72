// The staging area is sized from the most that one firing can print. A loop can print without
// bound, so when the area fills up, the firing sends it as one part of a longer item and carries
// on. The parts are tagged with the number of their scratch area, so user space can join them
// again.
#include "codegen/outputs.h"

#include <algorithm>

#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr uint64_t unbounded = uint64_t{1} << 32;
constexpr uint32_t usual_item_bytes = 16 << 10;

// The most output that any one path through some code can send. `then` adds code that runs next,
// and `or_else` adds the other branch of an `if`.
struct Demand {
  uint64_t outputs = 0;
  uint64_t bytes = 0;
  uint64_t largest = 0;

  void then(const Demand& next) {
    *this = {outputs + next.outputs, bytes + next.bytes, std::max(largest, next.largest)};
  }
  void or_else(const Demand& other) {
    *this = {std::max(outputs, other.outputs), std::max(bytes, other.bytes),
             std::max(largest, other.largest)};
  }
};

Demand demand_of(const Program& program, const Node& node) {
  Demand demand;
  if (node.as<op::If>()) {
    demand = demand_of(program, node.operands[1]);
    demand.or_else(demand_of(program, node.operands[2]));
    demand.then(demand_of(program, node.operands[0]));
    return demand;
  }
  for (const Node& operand : node.operands) demand.then(demand_of(program, operand));
  if (const auto* output = node.as<op::Output>()) {
    uint64_t size = sizeof(OutputHeader) + layout_size(program.outputs[output->index].inputs);
    demand.then({1, size, size});
  }
  if ((node.as<op::Loop>() || node.as<op::Each>()) && demand.outputs > 0) {
    demand.outputs = demand.bytes = unbounded;
  }
  return demand;
}

}  // namespace

Outputs::Outputs(Frame& frame, const std::vector<std::vector<const Node*>>& groups)
    : frame_(frame), unit_(frame.unit), ir_(frame.ir) {
  Demand demand;
  for (const std::vector<const Node*>& group : groups) {
    Demand of_group;
    for (const Node* body : group) of_group.then(demand_of(unit_.program, *body));
    demand.or_else(of_group);
  }
  is_staged_ = demand.outputs > 1;
  if (!is_staged_) return;
  uint64_t usual = std::min(usual_item_bytes, unit_.program.ring_bytes / 4);
  capacity_ = std::min(demand.bytes, std::max(usual, demand.largest));
  may_overflow_ = demand.bytes > capacity_;
  most_outputs_ = std::min<uint64_t>(demand.outputs, capacity_ / sizeof(OutputHeader));
  bytes_offset_ = frame.reserve_scratch(capacity_);
  sites_offset_ = frame.reserve_scratch(8 * most_outputs_);
}

// Waking the reader costs far more than writing a record, so the reader says when it wants that.
Reg Outputs::send_item(Reg item, Reg size) {
  Reg wake_at = unit_.shared(offsetof(Control, wake_at));
  Reg ring = ir_.symbol("ring");
  Reg flags = ir_.local();
  ir_.store(flags, uint64_t{BPF_RB_NO_WAKEUP});
  Reg wanted = ir_.load_afresh(wake_at);
  ir_.when(wanted != 0, [&] {
    Reg waiting = ir_.helper(BPF_FUNC_ringbuf_query, {ring, uint64_t{BPF_RB_AVAIL_DATA}}) + size;
    ir_.rarely(wanted <= waiting, [&] {
      ir_.store(wake_at, 0);
      ir_.store(flags, uint64_t{BPF_RB_FORCE_WAKEUP});
    });
  });
  return ir_.helper(BPF_FUNC_ringbuf_output, {ring, item, size, ir_.load(flags)}) != 0;
}

void Outputs::send(const Node& node, const std::function<void(Reg)>& fill) {
  const uint32_t index = node.as<op::Output>()->index;
  const uint32_t size = sizeof(OutputHeader) + layout_size(unit_.program.outputs[index].inputs);
  // A record is built where it is staged, unless something could come between its start and its
  // end.
  const bool is_in_place = is_staged_ && !unit_.frugal && !any_node(node, [&](const Node& part) {
                             return (&part != &node && part.as<op::Output>()) ||
                                    part.as<op::Leave>() || part.calls(Builtin::exit);
                           });
  const Reg record = is_in_place ? stage(size, node.site) : frame_.temporary(size);
  fill(record + sizeof(OutputHeader));
  ir_.store(record, index);
  if (!is_staged_) {
    ir_.rarely(send_item(record, size), [&] { unit_.lose(node.site, Loss::ring_full); });
  } else if (!is_in_place) {
    unit_.copy(stage(size, node.site), record, size);
  }
}

Reg Outputs::stage(uint32_t size, uint32_t site) {
  Reg used = frame_.scratch(offsetof(ScratchHeader, staged_bytes));
  Reg outputs = frame_.scratch(offsetof(ScratchHeader, staged_outputs));
  if (may_overflow_) ir_.rarely(capacity_ - size < ir_.load(used), [&] { send_staged(true); });
  Reg offset = ir_.load(used);
  ir_.store(used, offset + size);
  Reg count = ir_.load(outputs);
  ir_.store(outputs, count + 1);
  ir_.store(frame_.scratch(sites_offset_) + (ir_.clamp(count, most_outputs_ - 1) << 3), site);
  return frame_.scratch(bytes_offset_) + ir_.clamp(offset, capacity_ - size);
}

void Outputs::send_staged(bool more_follows) {
  // The verifier checks a global function once, but a static one again at every call. Any output
  // may call this one to make room, so it is global.
  uint32_t end = sites_offset_ + 8 * most_outputs_;
  std::string shape = std::to_string(capacity_) + "_" + std::to_string(most_outputs_);
  Signature send{
      .name = "send_staged_" + shape, .parameters = {end, Signature::integer}, .is_global = true};
  Signature count{.name = "count_lost_" + shape,
                  .parameters = {Signature::integer, Signature::integer}};
  auto count_lost = [&](const std::vector<Reg>& arguments) {
    Reg index = ir_.clamp(extend(arguments[0], 4, false), most_outputs_ - 1);
    Reg site = ir_.load(ir_.load_pointer(arguments[1]) + sites_offset_ + (index << 3));
    unit_.lose(ir_.clamp(site, unit_.program.sites.size() - 1), Loss::ring_full);
    return 0;
  };
  Reg function = unit_.function(send, [&](const std::vector<Reg>& arguments) {
    Reg area = arguments[0];
    Reg more = arguments[1];
    ir_.when(area == 0, [&] { ir_.finish(0); });
    Reg used = area + offsetof(ScratchHeader, staged_bytes);
    Reg outputs = area + offsetof(ScratchHeader, staged_outputs);
    Reg sent_part = area + offsetof(ScratchHeader, sent_part);
    ir_.when((ir_.load(sent_part) | more) != 0, [&] {
      Reg stream = ir_.load(area + offsetof(ScratchHeader, stream));
      ir_.store(area + bytes_offset_ + offsetof(OutputHeader, part), (stream + 1) << 1 | more, 4);
      ir_.store(sent_part, more);
    });
    ir_.rarely(send_item(area + bytes_offset_, ir_.clamp(ir_.load(used), capacity_)), [&] {
      Reg environment = ir_.local(true);
      ir_.store(environment, area);
      ir_.helper(BPF_FUNC_loop,
                 {ir_.load(outputs), unit_.function(count, count_lost), environment, 0});
    });
    ir_.store(used, 0);
    ir_.store(outputs, 0);
    return 0;
  });
  ir_.call(function, {frame_.scratch(0), more_follows ? 1U : 0U});
}

void Outputs::flush() {
  if (!is_staged_) return;
  ir_.when(ir_.load(frame_.scratch(offsetof(ScratchHeader, staged_bytes))) != 0,
           [&] { send_staged(false); });
}

void Outputs::request_exit(Reg status) {
  ir_.when(ir_.exchange(unit_.shared(offsetof(Control, gate_open)), 0) != 0, [&] {
    ir_.store(unit_.shared(offsetof(Control, stop_time)), ir_.helper(BPF_FUNC_ktime_get_boot_ns));
  });
  // The reader drains the ring once more when it sees the request, so the outputs go first.
  flush();
  ir_.compare_exchange(unit_.shared(offsetof(Control, exit_request)), 0, (status & 0xff) + 1);
  if (unit_.program.ring_bytes == 0) return;
  ir_.when(ir_.exchange(unit_.shared(offsetof(Control, wake_at)), 0) != 0, [&] {
    Reg item = ir_.pointer_helper(BPF_FUNC_ringbuf_reserve, {ir_.symbol("ring"), 8, 0});
    ir_.when(item != 0,
             [&] { ir_.helper(BPF_FUNC_ringbuf_discard, {item, uint64_t{BPF_RB_FORCE_WAKEUP}}); });
  });
}

}  // namespace corescope
