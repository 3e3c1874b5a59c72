#include "system/binaries/function_flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "system/base/diagnostics.h"
#include "system/binaries/eh_frame.h"

namespace corescope {
namespace {

// What follows a call that never returns need not be code.
bool may_return(const MachineCode& code, uint64_t callee) {
  using Flow = Instruction::Flow;
  if (const std::optional<uint64_t> stub = code.stub_slot(callee)) {
    const auto slot = code.linking().slots.find(*stub);
    return slot == code.linking().slots.end() || !is_import_that_never_returns(slot->second.symbol);
  }
  const std::optional<CodeRange> range = code.range_at(callee);
  if (!range || range->exception_table != 0) return true;
  Flow last = Flow::next;
  for (uint64_t at = range->start; at < range->end;) {
    const std::optional<Instruction> one = code.instruction_at(at);
    if (!one || one->flow == Flow::returns || one->flow == Flow::indirect_jump) return true;
    if (one->target != 0 && one->flow != Flow::call && !range->holds(one->target)) return true;
    if (!one->is_padding) last = one->flow;
    at = one->end();
  }
  return last == Flow::next || last == Flow::branch;  // it runs on into the next function
}

class FlowSearch {
 public:
  FlowSearch(const MachineCode& code, const IsFrameless& is_frameless, uint64_t entry)
      : code_(code), is_frameless_(is_frameless), entry_(entry), is_go_(code.is_go(entry)) {}

  FunctionFlow run() && {
    const std::optional<CodeRange> range = code_.range_at(entry_);
    const CodeRange main_part = range ? *range : code_.gap_at(entry_).value();
    neighbour_ = code_.range_at(main_part.next_described);
    add_part(main_part);
    pending_.push_back(entry_);
    do {
      follow_pending();
      follow_tables();
      if (pending_.empty()) follow_tables_of_labels();
      if (pending_.empty()) run_on_into_next_function();
    } while (!pending_.empty());
    return std::move(flow_);
  }

 private:
  using Flow = Instruction::Flow;

  void obstruct(const std::string& reason) {
    if (flow_.obstacle.empty()) flow_.obstacle = reason;
  }

  std::optional<bool> is_frameless(uint64_t address) const {
    return is_frameless_ ? is_frameless_(address) : std::nullopt;
  }

  void add_part(const CodeRange& part) {
    flow_.parts.push_back(part);
    for (const Instruction& instruction : code_.function_around(part.start)) {
      if (instruction.data != 0) operand_addresses_.insert(instruction.data);
      const bool is_read = instruction.computation.kind != Computation::Kind::sum;
      if (is_read && part.holds(instruction.data)) data_.insert(instruction.data);
      decoded_in_a_row_.insert(instruction.address);
      // Go resumes a function that has recovered from a panic at this call, which nothing jumps to.
      if (is_go_ && instruction.flow == Flow::call &&
          code_.name_at(instruction.target) == "runtime.deferreturn") {
        pending_.push_back(instruction.address);
      }
    }
    for (const uint64_t address : leaving_jumps_) {
      const Instruction& jump = flow_.instructions.at(address);
      if (part.holds(jump.target)) go(jump, jump.target);
    }
    if (part.exception_table == 0) return;
    try {
      for (const uint64_t pad : read_landing_pads(code_.file(), part.exception_table, part.start)) {
        if (flow_.is_inside(pad) || enter_cold_part(pad)) pending_.push_back(pad);
      }
    } catch (const Error&) {
      obstruct("has a table of exception handlers that cannot be read");
    }
  }

  // In a stripped file a cold part has no name, but .eh_frame describes it right after its
  // function. Taking a cold part without a frame for a tail call would cost more probes, no more.
  bool enter_cold_part(uint64_t address) {
    const std::optional<CodeRange> range = code_.range_at(address);
    if (!range || is_go_ || code_.stub_slot(address)) return false;
    const std::string_view name = code_.name_at(address);
    const bool is_cold = !name.empty()
                             ? is_cold_part(name)
                             : neighbour_ && range->start == neighbour_->start &&
                                   (address != range->start || is_frameless(address) == false);
    if (is_cold) add_part(*range);
    return is_cold;
  }

  void go(const Instruction& from, uint64_t to) {
    flow_.predecessors[to].push_back(from.address);
    if (!flow_.instructions.contains(to)) pending_.push_back(to);
  }

  void follow_pending() {
    while (!pending_.empty()) {
      const uint64_t address = pending_.back();
      pending_.pop_back();
      if (flow_.instructions.contains(address)) continue;
      if (const std::optional<Instruction> instruction = code_.instruction_at(address)) {
        visit(flow_.instructions[address] = through_thunk(*instruction));
      } else {
        obstruct(fmt::format("has bytes at {:#x} that are no known instruction", address));
      }
    }
  }

