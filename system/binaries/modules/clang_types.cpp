#include "system/binaries/modules/clang_types.h"

#include <algorithm>

namespace corescope {
namespace {

bool is_signed(CXType type) {
  const CXTypeKind kind = clang_getCanonicalType(type).kind;
  return kind >= CXType_Char_S && kind <= CXType_Int128;
}

bool is_stand_in(CXCursor declaration) {
  CXFile file = nullptr;
  clang_getFileLocation(clang_getCursorLocation(declaration), &file, nullptr, nullptr, nullptr);
  return file != nullptr && take(clang_getFileName(file)) == stand_in_file;
}

// Empty for a struct or enum with no tag, which Clang names after its typedef or its place.
std::string tag_of(CXCursor declaration) {
  const std::string spelling = take(clang_getTypeSpelling(clang_getCursorType(declaration)));
  const size_t space = spelling.find(' ');
  const bool has_tag = space != std::string::npos && spelling.find('(') == std::string::npos;
  return has_tag ? spelling.substr(space + 1) : "";
}

class Converter {
 public:
  explicit Converter(const btf* kernel) : kernel_(kernel) {}

  int id_of(CXType type) {
    if (type.kind == CXType_Elaborated) return id_of(clang_Type_getNamedType(type));
    if (type.kind != CXType_Typedef && type.kind != CXType_Pointer &&
        type.kind != CXType_ConstantArray && type.kind != CXType_IncompleteArray) {
      type = clang_getCanonicalType(type);
    }
    type = clang_getUnqualifiedType(type);
    if (type.kind == CXType_Void) return 0;
    if (const int id = kernel_id(clang_getTypeDeclaration(type)); id > 0) return copy(id);
    if (const CXType element = clang_getElementType(type); element.kind != CXType_Invalid) {
      return writer_.array(id_of(element), std::max(0LL, clang_getNumElements(type)));
    }
    return writer_.add({type.data[0], 0}, [=, this](btf* out) { write(type, out); });
  }

  std::string finish() { return writer_.finish(); }

 private:
  void write(CXType type, btf* out) {
    const size_t size = std::max(0LL, clang_Type_getSizeOf(type));
    const CXCursor declaration = clang_getTypeDeclaration(type);
    const std::string spelling = take(clang_getTypeSpelling(type));
    if (type.kind == CXType_Bool) {
      btf__add_int(out, "_Bool", size, BTF_INT_BOOL);
    } else if (type.kind > CXType_Bool && type.kind <= CXType_Int128) {
      btf__add_int(out, spelling.c_str(), size, is_signed(type) ? BTF_INT_SIGNED : 0);
    } else if (type.kind >= CXType_Float && type.kind <= CXType_LongDouble) {
      btf__add_float(out, spelling.c_str(), size);
    } else if (type.kind == CXType_Pointer) {
      btf__add_ptr(out, id_of(clang_getPointeeType(type)));
    } else if (type.kind == CXType_Typedef) {
      btf__add_typedef(out, name_of(declaration).c_str(),
                       id_of(clang_getTypedefDeclUnderlyingType(declaration)));
    } else if (type.kind == CXType_Enum) {
      write_enum(declaration, size, out);
    } else if (type.kind == CXType_Record) {
      write_record(type, out);
    }
  }

  static void write_enum(CXCursor declaration, size_t size, btf* out) {
    const bool has_sign = is_signed(clang_getEnumDeclIntegerType(declaration));
    if (btf__add_enum64(out, tag_of(declaration).c_str(), size, has_sign) < 0) return;
    visit_children(declaration, [&](CXCursor value) {
      if (value.kind != CXCursor_EnumConstantDecl) return;
      btf__add_enum64_value(out, name_of(value).c_str(),
                            has_sign ? clang_getEnumConstantDeclValue(value)
                                     : clang_getEnumConstantDeclUnsignedValue(value));
    });
  }

  void write_record(CXType type, btf* out) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    const bool is_union = declaration.kind == CXCursor_UnionDecl;
    const std::string tag = tag_of(declaration);
    const long long size = clang_Type_getSizeOf(type);
    if (size < 0) {
      btf__add_fwd(out, tag.c_str(), is_union ? BTF_FWD_UNION : BTF_FWD_STRUCT);
      return;
    }
    if (size > UINT32_MAX / 8) throw Error("struct " + tag + " is larger than 512 MB");
    (is_union ? btf__add_union : btf__add_struct)(out, tag.c_str(), size);

