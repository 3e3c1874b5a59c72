// Both the stack and the scratch area are allocated by moving an offset forwards, and a Mark moves
// it back. Their sizes are the highest offsets reached, so they are known only when a function is
// done.
#include "codegen/frame.h"

#include <algorithm>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

// Several firings can be in progress on one CPU: one for each level of interrupt, and one for each
// task that was preempted inside a uprobe.
constexpr uint32_t areas_per_cpu = 6;
constexpr uint32_t most_scratch_bytes = 4 << 20;
constexpr uint32_t cache_line = 64;
// Enough for the key and the temporaries of a map operation that is a function of its own.
constexpr uint32_t most_frugal_stack_bytes = 96;

}  // namespace

Frame::Mark::Mark(Frame& frame)
    : frame_(frame),
      stack_used_(frame.functions_.back().stack_used),
      scratch_used_(frame.scratch_used_) {}

Frame::Mark::~Mark() {
  frame_.functions_.back().stack_used = stack_used_;
  frame_.scratch_used_ = scratch_used_;
}

Frame::Frame(Unit& unit, Reg context, uint32_t stack_budget) : unit(unit), ir(unit.ir) {
  if (unit.frugal) stack_budget = std::min(stack_budget, most_frugal_stack_bytes);
  functions_.push_back({.context = context,
                        .scratch = ir.placeholder(),
                        .stack = ir.stack(),
                        .stack_budget = stack_budget});
}

bool Frame::stack_has_room(uint32_t size) const {
  return functions_.back().stack_used + size <= functions_.back().stack_budget;
}

Reg Frame::temporary(uint32_t size) {
  return size == 0 || stack_has_room(size) ? stack(size) : scratch(reserve_scratch(size));
}

Reg Frame::stack(uint32_t size) {
  Function& function = functions_.back();
  Reg address = function.stack + function.stack_used;
  function.stack_used += size;
  function.stack_peak = std::max(function.stack_peak, function.stack_used);
  return address;
}

uint32_t Frame::reserve_scratch(uint32_t size) {
  uint32_t offset = scratch_used_;
  scratch_used_ += size;
  if (scratch_used_ > most_scratch_bytes) {
    throw Error(ir.place(), "this probe holds more than the limit of 4 MB of values at once",
                "lower max_strlen, or keep fewer strings in variables");
  }
  scratch_peak_ = std::max(scratch_peak_, scratch_used_);
  return offset;
}

Reg Frame::word(Reg value) {
  Reg address = temporary(8);
  ir.store(address, value);
  return address;
}

std::optional<Reg> Frame::last_found(uint32_t map) {
  constexpr size_t most = 3;
  std::map<uint32_t, Reg>& known = functions_.back().last_found;
  if (known.contains(map)) return known.at(map);
  if (known.size() == most || unit.frugal) return std::nullopt;
  return known[map] = ir.local();
}

Reg Frame::instant(bool wants_short_code) {
  std::optional<Reg>& known = functions_.back().instant;
  if (!known) known = ir.local();
  const Signature signature{
      .name = "instant", .parameters = {Signature::integer}, .is_global = true};
  const auto unless_known = [&](const std::vector<Reg>& time) {
    return ir.choose(time[0] == 0, [&] { return unit.elapsed(); }, [&] { return time[0]; });
  };
  const Reg time = ir.load(*known);
  ir.store(*known, wants_short_code && !unit.frugal
                       ? ir.call(unit.function(signature, unless_known), {time})
                       : unless_known({time}));
  return ir.load(*known);
}

Reg Frame::callback(uint32_t arguments, const std::function<void(const std::vector<Reg>&)>& body) {
  static uint32_t count = 0;
  Signature signature{.name = "loop_" + std::to_string(count++),
                      .parameters = std::vector<uint32_t>(arguments + 1, Signature::integer)};
  return ir.define_function(signature, [&](const std::vector<Reg>& values) {
    Reg shared = values.back();
    functions_.push_back({.context = ir.load_pointer(shared),
                          .scratch = ir.load_pointer(shared + 8),
                          .environment = shared,
                          .stack = ir.stack(),
                          .stack_budget = unit.frugal ? 0 : small_stack_budget});
    body(values);
    ir.resize_stack(functions_.back().stack, functions_.back().stack_peak);
    functions_.pop_back();
    return 0;
  });
}

// The environment hands the context and the scratch area to a callback. It must be on the stack,
// since the verifier takes a pointer that is loaded from anywhere else for a plain number.
Reg Frame::environment() {
  if (depth() > 0) return functions_.back().environment;
  Reg address = stack(16);
  ir.store(address, context());
  ir.store(address + 8, scratch(0));
  return address;
}

