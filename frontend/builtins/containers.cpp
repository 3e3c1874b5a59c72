// Recognises the strings and arrays of other languages, which debug information describes as
// structs.
#include "frontend/builtins/rows.h"

namespace corescope {

Container container_of(const Type& type) {
  if (!type.is(Kind::record)) return {};
  if (type.name() == "struct string" && find_field(type, "str") && find_field(type, "len")) {
    return {.text = "__go_string", .length = "__go_length"};
  }
  if (type.name().starts_with("struct []"))
    return {.element = "__go_element", .length = "__go_length"};
  return {};
}

}  // namespace corescope