    std::vector<CXCursor> fields;
    const auto collect = [](CXCursor field, void* all) {
      static_cast<std::vector<CXCursor>*>(all)->push_back(field);
      return CXVisit_Continue;
    };
    clang_Type_visitFields(type, collect, &fields);
    for (const CXCursor field : fields) {
      std::string name = name_of(field);
      if (name.find('(') != std::string::npos) name.clear();  // an anonymous member
      const int bits = clang_getFieldDeclBitWidth(field);
      if (name.empty() && bits >= 0) continue;  // padding
      btf__add_field(out, name.c_str(), id_of(clang_getCursorType(field)),
                     clang_Cursor_getOffsetOfField(field), std::max(bits, 0));
    }
  }

  int kernel_id(CXCursor declaration) const {
    if (kernel_ == nullptr || !is_stand_in(declaration)) return 0;
    const uint32_t kind = declaration.kind == CXCursor_TypedefDecl  ? BTF_KIND_TYPEDEF
                          : declaration.kind == CXCursor_StructDecl ? BTF_KIND_STRUCT
                          : declaration.kind == CXCursor_UnionDecl  ? BTF_KIND_UNION
                                                                    : BTF_KIND_ENUM;
    return btf__find_by_name_kind(kernel_, name_of(declaration).c_str(), kind);
  }

  // A type of the kernel's. The structs that it points to are only declared, or they would bring
  // most of the others; the checker finds them in the kernel by name.
  int copy(uint32_t id, bool is_pointee = false) {
    if (id == 0) return 0;
    const btf_type* from = btf__type_by_id(kernel_, id);
    if (btf_is_mod(from)) return copy(from->type, is_pointee);
    if (is_pointee && btf_is_composite(from) && from->name_off != 0) {
      return writer_.add({from, 1}, [=, this](btf* out) {
        btf__add_fwd(out, btf__name_by_offset(kernel_, from->name_off),
                     btf_is_union(from) ? BTF_FWD_UNION : BTF_FWD_STRUCT);
      });
    }
    if (btf_is_array(from)) {
      return writer_.array(copy(btf_array(from)->type), btf_array(from)->nelems);
    }
    return writer_.add({from, 0}, [=, this](btf* out) {
      if (btf_is_func_proto(from)) return;
      auto* to = const_cast<btf_type*>(btf__type_by_id(out, btf__add_type(out, kernel_, from)));
      if (btf_is_ptr(to) || btf_is_typedef(to)) to->type = copy(to->type, btf_is_ptr(to));
      for (int index = 0; btf_is_composite(to) && index < btf_vlen(to); ++index) {
        btf_members(to)[index].type = copy(btf_members(to)[index].type);
      }
    });
  }

  const btf* kernel_;
  BtfWriter writer_;
};

}  // namespace

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

std::string name_of(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

void visit_children(CXCursor parent, std::function<void(CXCursor)> visit) {
  const auto call = [](CXCursor child, CXCursor, void* function) {
    (*static_cast<std::function<void(CXCursor)>*>(function))(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(parent, call, &visit);
}

std::string types_as_btf(CXTranslationUnit unit, const std::set<std::string>& wanted,
                         const btf* kernel) {
  Converter converter(kernel);
  const std::function<void(CXCursor)> visit = [&](CXCursor cursor) {
    if (cursor.kind == CXCursor_EnumConstantDecl && wanted.contains(name_of(cursor))) {
      converter.id_of(clang_getCursorType(clang_getCursorSemanticParent(cursor)));
    }
    const bool has_members = cursor.kind == CXCursor_StructDecl ||
                             cursor.kind == CXCursor_UnionDecl || cursor.kind == CXCursor_EnumDecl;
    if ((!has_members && cursor.kind != CXCursor_TypedefDecl) || is_stand_in(cursor)) return;
    const CXType type = clang_getCursorType(cursor);
    if (clang_Location_isFromMainFile(clang_getCursorLocation(cursor)) != 0 ||
        wanted.contains(take(clang_getTypeSpelling(type)))) {
      converter.id_of(type);
    }
    if (has_members) visit_children(cursor, visit);
  };
  visit_children(clang_getTranslationUnitCursor(unit), visit);
  return converter.finish();
}

}  // namespace corescope
