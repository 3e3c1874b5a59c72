// Defines how a value is stored as bytes: in maps, in the ring buffer, and in a BPF program's
// memory. The kernel side and user space share this one layout, so they exchange values by copying
// bytes.
//
// Every value fills whole 8-byte words, and its unused bytes are zero. Equal values therefore have
// equal bytes, which map keys require.
//
//   integer, bool, pointer, float   one word; a signed integer is sign-extended
//   string, C array, struct         its bytes
//   buffer                          a word with the length, then its bytes
//   tuple                           its elements, one after another
//   aggregation state               its words
//
// For example, ((int8)-1, "hi") takes 16 bytes: ff ff ff ff ff ff ff ff 68 69 00 00 00 00 00 00.
#pragma once

#include "frontend/types/type.h"
#include "frontend/types/value.h"

namespace corescope {

uint32_t layout_size(const Type& type);
uint32_t layout_offset(const Type& tuple, size_t element);

// Writes all layout_size(type) bytes. Returns false if a string or a buffer had to be cut to fit.
bool encode(const Type& type, const Value& value, char* out);
std::string encoded(const Type& type, const Value& value);
Value decode(const Type& type, const char* in);

// Reads a value as C stores it. Unlike in the layout above, an int16 takes only 2 bytes there.
Value read_c_value(const Type& type, const char* memory);

// Returns the value that a variable starts with, and that an absent key reads as.
Value zero_value(const Type& type);

}  // namespace corescope
