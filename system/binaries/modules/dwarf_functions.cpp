// The parameters of functions, from DWARF. Unoptimised code describes where they are once its
// prologue has run, which is after a uprobe fires. So their places come from the calling
// convention, and from DWARF only where that does not apply.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "system/base/system.h"
#include "system/binaries/modules/dwarf_types.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

#ifdef __aarch64__
constexpr bool is_x86 = false;
constexpr std::array argument_registers = {0, 1, 2, 3, 4, 5, 6, 7};
std::string in_register(unsigned number) { return number < 31 ? fmt::format("x{}", number) : ""; }
std::string on_stack(uint64_t offset) { return fmt::format("[sp, {}]", offset); }
#else
constexpr bool is_x86 = true;
constexpr std::array argument_registers = {5, 4, 1, 2, 8, 9};  // by DWARF's numbers
std::string in_register(unsigned number) {
  constexpr std::array names = {"ax", "dx", "cx", "bx", "si", "di", "bp", "sp"};
  if (number >= 16) return "";
  return number < 8 ? fmt::format("%r{}", names[number]) : fmt::format("%r{}", number);
}
std::string on_stack(uint64_t offset) { return fmt::format("{}(%rsp)", offset + 8); }
#endif
constexpr size_t float_registers = 8;

// How a value is passed: each of its words in an integer or a float register, unless it is large.
struct Shape {
  uint64_t size = 0;
  std::array<bool, 2> is_integer{};
  bool is_known = true;
  bool is_by_reference = false;  // a C++ object that must stay where it was made

  size_t words() const { return (size + 7) / 8; }
};

bool pins_object(const Die& method, const Die& record) {
  if (method.has(DW_AT_virtuality)) return true;
  if (method.has(DW_AT_artificial) || method.has(DW_AT_deleted) ||
      method.number(DW_AT_defaulted) == DW_DEFAULTED_in_class) {
    return false;
  }
  const std::string_view name = record.name();
  if (method.name()[0] == '~') return true;
  if (method.name() != name.substr(0, name.find('<'))) return false;
  const std::vector<Die> parameters = method.children();  // of a constructor: does it copy or move?
  const auto source = parameters.size() == 2 ? parameters[1].bare_type() : std::nullopt;
  const auto copied =
      source && source->tag() != DW_TAG_pointer_type ? source->bare_type() : std::nullopt;
  return copied && copied->name() == name;
}

class Functions {
 public:
  explicit Functions(DwarfTypes& types) : types_(types) {}

  std::string describe(const Die& function, uint64_t address, bool follows_convention) {
    integers_ = floats_ = stack_ = 0;
    is_certain_ = follows_convention &&
                  function.number(DW_AT_calling_convention).value_or(DW_CC_normal) == DW_CC_normal;
    if (const auto result = function.bare_type(); is_x86 && result && result->is_record()) {
      const Shape shape = shape_of(*result);
      if (shape.size > 16 || shape.is_by_reference) {
        ++integers_;  // where to put the result
      } else {
        is_certain_ &= shape.is_known;
      }
    }
    return fmt::format("{}\t{}\n", address, types_.id_of(function.type())) +
           parameters(function.children(), address);
  }

 private:
  std::string parameters(const std::vector<Die>& entries, uint64_t address) {
    std::string rows;
    for (const Die& entry : entries) {
      if (entry.tag() == DW_TAG_GNU_formal_parameter_pack) is_certain_ = false;
      if (entry.tag() != DW_TAG_formal_parameter) continue;
      const std::optional<Die> type = entry.bare_type();
      const Shape shape = type ? shape_of(*type) : Shape{.is_known = false};
      is_certain_ &= shape.is_known || shape.is_by_reference;
      std::string place = is_certain_ ? next_place(shape) : "";
      if (!is_certain_ && shape.size <= 8 && !shape.is_by_reference) {
        place = stated_place(entry, address);
      }
      const std::string_view name = entry.name();
      if (place.empty() || name.empty() || name.find_first_of("\t\n") != std::string_view::npos) {
        continue;
      }
      rows += fmt::format("{}\t{}\t{}\t{}\n", address, types_.id_of(entry.type()), name, place);
    }
    return rows;
  }

  // Empty for what a probe cannot read in one piece: float registers, and pairs of registers.
  std::string next_place(const Shape& shape) {
    if (shape.is_by_reference) {
      const std::string pointer = next_place({.size = 8, .is_integer = {true}});
      return pointer.starts_with('%') ? fmt::format("0({})", pointer) : "";
    }
    const size_t integers = std::ranges::count(shape.is_integer, true);
    if (shape.size <= 16 && integers_ + integers <= argument_registers.size() &&
        floats_ + shape.words() - integers <= float_registers) {
      integers_ += integers;
      floats_ += shape.words() - integers;
      return integers == 1 && shape.size <= 8 ? in_register(argument_registers[integers_ - 1]) : "";
    }
    stack_ += 8 * shape.words();
    return on_stack(stack_ - 8 * shape.words());
  }

  static std::string stated_place(const Die& parameter, uint64_t address) {
    Dwarf_Attribute location{};
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    if (dwarf_getlocation_addr(dwarf_attr(parameter.get(), DW_AT_location, &location), address,
                               &operations, &count, 1) != 1 ||
        count != 1) {
      return "";
    }
    return in_register(operations->atom - DW_OP_reg0);
  }

