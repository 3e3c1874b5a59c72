// The common type of several types: the one that can hold a value of any of them. It is the type of
// a variable that is assigned all of them, and of an `if` whose branches give them.
//
//   uint8, uint32            uint32
//   a literal, uint64        uint64     a literal fits either sign
//   int32, uint64            int64      negative numbers are commoner than those from 2^63 on
//   string[4], string[16]    string[16]
//   string, ksym             string in user space; in the kernel, packed text (packed_text.h)
//   string, int64            none
//
// The result does not depend on the order of the types, except that a record's fields keep the
// order of the first record. Adding a type to the list never makes the result narrower.
#pragma once

#include <optional>
#include <vector>

#include "frontend/types/type.h"

namespace corescope {

// The type of a value, and on which side the value is computed. The side matters for deferred text,
// which only user space can turn into a string.
struct PlacedType {
  Type type;
  bool in_kernel = false;
};

// `text_size` is the room of a string that deferred text is turned into.
std::optional<Type> common_type(const std::vector<PlacedType>& types, uint32_t text_size);

// Pointers to different types have a common type that keeps the address, but cannot be followed.
bool is_mixed_pointer(const Type& type);

// The index of the element of `other` that corresponds to element `index` of `tuple`. The fields of
// records correspond by name, whatever their order.
uint32_t counterpart(const Type& tuple, uint32_t index, const Type& other);

}  // namespace corescope
