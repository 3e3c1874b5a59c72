// Gives each field of a tracepoint its type.
//
// The format file gives each field's size and sign, which is enough for most. The C type that it
// also spells out gives pointers and enums, and the true width of a system call's arguments, which
// the record holds as 8 unsigned bytes each.
#include "frontend/probes/tracepoint.h"

namespace corescope {
namespace {

std::optional<Type> plain_type(std::string_view name, const Machine& machine) {
  struct Integer {
    std::string_view name;
    uint32_t size;
    bool is_signed;
  };
  constexpr Integer integers[] = {
      {"signed char", 1, true}, {"unsigned char", 1, false},  {"u8", 1, false},
      {"short", 2, true},       {"unsigned short", 2, false}, {"u16", 2, false},
      {"int", 4, true},         {"unsigned int", 4, false},   {"u32", 4, false},
      {"u64", 8, false},        {"long long", 8, true},       {"unsigned long long", 8, false},
      {"unsigned", 4, false}};
  if (name == "long" || name == "unsigned long")
    return Type::integer(machine.long_size, name == "long");
  if (name == "void") return Type::nothing();
  if (name == "char") {
    Type type = Type::integer(1, std::is_signed_v<char>);
    type.is_char = true;
    return type;
  }
  if (name.starts_with("__")) name.remove_prefix(2);
  for (const Integer& integer : integers) {
    if (integer.name == name) return Type::integer(integer.size, integer.is_signed);
  }
  return std::nullopt;
}

std::optional<Type> named_type(const std::string& name, const std::string& category,
                               Kernel& kernel) {
  if (name.ends_with(" *")) {
    // The language's pointers have 8 bytes, so those of a 32-bit machine are plain numbers.
    if (kernel.machine().long_size != 8) return Type::integer(kernel.machine().long_size, false);
    const std::string target = name.substr(0, name.size() - 2);
    const bool is_record = target.starts_with("struct ") || target.starts_with("union ");
    return Type::pointer(
        named_type(target, category, kernel)
            .value_or(is_record ? Type::record(target, 0, nullptr, 0) : Type::nothing()));
  }
  if (auto type = plain_type(name, kernel.machine())) return type;
  if (auto type = find_btf_type(kernel.types(""), name)) return type;
  // A module's events are mostly in a category of its name.
  return find_btf_type(kernel.types(category), name);
}

bool is_word_size(uint32_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

}  // namespace

Type field_type(const FormatField& field, const std::string& category, Kernel& kernel) {
  const Type byte = Type::integer(1, false);
  if (field.is_array) {
    std::optional<Type> element = plain_type(field.element, kernel.machine());
    if (!element && field.count != 0 && is_word_size(field.size / field.count)) {
      element = Type::integer(field.size / field.count, field.is_signed);
    }
    if (!element) element = named_type(field.element, category, kernel);
    if (!element || element->size == 0) element = byte;
    return Type::array(*element, field.size / element->size);
  }
  const bool is_widened = category == "syscalls";
  if (is_widened || !is_word_size(field.size) || field.element.ends_with('*') ||
      field.element.starts_with("enum ")) {
    const std::optional<Type> type = named_type(field.element, category, kernel);
    if (type &&
        (type->size == field.size || (is_widened && type->is_scalar() && type->size < field.size)))
      return *type;
  }
  if (!is_word_size(field.size)) return Type::array(byte, field.size);
  return Type::integer(field.size, field.is_signed);
}

}  // namespace corescope
