// How numbers, texts, types and values are spelled in a recording. docs/recording-format.md is the
// specification. Nothing here depends on the numbers of our own enums, which may change.
//
// Each `put` appends to `out`. Each `take` throws Error for bytes that no `put` could have written.
#pragma once

#include <string>
#include <string_view>

#include "frontend/types/type.h"
#include "frontend/types/value.h"
#include "system/base/byte_reader.h"

namespace corescope::recording {

struct Damaged : Error {
  Damaged() : Error("it is damaged") {}
};

void put_number(std::string& out, uint64_t number);
void put_signed(std::string& out, int64_t number);
void put_text(std::string& out, std::string_view text);
int64_t take_signed(ByteReader& in);
inline std::string_view take_text(ByteReader& in) { return in.bytes(in.leb128()); }
[[noreturn]] void throw_damaged();
// A number that is less than `limit`. A replay reads several for each value, so this is inline.
inline uint64_t take_below(ByteReader& in, uint64_t limit) {
  const uint64_t number = in.leb128();
  if (number >= limit) throw_damaged();
  return number;
}

// Whether values of the type mean the same on any machine. A C struct, for one, does not.
bool is_storable(const Type& type);
void put_type(std::string& out, const Type& type);
// Gives Kind::unknown for a type that a later release has added.
Type take_type(ByteReader& in);

// A time on a clock is stored as its distance from `now`, which keeps it short.
void put_value(std::string& out, const Type& type, const Value& value, uint64_t now);
// The same for a value that is given as the bytes of frontend/types/layout.h.
void put_laid_out(std::string& out, const Type& type, const char* bytes, uint64_t now);
Value take_value(ByteReader& in, const Type& type, uint64_t now);

}  // namespace corescope::recording
