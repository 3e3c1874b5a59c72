// Looks up C types. They all come as BTF, the kernel's compact format for type information: the
// kernel describes itself in it, and a program's DWARF and a script's C declarations are converted
// to it.
#pragma once

#include <optional>
#include <string_view>

#include "frontend/types/type.h"
#include "system/binaries/btf_index.h"

namespace corescope {

struct Field {
  std::string name;
  Type type;
  uint32_t bit_offset = 0;
  uint32_t bit_size = 0;  // 0 unless it is a bitfield
};

// Returns the type as C would write it, such as "const char *".
std::string c_declaration(const btf* types, uint32_t id);

// Converts a type, ignoring typedefs and qualifiers. A char array stays an array, whose elements
// have `is_char` set. A function type becomes `nothing`, and a C float becomes a `floating` of the
// same size.
Type type_from_btf(const std::shared_ptr<btf>& types, uint32_t id);

// `name` is "struct x", "union x", "enum x", a typedef or a base type.
std::optional<Type> find_btf_type(const std::shared_ptr<btf>& types, std::string_view name);

struct Enumerator {
  Type type;
  uint64_t value;
};
std::optional<Enumerator> find_btf_enumerator(const std::shared_ptr<btf>& types,
                                              std::string_view name);

// Lists a struct's fields in order. The fields of an anonymous struct or union inside it are listed
// as its own, as C treats them.
std::vector<Field> fields_of(const Type& record);
std::optional<Field> find_field(const Type& record, std::string_view name);

}  // namespace corescope
