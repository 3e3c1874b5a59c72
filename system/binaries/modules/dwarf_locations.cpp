// A location is a small program for a stack machine. Compilers use a few short forms for nearly all
// variables, and those are the ones that are read here:
//
//   reg5                          %di             in a register
//   fbreg -20                     -20(%bp)        in the frame
//   breg5 8, stack_value          &8(%di)         a register plus a constant
//   reg0, piece 8, reg3, piece 8  8@%ax;8@%bx     in pieces, as a string of Go's is
#include "system/binaries/modules/dwarf_locations.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "system/arch/processor.h"

namespace corescope {
namespace {

using Expression = std::span<const Dwarf_Op>;

const Location optimised_away = {.problem = "has been optimised away here"};
const Location too_involved = {.problem = "is not kept here, but could only be computed"};
const Location before_prologue = {
    .problem = "is only described once the prologue has run; probe the function's first line"};

Expression expression_at(const Die& entry, int attribute, uint64_t address) {
  Dwarf_Attribute found{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  const bool is_there = dwarf_getlocation_addr(dwarf_attr(entry.get(), attribute, &found), address,
                                               &operations, &count, 1) == 1;
  return is_there ? Expression(operations, count) : Expression();
}

std::optional<uint64_t> named_register(const Dwarf_Op& operation) {
  if (operation.atom == DW_OP_regx) return operation.number;
  if (operation.atom < DW_OP_reg0 || operation.atom > DW_OP_reg31) return std::nullopt;
  return operation.atom - DW_OP_reg0;
}

std::optional<RegisterPlusOffset> based_on_register(const Dwarf_Op& operation) {
  if (operation.atom < DW_OP_breg0 || operation.atom > DW_OP_breg31) return std::nullopt;
  return RegisterPlusOffset{static_cast<uint64_t>(operation.atom - DW_OP_breg0),
                            static_cast<int64_t>(operation.number)};
}

std::optional<uint64_t> pushed_constant(const Dwarf_Op& operation) {
  if (operation.atom >= DW_OP_lit0 && operation.atom <= DW_OP_lit31)
    return operation.atom - DW_OP_lit0;
  if (operation.atom >= DW_OP_const1u && operation.atom <= DW_OP_consts) return operation.number;
  return std::nullopt;
}

// Empty for a register that probes do not get.
std::string_view register_name(uint64_t number) {
  const Processor::Names names = native_processor.dwarf_registers;
  return number < names.size() ? names[number] : "";
}

bool is_frame_register(uint64_t number) {
  const std::string_view name = register_name(number);
  return name == "sp" || name == "bp" || name == "x29";
}

class LocationReader {
 public:
  LocationReader(const Die& function, uint64_t address, bool is_entry, const CallFrames& frames)
      : function_(function), address_(address), is_entry_(is_entry), frames_(frames) {}

  Location read(Expression expression, uint64_t size) const {
    std::string pieces;
    uint64_t covered = 0;
    for (auto end = expression.begin();
         (end = std::ranges::find(expression, DW_OP_piece, &Dwarf_Op::atom)) != expression.end();
         expression = {end + 1, expression.end()}) {
      const Expression piece(expression.begin(), end);
      // A piece without a place is padding, unless it could hold a whole word.
      const Location part =
          piece.empty() && end->number < 8 && covered % 8 != 0 ? Location{"$0"} : whole(piece);
      if (part.operand.empty()) return {.problem = "has a part that " + part.problem};
      if (end->number == 0 || covered % 8 + end->number > 8) return too_involved;
      pieces += fmt::format("{}{}@{}", covered == 0 ? "" : ";", end->number, part.operand);
      covered += end->number;
    }
    if (pieces.empty()) return whole(expression);
    if (covered + 8 <= size) return {.problem = "has a part that " + optimised_away.problem};
    return {pieces};
  }

 private:
  Location whole(Expression expression) const {
    if (expression.empty()) return optimised_away;
    if (expression.size() > 2) return too_involved;
    const Dwarf_Op& first = expression.front();
    const int last = expression.size() == 2 ? expression.back().atom : int{DW_OP_nop};
    if (const std::optional<uint64_t> number = named_register(first); number && last == DW_OP_nop) {
      if (register_name(*number).empty()) return in_float_register;
      return {fmt::format("%{}", register_name(*number))};
    }
    if (const auto value = pushed_constant(first); value && last == DW_OP_stack_value) {
      return {fmt::format("${}", *value)};
    }
    if (first.atom == DW_OP_addr || first.atom == DW_OP_addrx) {
      if (last == DW_OP_nop) return {.problem = "is static; read it through uaddr()"};
    }
    if (last != DW_OP_nop && last != DW_OP_deref && last != DW_OP_stack_value) return too_involved;
    Location memory = in_memory(first);
    if (!memory.operand.empty() && last != DW_OP_nop) {
      memory.operand.insert(0, last == DW_OP_deref ? "*" : "&");
    }
    return memory;
  }

  // Unoptimised code states one place for the whole function, which its prologue has yet to fill.
  // At the entry, only what lies in the caller's frame can be believed.
  Location in_memory(const Dwarf_Op& operation) const {
    std::optional<RegisterPlusOffset> place = based_on_register(operation);
    if (place && is_entry_ && is_frame_register(place->number)) return before_prologue;
    if (operation.atom == DW_OP_call_frame_cfa) place = frames_.frame_address(address_);
    if (operation.atom == DW_OP_fbreg) {
      const Expression base = expression_at(function_, DW_AT_frame_base, address_);
      if (base.size() != 1) return too_involved;
      const auto offset = static_cast<int64_t>(operation.number);
      const bool is_from_cfa = base[0].atom == DW_OP_call_frame_cfa;
      if (is_entry_ && (!is_from_cfa || offset < 0)) return before_prologue;
      place = is_from_cfa ? frames_.frame_address(address_) : based_on_register(base[0]);
      if (const auto number = named_register(base[0])) place = RegisterPlusOffset{*number};
      if (place) place->offset += offset;
    }
    if (!place || register_name(place->number).empty()) return too_involved;
    return {fmt::format("{}(%{})", place->offset, register_name(place->number))};
  }

  const Die& function_;
  uint64_t address_;
  bool is_entry_;
  const CallFrames& frames_;
};

Expression first_expression(const Die& variable, Dwarf_Attribute& attribute) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  const bool is_there = dwarf_getlocations(dwarf_attr(variable.get(), DW_AT_location, &attribute),
                                           0, &base, &start, &end, &operations, &count) > 0;
  return is_there ? Expression(operations, count) : Expression();
}

}  // namespace

Location stated_location(const Die& variable, const Die& function, uint64_t address, bool is_entry,
                         const CallFrames& frames) {
  if (const std::optional<uint64_t> value = variable.number(DW_AT_const_value)) {
    return {fmt::format("${}", *value)};
  }
  const std::optional<Die> type = variable.bare_type();
  return LocationReader(function, address, is_entry, frames)
      .read(expression_at(variable, DW_AT_location, address), type ? type->size() : 0);
}

bool is_passed_by_address(const Die& parameter) {
  Dwarf_Attribute attribute{};
  const Expression expression = first_expression(parameter, attribute);
  if (expression.empty()) return false;
  const std::optional<RegisterPlusOffset> place = based_on_register(expression.front());
  return expression.back().atom == DW_OP_deref ||
         (expression.size() == 1 && place && !is_frame_register(place->number));
}

std::optional<uint64_t> static_address(const Die& variable) {
  Dwarf_Attribute attribute{};
  const Expression expression = first_expression(variable, attribute);
  if (expression.size() != 1) return std::nullopt;
  if (expression[0].atom == DW_OP_addr) return expression[0].number;
  Dwarf_Attribute indexed{};
  Dwarf_Addr address = 0;
  if (dwarf_getlocation_attr(&attribute, expression.data(), &indexed) != 0 ||
      dwarf_formaddr(&indexed, &address) != 0) {
    return std::nullopt;
  }
  return address;
}

}  // namespace corescope