  // A jump to a retpoline, as in `jmp __x86_return_thunk`, does what the retpoline does.
  Instruction through_thunk(Instruction jump) const {
    if (jump.flow != Flow::jump || flow_.is_inside(jump.target)) return jump;
    const std::optional<Instruction> thunk = code_.instruction_at(jump.target);
    if (!thunk || !thunk->is_retpoline) return jump;
    jump.flow = thunk->flow;
    jump.computation = thunk->computation;
    jump.target = 0;
    return jump;
  }

  void visit(const Instruction& instruction) {
    switch (instruction.flow) {
      case Flow::call:
        has_calls_ = true;
        if (returns_from(instruction)) go_on_after(instruction);
        return;
      case Flow::next:
        return go_on_after(instruction);
      case Flow::branch:
        go_on_after(instruction);
        [[fallthrough]];
      case Flow::jump:
        if (flow_.is_inside(instruction.target) || enter_cold_part(instruction.target)) {
          go(instruction, instruction.target);
        } else {
          leaving_jumps_.push_back(instruction.address);
        }
        return;
      case Flow::indirect_jump:
        return indirect_jumps_.push_back(instruction.address);
      case Flow::returns:
      case Flow::traps:
        return;
    }
  }

  bool returns_from(const Instruction& call) {
    if (!flow_.is_inside(call.end()) || operand_addresses_.contains(call.end())) return false;
    if (call.target == 0) return true;
    // A call to the next instruction only learns its own address.
    if (!flow_.parts[0].is_gap && flow_.is_inside(call.target) &&
        call.target != flow_.parts[0].start && call.target != call.end()) {
      if (code_.instruction_at(call.target).value_or(Instruction{}).is_retpoline) return true;
      obstruct(fmt::format("calls into its own code, at {:#x}", call.address));
      return false;
    }
    const auto [callee, is_new] = callees_.try_emplace(call.target);
    if (is_new) callee->second = may_return(code_, call.target);
    return callee->second;
  }

  // Compiled code gets to its end only after a call that never returns, which the search cannot
  // always tell.
  void go_on_after(const Instruction& instruction) {
    if (flow_.is_inside(instruction.end())) return go(instruction, instruction.end());
    last_instruction_ = instruction.address;
  }

  // In assembly, `__memcpy_chk` makes its check and then runs on into `memcpy`.
  void run_on_into_next_function() {
    if (last_instruction_ == 0 || has_calls_) return;
    const Instruction& last = flow_.instructions.at(std::exchange(last_instruction_, 0));
    std::optional<Instruction> next = code_.instruction_at(last.end());
    while (next && next->is_padding && next->flow == Flow::next && !code_.range_at(next->address)) {
      next = code_.instruction_at(next->end());
    }
    const std::optional<CodeRange> range = next ? code_.range_at(next->address) : std::nullopt;
    if (!range) return obstruct("runs on into code that belongs to no function");
    if (!flow_.is_inside(range->start)) add_part(*range);
    flow_.runs_into_another = true;
    go(last, next->address);
  }

  // A way that is found later can bring a jump another table, so each round asks again.
  void follow_tables() {
    for (const uint64_t address : indirect_jumps_) {
      const Instruction& jump = flow_.instructions.at(address);
      for (const RegisterValue& value : results_of(flow_, jump)) {
        if (!followed_.emplace(address, value).second) continue;
        for (const uint64_t target : targets_of(value)) {
          flow_.table_jumps.insert(address);
          go(jump, target);
        }
      }
    }
  }

  // An interpreter may keep the addresses of its labels in its data, and jump to them from there.
  // It has first taken them from a table of pointers.
  void follow_tables_of_labels() {
    if (flow_.table_jumps.size() == indirect_jumps_.size()) return;
    for (const uint64_t table : std::set(operand_addresses_)) {
      const RegisterValue value{.kind = RegisterValue::Kind::entry, .table = table, .width = 8};
      if (table % 8 != 0 || !followed_.emplace(0, value).second) continue;
      for (const uint64_t label : targets_of(value)) {
        if (flow_.instructions.contains(label)) continue;
        flow_.has_table_of_labels = true;
        pending_.push_back(label);
      }
    }
  }

  // A table has no marked end. It is read until an entry leads to no instruction of this function.
  // One of distances also ends where the next starts, whose entries are counted from elsewhere.
  std::set<uint64_t> targets_of(const RegisterValue& value) {
    if (value.kind == RegisterValue::Kind::address && flow_.is_inside(value.address) &&
        value.address != flow_.parts[0].start) {
      return {value.address};
    }
    if (value.kind != RegisterValue::Kind::entry) return {};
    if (flow_.is_inside(value.table)) data_.insert(value.table);
    const auto next = operand_addresses_.upper_bound(value.table);
    const uint64_t most_bytes = 8 * (flow_.parts[0].end - flow_.parts[0].start) + (64 << 10);
    const uint64_t end =
        std::min(next != operand_addresses_.end() && value.width < 8 ? *next : UINT64_MAX,
                 value.table + most_bytes);
    std::set<uint64_t> targets;
    for (uint64_t at = value.table; at < end; at += value.width) {
      const std::optional<uint64_t> entry = read_entry(at, value);
      if (!entry) break;
      const uint64_t target = value.address + (*entry << value.shift);
      if (is_case(target)) {
        targets.insert(target);
      } else if (std::ranges::count(flow_.parts, target, &CodeRange::end) == 0) {
        break;  // but compilers send a case that cannot occur to the end of the function
      }
    }
    return targets;
  }

