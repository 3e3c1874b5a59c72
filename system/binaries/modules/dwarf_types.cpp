#include "system/binaries/modules/dwarf_types.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "system/binaries/modules/dwarf_exports.h"

namespace corescope {
namespace {

std::string full_name(const Die& type) {
  const int tag = type.tag();
  const char* keyword = tag == DW_TAG_union_type         ? "union "
                        : tag == DW_TAG_enumeration_type ? "enum "
                        : type.is_record()               ? "struct "
                                                         : "";
  return keyword + std::string(type.name());
}

bool is_signed(const Die& type) {
  const uint64_t encoding = type.number(DW_AT_encoding).value_or(0);
  return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

void write_base_type(const Die& type, btf* out) {
  const uint64_t encoding = type.number(DW_AT_encoding).value_or(0);
  if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float) {
    btf__add_float(out, type.name(), type.size());
  } else {
    btf__add_int(out, type.name(), type.size(),
                 encoding == DW_ATE_boolean ? BTF_INT_BOOL
                 : is_signed(type)          ? BTF_INT_SIGNED
                                            : 0);
  }
}

void write_enum(const Die& type, btf* out) {
  if (btf__add_enum64(out, type.name(), type.size(), is_signed(type.bare_type().value_or(type))) <
      0) {
    return;
  }
  for (const Die& value : type.children()) {
    if (const auto number = value.number(DW_AT_const_value)) {
      btf__add_enum64_value(out, value.name(), *number);
    }
  }
}

uint64_t bit_offset_of(const Die& member) {
  if (const auto offset = member.number(DW_AT_data_bit_offset)) return *offset;
  const uint64_t start = 8 * member.number(DW_AT_data_member_location).value_or(0);
  const auto from_top = member.number(DW_AT_bit_offset);
  if (!from_top) return start;
  // Before version 5, a bitfield is placed from the highest bit of the integer that holds it.
  return start + 8 * member.number(DW_AT_byte_size).value_or(0) - *from_top -
         member.number(DW_AT_bit_size).value_or(0);
}

}  // namespace

bool Die::is_record() const {
  return tag() == DW_TAG_structure_type || tag() == DW_TAG_class_type || tag() == DW_TAG_union_type;
}

const char* Die::name() const {
  const char* name = dwarf_diename(&die_);
  return name != nullptr ? name : "";
}

std::optional<uint64_t> Die::number(int attribute) const {
  Dwarf_Attribute found{};
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die_, attribute, &found), &value) != 0) {
    return std::nullopt;
  }
  return value;
}

std::optional<Die> Die::type() const {
  Dwarf_Attribute found{};
  Dwarf_Die type{};
  if (dwarf_formref_die(dwarf_attr_integrate(&die_, DW_AT_type, &found), &type) == nullptr) {
    return std::nullopt;
  }
  return Die(type);
}

std::optional<Die> Die::bare_type() const {
  std::optional<Die> found = type();
  if (found && dwarf_peel_type(found->get(), found->get()) != 0) return std::nullopt;
  return found;
}

uint64_t Die::size() const {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&die_, &size) == 0 ? size : 0;
}

std::vector<Die> Die::children() const {
  std::vector<Die> children;
  Dwarf_Die child{};
  for (int end = dwarf_child(&die_, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.emplace_back(child);
  }
  return children;
}

std::vector<AddressSpan> Die::ranges() const {
  std::vector<AddressSpan> ranges;
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die_, next, &base, &start, &end)) > 0;) {
    ranges.emplace_back(start, end);
  }
  return ranges;
}

uint64_t Die::entry() const {
  const std::vector<AddressSpan> all = ranges();
  return all.empty() ? 0 : all.front().first;
}

Dwarf* open_dwarf(const DwarfPaths& paths) {
  const auto begin = [](const std::string& path) {
    return dwarf_begin(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), DWARF_C_READ);
  };
  Dwarf* dwarf = begin(paths.dwarf);
  if (dwarf == nullptr)
    throw Error(fmt::format("cannot read the DWARF of {}: {}", paths.binary, dwarf_errmsg(-1)));
  if (!paths.supplement.empty()) dwarf_setalt(dwarf, begin(paths.supplement));
  return dwarf;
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

