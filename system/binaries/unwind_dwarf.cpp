// Makes rows from the call frame instructions of DWARF (section 6.4), as .eh_frame and .debug_frame
// hold them. Each function has a small program that steps through its code and changes the rule as
// it goes.
//
// libdw runs a function's program from its start for each row that is asked for. This runs each
// once, because a new process is already running while its table is made.
#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "system/base/byte_reader.h"
#include "system/binaries/eh_frame.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

struct FrameState {
  FrameRule rule = function_entry_rule;
  bool has_no_caller = false;
  // The entries of a PLT are 16 bytes long and share one expression for the CFA: from this byte of
  // each on, one more word is on the stack. 0 outside a PLT.
  uint8_t plt_pushed_at = 0;
};

SavedRegister saved_near(RegisterPlace place, uint64_t distance) {
  const auto words = static_cast<int16_t>(static_cast<int64_t>(distance) / 8);
  if (static_cast<uint64_t>(int64_t{words} * 8) != distance) return {place_lost, 0};
  return {place, words};
}

class FrameProgram {
 public:
  // The instructions of a common entry make no rows, and run with no `table`.
  FrameProgram(const FrameDescription& function, const FrameState& initial, UnwindTable* table)
      : common_(function.common),
        initial_(initial),
        code_(function.instructions),
        address_(function.address),
        end_(function.address + function.size),
        table_(table),
        state_(initial) {}

  FrameState run() {
    while (code_.remaining() > 0) execute(code_.read<uint8_t>());
    advance_to(end_);
    return state_;
  }

 private:
  static constexpr size_t most_remembered = 64;

  uint64_t factored() { return code_.leb128() * common_.stack_unit; }
  uint64_t signed_factored() {
    return static_cast<uint64_t>(code_.signed_leb128()) * common_.stack_unit;
  }
  void advance(uint64_t units) { advance_to(address_ + units * common_.code_unit); }

  void advance_to(uint64_t next) {
    next = std::min(next, end_);
    if (table_ == nullptr || next <= address_) return;
    if (state_.has_no_caller) {
      table_->add(address_, {.kind = frame_outermost});
    } else if (state_.plt_pushed_at != 0) {
      add_plt_rows(next);
    } else {
      table_->add(address_, state_.rule);
    }
    address_ = next;
  }

  void add_plt_rows(uint64_t end) {
    constexpr uint64_t entry_bytes = 16;
    FrameRule pushed = state_.rule;
    pushed.offset += 8;
    // Each round adds rows, so the table's limit ends the loop for a damaged length.
    for (uint64_t entry = address_; end - entry >= entry_bytes; entry += entry_bytes) {
      table_->add(entry, state_.rule);
      table_->add(entry + state_.plt_pushed_at, pushed);
    }
  }

  // Null for a register that no walk needs.
  SavedRegister FrameRule::* slot_of(uint64_t column) const {
    if (column == common_.return_column) return &FrameRule::return_address;
    if (column == frame_pointer_register) return &FrameRule::frame_pointer;
    return column == second_base_register ? &FrameRule::second_base : nullptr;
  }

  void save(uint64_t column, SavedRegister saved) {
    if (const auto slot = slot_of(column)) state_.rule.*slot = saved;
    if (column == common_.return_column) state_.has_no_caller = false;
  }

  void restore(uint64_t column) {
    if (const auto slot = slot_of(column)) save(column, initial_.rule.*slot);
  }

  void set_cfa(uint64_t base, uint64_t offset, FrameKind kind = frame_plain) {
    const bool fits = base < register_count && offset + (1U << 30) < (1U << 31);
    state_.rule.kind = fits ? kind : frame_unknown;
    state_.rule.base = std::min<uint64_t>(base, register_count);
    state_.rule.offset = fits ? static_cast<int32_t>(offset) : 0;
    state_.rule.addend = 0;
    state_.plt_pushed_at = 0;
  }

  // Compilers and hand-written assembly use few expressions. Any other makes the frame unknown.
  //
  //   bregN X; deref [; plus_uconst Y]                      a function that realigns its stack
  //   breg7 8; breg16 0; lit15; and; litN; ge; lit3; shl; plus        the PLT of x86-64
  void set_cfa_from(ByteReader expression) {
    const auto next_is = [&](uint8_t operation) {
      if (expression.remaining() == 0 || ByteReader(expression).read<uint8_t>() != operation)
        return false;
      expression.skip(1);
      return true;
    };
    set_cfa(register_count, 0);
    const uint8_t base = expression.read<uint8_t>() - DW_OP_breg0;
    if (base >= register_count) return;
    const uint64_t offset = expression.signed_leb128();
    if (next_is(DW_OP_deref)) {
      const uint64_t addend = next_is(DW_OP_plus_uconst) ? expression.leb128() : 0;
      if (expression.remaining() > 0 || addend > INT16_MAX) return;
      set_cfa(base, offset, frame_indirect);
      state_.rule.addend = static_cast<int16_t>(addend);
    } else if (next_is(DW_OP_breg16) && next_is(0) && next_is(DW_OP_lit15) && next_is(DW_OP_and)) {
      const uint8_t pushed_at = expression.read<uint8_t>() - DW_OP_lit0;
      if (pushed_at >= 16 || !next_is(DW_OP_ge)) return;
      set_cfa(base, offset);
      if (state_.rule.kind == frame_plain) state_.plt_pushed_at = pushed_at;
    } else if (expression.remaining() == 0) {
      set_cfa(base, offset);
    }
  }

