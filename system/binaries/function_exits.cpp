// The search follows the flow of control from the entry, so it never mistakes data for code. The
// cases of a `switch` and the handlers of exceptions are reached by no direct jump. In a function
// that has either, it therefore also decodes whatever lies between the instructions it has found.
//
// A jump is the hard case, because it can mean four things:
//
//   jne  f.cold     goes to a part of the same function that lies elsewhere
//   jmp  g          is a tail call
//   jmp  *%rax      after `add %rdx,%rax`, or while the frame is in place, stays in the function
//   jmp  *%rax      otherwise is taken for a tail call through a pointer
#include "system/binaries/function_exits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "system/base/loadable_modules.h"
#include "system/binaries/modules/dwarf_exports.h"

namespace corescope {
namespace {

// The slot that the code at `address` jumps through, if that code is a PLT stub.
std::optional<uint64_t> stub_slot(const MachineCode& code, uint64_t address) {
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const std::optional<GElf_Shdr> section = code.file().section(name);
    if (section && address - section->sh_addr < section->sh_size) {
      return native_instructions.slot_of_stub(code.read(address, longest_stub), address);
    }
  }
  return std::nullopt;
}

class ExitSearch {
 public:
  ExitSearch(const MachineCode& code, const IsFrameless& is_frameless, const CodeRange& main_part)
      : code_(code),
        is_frameless_(is_frameless),
        is_go_(code.is_go(main_part.start)),
        parts_{main_part},
        neighbour_(code.range_at(main_part.next_described)) {}

  FunctionExits run(uint64_t entry) && {
    follow(entry);
    if (runs_past_end_ && !has_calls_) obstruct("runs on into the code that follows it");
    for (size_t known = 0; known != instructions_.size() && exits_.obstacle.empty();) {
      known = instructions_.size();
      const bool has_inner_jumps = !indirect_jumps_.empty();
      if (has_inner_jumps && has_case_in_neighbour()) parts_.push_back(*neighbour_);
      // Go resumes a function that has recovered from a panic in code that nothing jumps to.
      if (has_inner_jumps || is_go_ || std::ranges::any_of(parts_, &CodeRange::has_landing_pads)) {
        decode_gaps();
      }
    }
    for (const uint64_t address : exits_.returns) {
      require_probe_fits(address);
      exits_.has_irregular_return |= is_frameless_(address) == false;
    }
    for (const uint64_t address : indirect_jumps_) {
      if (!stays_inside(address)) exits_.tail_calls.push_back({address});
    }
    for (const TailCall& call : exits_.tail_calls) require_probe_fits(call.address);
    return std::move(exits_);
  }

 private:
  using Flow = Instruction::Flow;

  void obstruct(const std::string& reason) {
    if (exits_.obstacle.empty()) exits_.obstacle = reason;
  }

  bool is_inside(uint64_t address) const {
    return std::ranges::any_of(parts_, [&](const CodeRange& part) { return part.holds(address); });
  }

  void follow(uint64_t start) {
    for (pending_ = {start}; !pending_.empty();) {
      const uint64_t address = pending_.back();
      pending_.pop_back();
      if (instructions_.contains(address)) continue;
      const std::optional<Instruction> instruction = code_.instruction_at(address);
      if (!instruction) {
        return obstruct(fmt::format("has bytes at {:#x} that are no known instruction", address));
      }
      instructions_.emplace(address, *instruction);
      visit(*instruction);
    }
  }

  void visit(const Instruction& instruction) {
    switch (instruction.flow) {
      case Flow::call:
        has_calls_ = true;
        return go_on_after(instruction);
      case Flow::next:
        return go_on_after(instruction);
      case Flow::branch:
        go_on_after(instruction);
        return visit_direct_jump(instruction);
      case Flow::jump:
        return visit_direct_jump(instruction);
      case Flow::indirect_jump:
        if (instruction.data == 0 || instruction.is_indexed) {
          return indirect_jumps_.push_back(instruction.address);
        }
        return exits_.tail_calls.push_back({instruction.address, 0, instruction.data});
      case Flow::returns:
        return exits_.returns.push_back(instruction.address);
      case Flow::traps:
        return;
    }
  }

  // Compiled code reaches its end only after a call that never returns.
  void go_on_after(const Instruction& instruction) {
    if (is_inside(instruction.end())) return pending_.push_back(instruction.end());
    runs_past_end_ = true;
  }

  void visit_direct_jump(const Instruction& jump) {
    if (is_inside(jump.target)) return pending_.push_back(jump.target);
    if (const std::optional<uint64_t> slot = stub_slot(code_, jump.target)) {
      return exits_.tail_calls.push_back(jump.flow == Flow::jump
                                             ? TailCall{jump.address, 0, *slot}
                                             : TailCall{jump.address, jump.target});
    }
    const std::optional<CodeRange> range = code_.range_at(jump.target);
    // Compilers send a path that cannot be taken to the end of the function.
    if (!range && is_inside(jump.target - 1) && jump.flow == Flow::branch) return;
    if (range && leads_to_cold_part(jump, *range)) {
      parts_.push_back(*range);
      return pending_.push_back(jump.target);
    }
    if (is_frameless_(jump.target) == false) {
      obstruct(fmt::format("jumps into code that it shares with others, at {:#x}", jump.address));
    }
    exits_.tail_calls.push_back({jump.address, jump.target});
  }

