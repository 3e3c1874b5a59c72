// An indirect jump is the hard case, because it can mean three things:
//
//   - It goes through a table of the function's own code, as for a `switch`, and so stays inside.
//   - The function's frame is still in place, so it stays inside too.
//   - Otherwise it is a tail call through a pointer.
//
// In the last two its targets are unknown. If the function has code that the search never reached,
// the jump may lead there, and the exits in such code cannot be probed.
#include "system/binaries/function_exits.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/base/loadable_modules.h"
#include "system/binaries/modules/dwarf_exports.h"
#include "system/binaries/probe_sites.h"

namespace corescope {
namespace {

class ExitSearch {
 public:
  ExitSearch(const MachineCode& code, const IsFrameless& is_frameless, uint64_t entry)
      : code_(code),
        is_frameless_(is_frameless),
        entry_(entry),
        flow_(follow_function(code, entry, is_frameless)) {
    exits_.obstacle = flow_.obstacle;
  }

  FunctionExits run() && {
    for (const auto& [address, instruction] : flow_.instructions) {
      if (instruction.flow != Flow::returns) continue;
      exits_.returns.push_back(address);
      exits_.has_irregular_return |= is_frameless_(address) == false;
    }
    for (const auto& [address, instruction] : flow_.instructions) {
      if (instruction.flow == Flow::indirect_jump) visit_indirect_jump(instruction);
      if (leaves_directly(instruction)) add_direct_tail_call(instruction);
      // Code whose address is taken can be entered from anywhere, as OCaml's handlers are.
      if (instruction.computation.kind == Computation::Kind::sum &&
          flow_.is_inside(instruction.data) && instruction.data != entry_) {
        labels_.insert(instruction.data);
      }
    }
    require_whole_function();
    for (const uint64_t address : exits_.returns) require_probe_fits(address);
    for (const TailCall& call : exits_.tail_calls) require_probe_fits(call.address);
    exits_.is_shared = is_shared();
    return std::move(exits_);
  }

 private:
  using Flow = Instruction::Flow;

  void obstruct(const std::string& reason) {
    if (exits_.obstacle.empty()) exits_.obstacle = reason;
  }

  bool leaves_directly(const Instruction& jump) const {
    if (jump.flow != Flow::jump && jump.flow != Flow::branch) return false;
    // Compilers send a path that cannot be taken to the end of the function.
    if (jump.flow == Flow::branch && flow_.is_inside(jump.target - 1) &&
        !code_.range_at(jump.target)) {
      return false;
    }
    return !flow_.is_inside(jump.target);
  }

  // Code without a name may be the cold part of a function, and so use that function's frame. A
  // jump to it or from it is a tail call only if the frame is known to be gone.
  bool may_keep_frame(const Instruction& jump) const {
    const std::optional<CodeRange> callee = code_.range_at(jump.target);
    if ((callee && !flow_.parts[0].is_gap) || is_frameless_(jump.address) == true ||
        flow_.frame_size_at(jump.address, entry_) == 0) {
      return false;
    }
    // Code that only aborts has no exit whose frame could be mistaken.
    return !code_.gap_at(jump.target) ||
           std::ranges::any_of(
               follow_function(code_, jump.target).instructions, [](const auto& one) {
                 return one.second.flow == Flow::returns || one.second.flow == Flow::indirect_jump;
               });
  }

  void add_direct_tail_call(const Instruction& jump) {
    const bool is_conditional = jump.flow == Flow::branch;
    const std::optional<uint64_t> slot = code_.stub_slot(jump.target);
    if (slot && !is_conditional) return exits_.tail_calls.push_back({jump.address, 0, *slot});
    if (!slot && (is_frameless_(jump.target) == false || may_keep_frame(jump))) {
      obstruct(fmt::format("jumps into code that it shares with others, at {:#x}", jump.address));
    }
    exits_.tail_calls.push_back({jump.address, jump.target, 0, is_conditional});
  }

  void visit_indirect_jump(const Instruction& jump) {
    using Kind = RegisterValue::Kind;
    if (flow_.table_jumps.contains(jump.address)) return;
    const std::set<RegisterValue> values = results_of(flow_, jump);
    if (values.size() == 1 && values.begin()->kind == Kind::pointer) {
      return exits_.tail_calls.push_back({jump.address, 0, values.begin()->address});
    }
    // Some compilers do not describe epilogues, and then the frame seems to be in place throughout.
    // A function that has neither a return nor a label must leave by its jump, as longjmp does.
    const bool has_frame =
        is_frameless_(jump.address) == false && !exits_.has_irregular_return &&
        (!exits_.returns.empty() || !flow_.table_jumps.empty() || flow_.has_table_of_labels);
    const bool is_near_label = std::ranges::any_of(values, [&](const RegisterValue& value) {
      return flow_.is_inside(value.address) && value.address != entry_;
    });
    if (has_frame || is_near_label) {
      has_unknown_inner_jump_ = true;
    } else {
      unknown_tail_call_ = jump.address;
      exits_.tail_calls.push_back({jump.address});
    }
  }

