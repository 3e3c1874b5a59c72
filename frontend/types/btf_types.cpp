// Converts BTF types to Types, lazily. The Type of a struct holds only the BTF and the struct's id
// in it, and a field is converted when a script asks for it. Converting eagerly would be slow,
// since `struct task_struct` alone leads to thousands of other types.
#include "frontend/types/btf_types.h"

#include <bpf/btf.h>

#include <algorithm>

namespace corescope {
namespace {

std::string_view name_of(const btf* types, uint32_t offset) {
  const char* name = btf__name_by_offset(types, offset);
  return name != nullptr ? name : "";
}

std::string tagged_name(const btf* types, const btf_type* type) {
  const bool is_union = btf_is_union(type) || (btf_is_fwd(type) && btf_kflag(type));
  const std::string tag = btf_is_any_enum(type) ? "enum " : is_union ? "union " : "struct ";
  const std::string_view name = name_of(types, type->name_off);
  return tag + std::string(name.empty() ? "(anonymous)" : name);
}

// Returns one value of an enum: the offset of its name in the BTF's strings, and its number.
std::pair<uint32_t, uint64_t> enumerator(const btf_type* type, uint32_t index) {
  if (btf_is_enum64(type)) {
    return {btf_enum64(type)[index].name_off, btf_enum64_value(btf_enum64(type) + index)};
  }
  const struct btf_enum& entry = btf_enum(type)[index];
  return {entry.name_off, btf_kflag(type) ? int64_t{entry.val} : static_cast<uint32_t>(entry.val)};
}

Type enum_type(const btf* types, const btf_type* type) {
  auto values = std::make_shared<Enumeration>();
  values->name = name_of(types, type->name_off);
  for (uint32_t index = 0; index < btf_vlen(type); index++) {
    const auto [name, value] = enumerator(type, index);
    values->values.emplace_back(name_of(types, name), value);
  }
  return Type::enumerated(std::move(values), type->size, btf_kflag(type));
}

Type integer_type(const btf* types, const btf_type* type) {
  if (btf_int_encoding(type) & BTF_INT_BOOL) return Type::boolean();
  if (type->size > 8) return Type::array(Type::uint64(), type->size / 8);
  Type result = Type::integer(type->size, btf_int_encoding(type) & BTF_INT_SIGNED);
  result.is_char = name_of(types, type->name_off) == "char";
  return result;
}

const btf_type* skip_aliases(const btf* types, uint32_t& id) {
  const btf_type* type = btf__type_by_id(types, id);
  while (btf_is_mod(type) || btf_is_typedef(type)) type = btf__type_by_id(types, id = type->type);
  return type;
}

// Appends the fields of a struct that starts at bit `base`. If `only` is not empty, appends only
// the fields with that name.
void gather_fields(const std::shared_ptr<btf>& types, uint32_t id, uint32_t base,
                   std::string_view only, std::vector<Field>& fields) {
  const btf_type* record = skip_aliases(types.get(), id);
  if (!btf_is_composite(record)) return;
  for (uint32_t index = 0; index < btf_vlen(record); index++) {
    const btf_member& member = btf_members(record)[index];
    const std::string_view name = name_of(types.get(), member.name_off);
    const uint32_t offset = base + btf_member_bit_offset(record, index);
    if (name.empty()) {
      gather_fields(types, member.type, offset, only, fields);
    } else if (only.empty() || name == only) {
      fields.push_back({std::string(name), type_from_btf(types, member.type), offset,
                        btf_member_bitfield_size(record, index)});
    }
  }
}

}  // namespace

std::string c_declaration(const btf* types, uint32_t id) {
  const btf_type* type = btf__type_by_id(types, id);
  switch (btf_kind(type)) {
    case BTF_KIND_UNKN:
      return "void";
    case BTF_KIND_PTR:
      return c_declaration(types, type->type) + " *";
    case BTF_KIND_ARRAY:
      return c_declaration(types, btf_array(type)->type) + "[" +
             std::to_string(btf_array(type)->nelems) + "]";
    case BTF_KIND_CONST:
      if (btf_is_ptr(btf__type_by_id(types, type->type))) {
        return c_declaration(types, type->type) + "const";
      }
      return "const " + c_declaration(types, type->type);
    case BTF_KIND_VOLATILE:
    case BTF_KIND_RESTRICT:
    case BTF_KIND_TYPE_TAG:
      return c_declaration(types, type->type);
    case BTF_KIND_FUNC_PROTO:
      return c_declaration(types, type->type) + " ()";
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
    case BTF_KIND_FWD:
    case BTF_KIND_ENUM:
    case BTF_KIND_ENUM64:
      return tagged_name(types, type);
    default:
      return std::string(name_of(types, type->name_off));
  }
}

Type type_from_btf(const std::shared_ptr<btf>& types, uint32_t id) {
  const uint32_t written = id;
  const btf_type* type = skip_aliases(types.get(), id);
  switch (btf_kind(type)) {
    case BTF_KIND_INT:
      return integer_type(types.get(), type);
    case BTF_KIND_ENUM:
    case BTF_KIND_ENUM64:
      return enum_type(types.get(), type);
    case BTF_KIND_FLOAT: {
      Type result = Type::floating();
      result.size = type->size;
      return result;
    }
    case BTF_KIND_PTR:
      return Type::pointer(type_from_btf(types, type->type));
    case BTF_KIND_ARRAY:
      return Type::array(type_from_btf(types, btf_array(type)->type), btf_array(type)->nelems);
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION: {
      // An anonymous struct goes by the name of its typedef.
      uint32_t named = type->name_off != 0 ? id : written;
      while (btf_is_mod(btf__type_by_id(types.get(), named))) {
        named = btf__type_by_id(types.get(), named)->type;
      }
      return Type::record(c_declaration(types.get(), named), type->size, types, id);
    }
    case BTF_KIND_FWD:
      return Type::record(tagged_name(types.get(), type), 0, types, 0);
    default:
      return Type::nothing();
  }
}

std::optional<Type> find_btf_type(const std::shared_ptr<btf>& types, std::string_view name) {
  constexpr std::pair<std::string_view, uint32_t> spellings[] = {
      {"struct ", BTF_KIND_STRUCT}, {"union ", BTF_KIND_UNION}, {"enum ", BTF_KIND_ENUM},
      {"enum ", BTF_KIND_ENUM64},   {"", BTF_KIND_TYPEDEF},     {"", BTF_KIND_INT},
      {"", BTF_KIND_FLOAT}};
  if (name.empty()) return std::nullopt;
  for (const auto& [tag, kind] : spellings) {
    if (!name.starts_with(tag)) continue;
    if (const uint32_t id = find_btf_id(types, std::string(name.substr(tag.size())), kind)) {
      return type_from_btf(types, id);
    }
  }
  return std::nullopt;
}

std::optional<Enumerator> find_btf_enumerator(const std::shared_ptr<btf>& types,
                                              std::string_view name) {
  for (uint32_t id = 1; types && id < btf__type_cnt(types.get()); id++) {
    const btf_type* type = btf__type_by_id(types.get(), id);
    for (uint32_t index = 0; btf_is_any_enum(type) && index < btf_vlen(type); index++) {
      const auto [offset, value] = enumerator(type, index);
      if (name_of(types.get(), offset) == name) {
        return Enumerator{enum_type(types.get(), type), value};
      }
    }
  }
  return std::nullopt;
}

std::vector<Field> fields_of(const Type& record) {
  std::vector<Field> fields;
  if (record.btf_id != 0) gather_fields(record.details->types, record.btf_id, 0, "", fields);
  return fields;
}

std::optional<Field> find_field(const Type& record, std::string_view name) {
  std::vector<Field> fields;
  if (record.btf_id != 0) gather_fields(record.details->types, record.btf_id, 0, name, fields);
  if (fields.empty()) return std::nullopt;
  return std::move(fields.front());
}

}  // namespace corescope