  std::optional<uint64_t> read_entry(uint64_t address, const RegisterValue& form) const {
    const std::string bytes = code_.read(address, form.width);
    if (bytes.empty() || form.width > 8) return std::nullopt;
    if (form.width == 8) return code_.file().pointer_at(address);
    uint64_t entry = 0;
    memcpy(&entry, bytes.data(), bytes.size());
    const int unused_bits = 64 - 8 * form.width;
    return form.is_signed ? static_cast<int64_t>(entry << unused_bits) >> unused_bits : entry;
  }

  // What lies past a table's end can look like an entry. That does no harm as long as it leads to
  // an instruction, which decoding in a row can tell up to the first data in the function.
  bool is_case(uint64_t target) {
    if (!flow_.is_inside(target) && !may_be_own_cold_part(target)) return false;
    if (target == flow_.parts[0].start || !decoded_in_a_row_.contains(target)) return false;
    const auto data = data_.lower_bound(code_.range_at(target).value_or(CodeRange{}).start);
    return data == data_.end() || *data > target;
  }

  // The table that follows belongs to the next function, and so must not lead us into that.
  bool may_be_own_cold_part(uint64_t target) {
    const std::string_view name = code_.name_at(target);
    const std::string_view own = code_.name_at(entry_);
    const bool is_ours = !name.empty() && !own.empty()
                             ? name.starts_with(own) && name.substr(own.size()).starts_with(".cold")
                             : neighbour_ && neighbour_->holds(target) &&
                                   (neighbour_->start < flow_.parts[0].start ||
                                    is_frameless(neighbour_->start) == false);
    if (!is_ours) return false;
    if (enter_cold_part(target)) return true;
    // The first instruction of a nameless cold part that has no frame.
    if (name.empty() && neighbour_ && neighbour_->holds(target)) add_part(*neighbour_);
    return flow_.is_inside(target);
  }

  const MachineCode& code_;
  const IsFrameless& is_frameless_;
  uint64_t entry_;
  bool is_go_;
  std::optional<CodeRange> neighbour_;  // the only range that can be a cold part without a name

  // From decoding each part in a row, which gives hints and no proof.
  std::set<uint64_t> decoded_in_a_row_;
  std::set<uint64_t> operand_addresses_;
  std::set<uint64_t> data_;  // the addresses inside the function that it reads

  std::map<uint64_t, bool> callees_;                       // whether each may return
  std::set<std::pair<uint64_t, RegisterValue>> followed_;  // a jump, and one of its values
  std::vector<uint64_t> pending_, indirect_jumps_, leaving_jumps_;
  uint64_t last_instruction_ = 0;  // of a part, if it goes on past the end
  bool has_calls_ = false;
  FunctionFlow flow_;
};

}  // namespace

bool is_import_that_never_returns(std::string_view name) {
  constexpr std::string_view names[] = {
      "abort",         "exit",        "_exit",          "_Exit",          "pthread_exit",
      "longjmp",       "siglongjmp",  "__longjmp_chk",  "__assert_fail",  "__stack_chk_fail",
      "__cxa_rethrow", "__cxa_throw", "_Unwind_Resume", "_ZSt9terminatev"};
  return std::ranges::count(names, name) != 0;
}

bool FunctionFlow::is_inside(uint64_t address) const {
  return std::ranges::any_of(parts, [&](const CodeRange& part) { return part.holds(address); });
}

std::optional<int64_t> FunctionFlow::frame_size_at(uint64_t address, uint64_t entry) const {
  std::map<uint64_t, int64_t> growth_from = {{address, 0}};  // each instruction to `address`
  for (std::vector pending = {address}; !pending.empty();) {
    const uint64_t to = pending.back();
    pending.pop_back();
    const auto ways = predecessors.find(to);
    if (ways == predecessors.end()) continue;
    for (const uint64_t from : ways->second) {
      const std::optional<int64_t> step = instructions.at(from).stack_growth;
      if (!step) return std::nullopt;
      const auto [known, is_new] = growth_from.emplace(from, growth_from[to] + *step);
      if (known->second != growth_from[to] + *step) return std::nullopt;
      if (is_new) pending.push_back(from);
    }
  }
  return growth_from.contains(entry) ? std::optional(growth_from[entry]) : std::nullopt;
}

FunctionFlow follow_function(const MachineCode& code, uint64_t entry,
                             const IsFrameless& is_frameless) {
  return FlowSearch(code, is_frameless, entry).run();
}

}  // namespace corescope