  static SavedRegister saved_by(ByteReader expression) {
    if (expression.read<uint8_t>() != DW_OP_breg0 + frame_pointer_register) return {place_lost, 0};
    const SavedRegister saved = saved_near(place_near_frame_pointer, expression.signed_leb128());
    return expression.remaining() == 0 ? saved : SavedRegister{place_lost, 0};
  }

  void execute(uint8_t opcode) {
    // Three instructions have their first operand in the low six bits.
    const uint8_t operand = opcode & 0x3f;
    switch (opcode & 0xc0 ? opcode & 0xc0 : opcode) {
      case DW_CFA_advance_loc:
        return advance(operand);
      case DW_CFA_offset:
        return save(operand, saved_near(place_near_cfa, factored()));
      case DW_CFA_restore:
        return restore(operand);
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // the walker always drops an address's signature
        return;
      case DW_CFA_advance_loc1:
        return advance(code_.read<uint8_t>());
      case DW_CFA_advance_loc2:
        return advance(code_.read<uint16_t>());
      case DW_CFA_advance_loc4:
        return advance(code_.read<uint32_t>());
      case DW_CFA_remember_state:
        if (remembered_.size() == most_remembered) throw Error("a function has too many states");
        return remembered_.push_back(state_);
      case DW_CFA_restore_state:
        if (remembered_.empty()) throw Error("a function restores a state that it never saved");
        state_ = remembered_.back();
        return remembered_.pop_back();
      case DW_CFA_def_cfa_offset:
        return set_cfa(state_.rule.base, code_.leb128());
      case DW_CFA_def_cfa_offset_sf:
        return set_cfa(state_.rule.base, signed_factored());
      case DW_CFA_def_cfa_expression:
        return set_cfa_from(ByteReader(code_.bytes(code_.leb128())));
      case DW_CFA_GNU_args_size:
        code_.leb128();
        return;
      default:
        return execute_on_register(opcode, code_.leb128());
    }
  }

  void execute_on_register(uint8_t opcode, uint64_t column) {
    switch (opcode) {
      case DW_CFA_def_cfa:
        return set_cfa(column, code_.leb128());
      case DW_CFA_def_cfa_sf:
        return set_cfa(column, signed_factored());
      case DW_CFA_def_cfa_register:
        return set_cfa(column, state_.rule.offset);
      case DW_CFA_offset_extended:
        return save(column, saved_near(place_near_cfa, factored()));
      case DW_CFA_offset_extended_sf:
        return save(column, saved_near(place_near_cfa, signed_factored()));
      case DW_CFA_GNU_negative_offset_extended:
        return save(column, saved_near(place_near_cfa, -factored()));
      case DW_CFA_restore_extended:
        return restore(column);
      case DW_CFA_same_value:
        return save(column, column == common_.return_column ? function_entry_rule.return_address
                                                            : SavedRegister{});
      case DW_CFA_undefined:
        save(column, {place_lost, 0});
        state_.has_no_caller |= column == common_.return_column;
        return;
      case DW_CFA_register: {
        const uint64_t holder = code_.leb128();
        if (holder >= register_count) return save(column, {place_lost, 0});
        return save(column, {place_register, static_cast<int16_t>(holder)});
      }
      case DW_CFA_expression:
        return save(column, saved_by(ByteReader(code_.bytes(code_.leb128()))));
      case DW_CFA_val_expression:
        code_.skip(code_.leb128());
        return save(column, {place_lost, 0});
      case DW_CFA_val_offset:
      case DW_CFA_val_offset_sf:
        code_.signed_leb128();
        return save(column, {place_lost, 0});
      default:
        throw Error(fmt::format("it has the unknown instruction {:#x}", opcode));
    }
  }

  const CommonEntry& common_;
  const FrameState& initial_;
  ByteReader code_;
  uint64_t address_;
  uint64_t end_;
  UnwindTable* table_;
  FrameState state_;
  std::vector<FrameState> remembered_;
};

// `visit_all` calls its argument for each function of a section.
template <typename VisitAll>
UnwindTable rows_of_descriptions(const VisitAll& visit_all) {
  constexpr size_t most_functions = size_t{2} << 20;
  std::vector<FrameDescription> functions;
  visit_all([&](const FrameDescription& function) {
    if (functions.size() == most_functions) throw Error("it lists over two million functions");
    functions.push_back(function);
  });
  std::sort(functions.begin(), functions.end(),
            [](const auto& left, const auto& right) { return left.address < right.address; });

  UnwindTable table;
  std::map<const char*, FrameState> initial_states;  // by the common entry's instructions
  uint64_t covered = 0;
  for (const FrameDescription& function : functions) {
    if (function.address < covered) continue;  // a linker that folds equal functions leaves both
    if (function.address >> 63 != 0) break;
    covered = function.address + function.size;
    const CommonEntry& common = function.common;
    if (common.is_signal_trampoline) {
      // The trampoline's last instruction is a system call, so a thread in it is one byte further.
      table.add(function.address, {.kind = frame_signal});
      table.add(covered + 1, {});
      continue;
    }
    auto [entry, is_new] = initial_states.try_emplace(common.instructions.data());
    FrameState& initial = entry->second;
    if (is_new)
      initial =
          FrameProgram({.common = common, .instructions = common.instructions}, initial, nullptr)
              .run();
    FrameProgram(function, initial, &table).run();
    table.add(covered, {});
  }
  return table;
}

}  // namespace

UnwindTable rows_of_eh_frame(std::string_view bytes, uint64_t address) {
  return rows_of_descriptions(
      [&](const auto& visit) { visit_frame_descriptions(bytes, address, visit); });
}

UnwindTable rows_of_debug_frame(std::string_view bytes) {
  return rows_of_descriptions([&](const auto& visit) { visit_debug_frame(bytes, visit); });
}

}  // namespace corescope