std::vector<Die> scopes_at(const Die& function, uint64_t address) {
  std::vector<Die> scopes = {function};
  for (size_t depth = 0; depth < scopes.size(); depth++) {
    for (const Die& child : scopes[depth].children()) {
      const bool is_scope =
          child.tag() == DW_TAG_lexical_block || child.tag() == DW_TAG_inlined_subroutine;
      if (!is_scope || dwarf_haspc(child.get(), address) != 1) continue;
      scopes.push_back(child);
      break;
    }
  }
  return scopes;
}

std::vector<Die> units_of(Dwarf* dwarf) {
  std::vector<Die> units;
  Dwarf_Die top{};
  Dwarf_Die split{};
  uint8_t kind = 0;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, &kind, &top, &split) == 0;) {
    units.emplace_back(kind == DW_UT_skeleton && split.addr != nullptr ? split : top);
  }
  return units;
}

void DwarfTypes::index(const Die& scope, int depth) {
  for (const Die& child : scope.children()) {
    const int tag = child.tag();
    if (tag == DW_TAG_namespace && depth < 64) index(child, depth + 1);
    if ((child.is_record() || tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef) &&
        !child.has(DW_AT_declaration)) {
      definitions_->try_emplace(full_name(child), child);
    }
  }
}

std::optional<Die> DwarfTypes::find(const std::string& name) {
  if (!definitions_) {
    definitions_.emplace();
    for (Dwarf* file : {dwarf_, dwarf_getalt(dwarf_)}) {
      for (const Die& unit : units_of(file)) index(unit, 0);
    }
  }
  const auto found = definitions_->find(name);
  return found != definitions_->end() ? std::optional(found->second) : std::nullopt;
}

Die DwarfTypes::complete(const Die& type) {
  if (!type.is_record() || !type.has(DW_AT_declaration)) return type;
  return find(full_name(type)).value_or(type);
}

int DwarfTypes::id_of(const std::optional<Die>& type) {
  if (!type) return 0;
  const Die whole = complete(*type);
  return writer_.add({whole.get()->addr, 0}, [=, this](btf* out) { write(whole, out); });
}

void DwarfTypes::write(const Die& type, btf* out) {
  switch (type.tag()) {
    case DW_TAG_base_type:
      return write_base_type(type, out);
    case DW_TAG_enumeration_type:
      return write_enum(type, out);
    case DW_TAG_array_type:
      return write_array(type, out);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      return write_record(type, out);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      btf__add_ptr(out, id_of(type.type()));
      return;
    case DW_TAG_typedef:
      btf__add_typedef(out, type.name(), id_of(type.type()));
      return;
    case DW_TAG_const_type:
      btf__add_const(out, id_of(type.type()));
      return;
    case DW_TAG_volatile_type:
    case DW_TAG_atomic_type:
      btf__add_volatile(out, id_of(type.type()));
      return;
    case DW_TAG_restrict_type:
      btf__add_restrict(out, id_of(type.type()));
      return;
    default:
      return;
  }
}

// One entry holds all the dimensions, where BTF nests arrays.
void DwarfTypes::write_array(const Die& type, btf* out) {
  int id = id_of(type.type());
  const std::vector<Die> dimensions = type.children();
  for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
    const uint64_t last = dimension->number(DW_AT_upper_bound).value_or(-1);
    id = writer_.array(id, dimension->number(DW_AT_count).value_or(last + 1));
  }
  btf__add_restrict(out, id);  // this entry's own id must name something
}

void DwarfTypes::write_record(const Die& type, btf* out) {
  const bool is_union = type.tag() == DW_TAG_union_type;
  if (type.has(DW_AT_declaration)) {
    btf__add_fwd(out, type.name(), is_union ? BTF_FWD_UNION : BTF_FWD_STRUCT);
    return;
  }
  (is_union ? btf__add_union : btf__add_struct)(out, type.name(), type.size());
  // A base class becomes an anonymous member. It comes last, so that the class's own names win.
  for (const int tag : {DW_TAG_member, DW_TAG_inheritance}) {
    for (const Die& member : type.children()) {
      if (member.tag() != tag || member.has(DW_AT_declaration) || member.has(DW_AT_virtuality)) {
        continue;
      }
      btf__add_field(out, member.name(), id_of(member.type()), bit_offset_of(member),
                     member.number(DW_AT_bit_size).value_or(0));
    }
  }
}

}  // namespace corescope