  bool may_hold_exit(uint64_t start, uint64_t end) const {
    for (uint64_t at = start; at < end;) {
      const std::optional<Instruction> one = code_.instruction_at(at);
      if (!one || one->flow == Flow::returns || leaves_directly(*one) ||
          (one->flow == Flow::indirect_jump && is_frameless_(at) != false)) {
        return true;
      }
      at = one->end();
    }
    return false;
  }

  void require_whole_function() {
    const auto is_unreached = [&](uint64_t label) { return !flow_.instructions.contains(label); };
    const bool may_go_anywhere =
        has_unknown_inner_jump_ || std::ranges::any_of(labels_, is_unreached);
    // A table may be longer than it seemed, and a supposed tail call may be a `switch`.
    if (!may_go_anywhere && flow_.table_jumps.empty() && unknown_tail_call_ == 0) return;
    for (const CodeRange& part : flow_.parts) {
      // Another function's code may stand before this one's in a range that they share.
      bool is_dead = false;
      for (uint64_t at = part.holds(entry_) ? entry_ : part.start; at < part.end;) {
        const auto next = flow_.instructions.lower_bound(at);
        const bool is_last = next == flow_.instructions.end() || next->first >= part.end;
        if (!is_dead && may_hold_exit(at, is_last ? part.end : next->first)) {
          return obstruct(
              fmt::format("has bytes at {:#x} that may be data, or code with an exit", at));
        }
        at = is_last ? part.end : next->second.end();
        // A compiler that does not know that a callee never returns leaves code after the call.
        is_dead = !is_last && next->second.flow == Flow::call && !may_go_anywhere;
      }
    }
    if (unknown_tail_call_ != 0 && flow_.has_table_of_labels) {
      obstruct(fmt::format("has a jump at {:#x} that may or may not leave it", unknown_tail_call_));
    }
  }

  void require_probe_fits(uint64_t address) {
    const auto own = flow_.instructions.find(address);
    if (!can_be_probed(code_, own->second)) {
      obstruct(fmt::format("ends at {:#x}, where the kernel allows no probe", address));
    }
    const uint64_t earliest = address - std::min<uint64_t>(address, longest_instruction);
    for (auto other = flow_.instructions.lower_bound(earliest); other != own; ++other) {
      if (other->second.end() <= address) continue;
      obstruct(fmt::format("has data among its instructions, near {:#x}", address));
    }
  }

  bool is_shared() const {
    if (code_.is_go(entry_)) return false;
    if (flow_.parts[0].is_gap) return true;
    const std::set<uint64_t> entrances = entrances_of(code_, flow_.parts[0], flow_.parts);
    return entry_ != flow_.parts[0].start || flow_.runs_into_another ||
           std::ranges::any_of(entrances, [&](uint64_t address) { return address != entry_; });
  }

  const MachineCode& code_;
  const IsFrameless& is_frameless_;
  uint64_t entry_;
  FunctionFlow flow_;
  std::set<uint64_t> labels_;  // the addresses inside the function that it takes
  bool has_unknown_inner_jump_ = false;
  uint64_t unknown_tail_call_ = 0;
  FunctionExits exits_;
};

}  // namespace

IsFrameless read_frame_states(const std::string& path) {
  IsFrameless result;
  reinterpret_cast<ReadFrameStates*>(load_module("dwarf", "corescope_read_frame_states"))(path,
                                                                                          result);
  return result;
}

FunctionExits find_exits(const MachineCode& code, const IsFrameless& is_frameless, uint64_t entry) {
  if (const std::optional<uint64_t> slot = code.stub_slot(entry)) {
    // The probe goes on the stub's first instruction, which always leads to its jump.
    const std::optional<Instruction> first = code.instruction_at(entry);
    if (first && can_be_probed(code, *first)) return {.tail_calls = {{entry, 0, *slot}}};
  }
  if (!code.file().code_section_at(entry) && !code.range_at(entry))
    return {.obstacle = "is not code"};
  return ExitSearch(code, is_frameless, entry).run();
}

std::vector<uint64_t> find_versions(const MachineCode& code, uint64_t resolver) {
  if (!code.range_at(resolver)) return {};
  const FunctionFlow flow = follow_function(code, resolver);
  std::set<uint64_t> versions;
  for (const auto& [address, instruction] : flow.instructions) {
    for (const RegisterValue& value : results_of(flow, instruction)) {
      if (value.kind != RegisterValue::Kind::address || flow.is_inside(value.address)) continue;
      // The page that arm64's `adrp` gives may happen to be a function's start, which does no harm.
      const std::optional<CodeRange> range = code.range_at(value.address);
      if (range && range->start == value.address && code.file().code_section_at(value.address)) {
        versions.insert(value.address);
      }
    }
  }
  return {versions.begin(), versions.end()};
}

}  // namespace corescope