  Shape shape_of(const Die& type) {
    Shape shape{.size = types_.complete(type).size()};
    budget_ = 10000;
    classify(type, 0, shape);
    shape.is_known &= shape.size != 0 && (is_x86 || !type.is_record());
    return shape;
  }

  // As in section 3.2.3 of the System V ABI for x86-64, without its rare cases.
  void classify(const Die& declared, uint64_t offset, Shape& shape) {
    const Die type = types_.complete(declared);
    if (--budget_ < 0 || type.has(DW_AT_declaration) || type.has(DW_AT_GNU_vector) ||
        type.number(DW_AT_alignment) > 8) {
      shape.is_known = false;
    } else if (type.is_record()) {
      shape.is_known &= type.size() > 1 || !type.children().empty() || shape.size > 1;
      for (const Die& member : type.children()) {
        if (member.tag() == DW_TAG_subprogram) shape.is_by_reference |= pins_object(member, type);
        const bool holds_data = member.tag() == DW_TAG_member || member.tag() == DW_TAG_inheritance;
        const std::optional<Die> inner = holds_data ? member.bare_type() : std::nullopt;
        if (!inner || member.has(DW_AT_declaration)) continue;
        const uint64_t start = member.number(DW_AT_data_member_location).value_or(0);
        const uint64_t bits = member.number(DW_AT_data_bit_offset).value_or(0);
        classify(*inner, offset + start + bits / 64 * 8, shape);
      }
    } else if (const auto element = type.bare_type(); element && type.tag() == DW_TAG_array_type) {
      const uint64_t step = std::max<uint64_t>(element->size(), 1);
      for (uint64_t at = 0; at < std::min<uint64_t>(type.size(), 16); at += step) {
        classify(*element, offset + at, shape);
      }
    } else {
      const uint64_t size = type.size();
      const uint64_t encoding = type.number(DW_AT_encoding).value_or(0);
      shape.is_known &= size != 0 && size <= 8 && offset % size == 0;
      if (offset < std::min<uint64_t>(shape.size, 16) && encoding != DW_ATE_float &&
          encoding != DW_ATE_complex_float) {
        shape.is_integer[offset / 8] = true;
      }
    }
  }

  DwarfTypes& types_;
  size_t integers_ = 0, floats_ = 0, stack_ = 0;  // taken so far
  bool is_certain_ = true;
  int budget_ = 0;  // for one type, which in a corrupt file can hold itself
};

bool is_c_family(const Die& unit) {
  constexpr int c_plus_plus_17 = 0x2a;
  constexpr int c17 = 0x2c;
  const int language = dwarf_srclang(unit.get());
  constexpr std::array languages = {DW_LANG_C89,
                                    DW_LANG_C,
                                    DW_LANG_C99,
                                    DW_LANG_C11,
                                    DW_LANG_C_plus_plus,
                                    DW_LANG_C_plus_plus_03,
                                    DW_LANG_C_plus_plus_11,
                                    DW_LANG_C_plus_plus_14};
  return std::ranges::count(languages, language) != 0 ||
         (language >= c_plus_plus_17 && language <= c17);
}

// Of code. A function is entered at its first.
std::vector<std::pair<uint64_t, uint64_t>> ranges_of(const Die& entry) {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry.get(), next, &base, &start, &end)) > 0;) {
    ranges.emplace_back(start, end);
  }
  return ranges;
}

std::vector<Die> functions_of(const Die& unit) {
  std::vector<Die> functions;
  const auto collect = [](Dwarf_Die* function, void* all) -> int {
    static_cast<std::vector<Die>*>(all)->emplace_back(*function);
    return DWARF_CB_OK;
  };
  dwarf_getfuncs(unit.get(), collect, &functions, 0);
  return functions;
}

}  // namespace

CORESCOPE_EXPORT void corescope_read_dwarf(const std::string& path,
                                           const std::map<uint64_t, bool>& functions,
                                           const std::string& name, std::string& reply) {
  limit_this_child(uint64_t{8} << 30, 120);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const Owned<Dwarf, dwarf_end> dwarf(dwarf_begin(file.get(), DWARF_C_READ));
  if (!dwarf) throw Error(fmt::format("cannot read the DWARF of {}: {}", path, dwarf_errmsg(-1)));
  DwarfTypes types(dwarf.get());
  Functions describer(types);
  std::string rows;
  if (const auto type = name.empty() ? std::nullopt : types.find(name)) {
    rows = fmt::format("{}\n", types.id_of(type));
  }

  std::map<uint64_t, bool> left = functions;
  const auto holds_one = [&](const auto& range) {
    return left.lower_bound(range.first) != left.lower_bound(range.second);
  };
  for (const Die& unit : units_of(dwarf.get())) {
    if (std::ranges::none_of(ranges_of(unit), holds_one)) continue;
    for (const Die& function : functions_of(unit)) {
      const auto ranges = ranges_of(function);
      const auto found = ranges.empty() ? left.end() : left.find(ranges.front().first);
      if (found == left.end() || dwarf_srclang(unit.get()) == DW_LANG_Mips_Assembler) continue;
      rows += describer.describe(function, found->first, found->second && is_c_family(unit));
      left.erase(found);
    }
  }
  reply = ModuleReply::encode(rows, types.finish());
}

}  // namespace corescope
