// The format file gives each field's size and sign, which is enough for most. The C type that it
// also spells out gives pointers and enums, and the true width of a system call's arguments, which
// the record holds as 8 unsigned bytes each.
#include <cinttypes>
#include <cstdio>

#include "frontend/probes/tracepoint.h"
#include "system/base/system.h"

namespace corescope {
namespace {

// "__data_loc const char[] name", "struct sock *sk" or "u8 saddr[4]".
void parse_declaration(FormatField& field) {
  std::string text = field.declaration;
  if (const size_t open = text.find('['); open != std::string::npos) {
    const size_t close = text.rfind(']');
    field.is_array = true;
    if (text.find_first_not_of("0123456789", open + 1) == close)
      field.count = atoi(&text[open + 1]);
    text.erase(open, close + 1 - open);
  }
  const size_t name = text.find_last_of(" *") + 1;
  field.name = text.substr(name);
  std::string spaced;
  for (const char letter : text.substr(0, name))
    spaced += letter == '*' ? " * " : std::string(1, letter);
  for (const std::string& word : split(spaced, ' ')) {
    if (word == "__data_loc") {
      field.place = FormatField::Place::from_start;
    } else if (word == "__rel_loc") {
      field.place = FormatField::Place::from_here;
    } else if (!word.empty() && word != "const" && word != "volatile" &&
               !word.starts_with("__attribute")) {
      field.element += (field.element.empty() ? "" : " ") + word;
    }
  }
}

std::optional<Type> plain_type(std::string_view name) {
  struct Integer {
    std::string_view name;
    uint32_t size;
    bool is_signed;
  };
  constexpr Integer integers[] = {
      {"signed char", 1, true}, {"unsigned char", 1, false},      {"u8", 1, false},
      {"short", 2, true},       {"unsigned short", 2, false},     {"u16", 2, false},
      {"int", 4, true},         {"unsigned int", 4, false},       {"u32", 4, false},
      {"long", 8, true},        {"unsigned long", 8, false},      {"u64", 8, false},
      {"long long", 8, true},   {"unsigned long long", 8, false}, {"unsigned", 4, false}};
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
    const std::string target = name.substr(0, name.size() - 2);
    const bool is_record = target.starts_with("struct ") || target.starts_with("union ");
    return Type::pointer(
        named_type(target, category, kernel)
            .value_or(is_record ? Type::record(target, 0, nullptr, 0) : Type::nothing()));
  }
  if (auto type = plain_type(name)) return type;
  if (auto type = find_btf_type(kernel.types(""), name)) return type;
  // A module's events are mostly in a category of its name.
  return find_btf_type(kernel.types(category), name);
}

bool is_word_size(uint32_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

}  // namespace

TracepointFormat parse_tracepoint_format(const std::string& text) {
  TracepointFormat format;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with("print fmt:")) break;
    sscanf(line.c_str(), "ID: %" SCNu64, &format.id);
    constexpr std::string_view opening = "\tfield:";
    const size_t end = line.find(';');
    if (!line.starts_with(opening) || end == std::string::npos) continue;
    FormatField field{.declaration = line.substr(opening.size(), end - opening.size())};
    int is_signed = 0;
    sscanf(&line[end], "; offset:%u; size:%u; signed:%d", &field.offset, &field.size, &is_signed);
    field.is_signed = is_signed != 0;
    parse_declaration(field);
    format.fields.push_back(std::move(field));
  }
  return format;
}

Type field_type(const FormatField& field, const std::string& category, Kernel& kernel) {
  const Type byte = Type::integer(1, false);
  if (field.is_array) {
    std::optional<Type> element = plain_type(field.element);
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
    if (type && (type->size == field.size || (is_widened && type->is_scalar()))) return *type;
  }
  if (!is_word_size(field.size)) return Type::array(byte, field.size);
  return Type::integer(field.size, field.is_signed);
}

}  // namespace corescope
