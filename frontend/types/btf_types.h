// C types, read from BTF: the kernel's own, and that made from DWARF and from a script's C.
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

// As C spells it: "const char *".
std::string c_declaration(const btf* types, uint32_t id);

// Looks through typedefs and qualifiers. A char array stays an array, of `is_char` integers. A
// function is `nothing`, and a C float is a `floating` of its size.
Type type_from_btf(const std::shared_ptr<btf>& types, uint32_t id);

// `name` is "struct x", "union x", "enum x", a typedef or a base type.
std::optional<Type> find_btf_type(const std::shared_ptr<btf>& types, std::string_view name);

struct Enumerator {
  Type type;
  uint64_t value;
};
std::optional<Enumerator> find_btf_enumerator(const std::shared_ptr<btf>& types,
                                              std::string_view name);

// In order, with the members of anonymous members in their place.
std::vector<Field> fields_of(const Type& record);
std::optional<Field> find_field(const Type& record, std::string_view name);

}  // namespace corescope