void Frame::loop(Reg site, const std::function<void(Block stop)>& round) {
  if (functions_.back().resume_at) return inner_loop(round);
  const Mark mark(*this);
  const uint32_t resume_at = reserve_scratch(unit.frugal ? 8 : 0);
  if (unit.frugal) ir.store(scratch(resume_at), 0);
  Reg function = callback(1, [&](const std::vector<Reg>& arguments) {
    Block stop = ir.block();
    Block cut_off = ir.block();
    ir.jump_if(extend(arguments[0], 4, false) == most_rounds - 1, cut_off);
    if (unit.frugal) {
      share_with_inner_loops(resume_at, [&] { round(stop); });
    } else {
      round(stop);
    }
    ir.finish(0);
    ir.resume(cut_off);
    unit.lose(site, Loss::loop_bound);
    ir.resume(stop);
    ir.finish(1);
  });
  ir.helper(BPF_FUNC_loop, {most_rounds, function, environment(), 0});
}

// The jump to the inner loops runs first, but can be emitted only once `body` has listed them.
void Frame::share_with_inner_loops(uint32_t resume_at, const Ir::Action& body) {
  functions_.back().resume_at = resume_at;
  Block choice = ir.block();
  Block start = ir.block();
  ir.jump(choice);
  ir.resume(start);
  body();
  ir.finish(0);
  ir.resume(choice);
  Reg wanted = ir.load(scratch(resume_at));
  ir.store(scratch(resume_at), 0);
  ir.dispatch(wanted, functions_.back().inner_loops, start);
}

void Frame::inner_loop(const std::function<void(Block stop)>& round) {
  Block start = ir.block();
  Block stop = ir.block();
  const uint64_t number = functions_.back().inner_loops.size() + 1;
  functions_.back().inner_loops.emplace_back(number, start);
  const uint32_t resume_at = functions_.back().resume_at.value_or(0);
  ir.resume(start);
  round(stop);
  ir.store(scratch(resume_at), number);
  ir.finish(0);
  ir.resume(stop);
}

// Tries this CPU's areas in turn, and takes the first whose `claimed` word it can change from 0
// to 1.
Reg Frame::claim_scratch(Reg site, Block failed) {
  Reg key = ir.stack();
  ir.resize_stack(key, 8);
  Reg found = ir.local(true);
  Block claimed = ir.block();
  Reg first = ir.helper(BPF_FUNC_get_smp_processor_id) * areas_per_cpu;
  ir.repeat(areas_per_cpu, [&](Reg index) {
    ir.store(key, first + index, 4);
    Reg area = ir.pointer_helper(BPF_FUNC_map_lookup_elem, {ir.symbol("scratch"), key});
    ir.when(area != 0, [&] {
      ir.store(found, area);
      ir.jump_if(ir.exchange(area, 1) == 0, claimed);
    });
  });
  unit.lose(site, Loss::scratch_busy);
  ir.jump(failed);

  ir.resume(claimed);
  Reg area = ir.load_pointer(found);
  ir.store(
      area + offsetof(ScratchHeader, stream),
      ir.load(key, 4) + uint64_t{unit.part.index} * areas_per_cpu * unit.program.possible_cpus);
  constexpr uint32_t fresh = offsetof(ScratchHeader, iterations);
  unit.zero(area + fresh, sizeof(ScratchHeader) - fresh);
  return area;
}

void Frame::close(Reg site, const Ir::Action& last) {
  Reg held = ir.local(true);
  Block done = ir.block();
  bool has_scratch = ir.fill_placeholder(functions_.back().scratch, [&] {
    Reg area = claim_scratch(site, done);
    ir.store(held, area);
    return area;
  });
  if (has_scratch) {
    functions_.back().scratch = ir.load_pointer(held);
    ir.jump_if(scratch(0) == 0, done);
    if (last) last();
    ir.barrier();
    ir.store(scratch(offsetof(ScratchHeader, claimed)), 0);
    unit.scratch_bytes = std::max(unit.scratch_bytes, scratch_peak_);
  }
  ir.resume(done);
  ir.resize_stack(functions_.back().stack, functions_.back().stack_peak);
}

void define_scratch_map(Unit& unit) {
  if (unit.scratch_bytes == 0) return;
  // A per-CPU array would limit an area to 32 KB.
  unit.ir.define_map("scratch", {.type = BPF_MAP_TYPE_ARRAY,
                                 .key_size = 4,
                                 .value_size = (unit.scratch_bytes / cache_line + 1) * cache_line,
                                 .max_entries = unit.program.possible_cpus * areas_per_cpu});
}

}  // namespace corescope