  // In a stripped file a cold part has no name, but .eh_frame describes it right after its
  // function. Taking a cold part without a frame for a tail call would cost more probes, no more.
  bool leads_to_cold_part(const Instruction& jump, const CodeRange& range) const {
    if (const std::string_view name = code_.name_at(jump.target); !name.empty()) {
      return !is_go_ && is_cold_part(name);
    }
    return neighbour_ && range.start == neighbour_->start &&
           (jump.target != range.start || is_frameless_(jump.target) == false);
  }

  // Whether a cold part is reached through a jump table alone.
  bool has_case_in_neighbour() const {
    if (!neighbour_ || is_inside(neighbour_->start)) return false;
    if (const std::string_view name = code_.name_at(neighbour_->start); !name.empty()) {
      return is_cold_part(name);
    }
    // A table has no marked end, and the next one would seem to lead into the next function.
    if (neighbour_->start > parts_[0].start && is_frameless_(neighbour_->start) != false)
      return false;
    return std::ranges::any_of(instructions_, [&](const auto& entry) {
      const Instruction& instruction = entry.second;
      for (uint64_t index = 0; instruction.data != 0; index++) {
        const uint64_t target = table_entry(instruction, index);
        if (!is_inside(target)) return neighbour_->holds(target);
      }
      return false;
    });
  }

  // A table that is indexed at a fixed address holds addresses. One whose address is first put in a
  // register holds 32-bit distances from its own start.
  uint64_t table_entry(const Instruction& user, uint64_t index) const {
    const uint64_t size = user.is_indexed ? 8 : 4;
    const std::string bytes = code_.read(user.data + index * size, size);
    uint64_t value = 0;
    memcpy(&value, bytes.data(), bytes.size());
    return user.is_indexed ? value : user.data + static_cast<int32_t>(value);
  }

  void decode_gaps() {
    for (const CodeRange& part : std::vector(parts_)) {
      for (uint64_t at = part.start; at < part.end && exits_.obstacle.empty();) {
        follow(at);
        if (const auto found = instructions_.find(at); found != instructions_.end()) {
          at = found->second.end();
        }
      }
    }
  }

  // The instruction that computes where an indirect jump goes: the jump itself if it reads memory.
  const Instruction* source_of(uint64_t jump) const {
    auto at = instructions_.find(jump);
    const int wanted = at->second.jump_register;
    if (wanted == Instruction::no_register) return &at->second;
    while (at != instructions_.begin() && (--at)->second.flow == Flow::next) {
      if (at->second.written_register == wanted) return &at->second;
    }
    return nullptr;
  }

  bool stays_inside(uint64_t jump) const {
    // Some compilers do not describe epilogues, and then the frame seems to be in place throughout.
    if (is_frameless_(jump) == false && !exits_.has_irregular_return) return true;
    const Instruction* source = source_of(jump);
    if (source == nullptr) return false;
    if (source->adds_registers) return true;
    if (!source->is_indexed) return false;
    // Go's compiler makes no tail calls through a table.
    if (is_go_) return true;
    const uint64_t first_case = source->data != 0 ? table_entry(*source, 0) : 0;
    return is_inside(first_case) && first_case != parts_[0].start;
  }

  void require_probe_fits(uint64_t address) {
    const auto own = instructions_.find(address);
    if (!own->second.can_be_probed) {
      obstruct(fmt::format("ends at {:#x}, where the kernel allows no probe", address));
    }
    const uint64_t earliest = address - std::min(address, longest_instruction);
    for (auto other = instructions_.lower_bound(earliest); other != own; ++other) {
      if (other->second.end() <= address) continue;
      obstruct(fmt::format("has data among its instructions, near {:#x}", address));
    }
  }

  const MachineCode& code_;
  const IsFrameless& is_frameless_;
  bool is_go_;
  std::vector<CodeRange> parts_;        // the part with the entry, then the cold ones
  std::optional<CodeRange> neighbour_;  // the only range that can be a cold part without a name
  std::map<uint64_t, Instruction> instructions_;
  std::vector<uint64_t> pending_, indirect_jumps_;
  bool has_calls_ = false, runs_past_end_ = false;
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
  if (const std::optional<uint64_t> slot = stub_slot(code, entry)) {
    return {.tail_calls = {{entry, 0, *slot}}};
  }
  const std::optional<CodeRange> range = code.range_at(entry);
  if (!range) return {.obstacle = "has no size in the symbol table or in .eh_frame"};
  return ExitSearch(code, is_frameless, *range).run(entry);
}

}  // namespace corescope
