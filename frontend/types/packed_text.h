// Packed text is the one type that any deferred text, and any string, can be converted to.
//
// A kernel probe cannot format a number or look up a symbol, so `sprintf(...)`, `ksym(x)` and
// `kstack` are tuples of raw values, each of its own shape. A variable that is assigned several
// shapes needs one type for them all:
//
//   $what = "none";
//   if (args.ret < 0) { $what = sprintf("error %d", -args.ret); }
//
// That type is a buffer of *pieces*, which print one after another. A piece is the number of a
// value's shape in Program::text_shapes, and then the value's parts: a string up to its NUL, a
// buffer as a length word and its bytes, and anything else as layout.h lays it out. User space
// unpacks the pieces to print them.
//
// Packing is the conversion of a tuple (earlier pieces, shape's number, value) to a buffer.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/types/type.h"
#include "frontend/types/value.h"

namespace corescope {

// The most bytes that a value of this type takes as a piece.
uint32_t packed_size(const Type& type);

// Packed text with room for more than so many bytes, or for eight strings of `text_size` if that is
// less.
Type packed_text(uint32_t bytes, uint32_t text_size);

// Whether the type is packed text, or a tuple with some in it.
bool holds_packed_text(const Type& type);

// The number that stands for this type in packed text: its place in `shapes`, which gets it if it
// is new.
uint64_t shape_number(std::vector<Type>& shapes, const Type& type);

// That conversion, without a limit on the room.
std::string pack(const Type& tuple, const Value& value);

struct Unpacked {
  std::vector<std::pair<Type, Value>> pieces;
  bool is_cut = false;  // the last piece did not fit, and is left out
};

Unpacked unpack(const std::vector<Type>& shapes, std::string_view bytes);

}  // namespace corescope
