// How numbers, texts, types and values are spelled in a recording. docs/recording-format.md is the
// specification. Nothing here depends on the numbers of our own enums, which may change.
//
// Each `put` appends to `out`. Each `take` throws Error for bytes that no `put` could have written.
// A recorder writes millions of numbers a second, and appending them one by one would take most of
// its time. So it makes room first, and each `spell` writes at `at` and gives the end.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "frontend/types/type.h"
#include "frontend/types/value.h"
#include "system/base/byte_reader.h"

namespace corescope::recording {

struct Damaged : Error {
  Damaged() : Error("it is damaged") {}
};

constexpr size_t longest_number = 10;

inline char* spell_number(char* at, uint64_t number) {
  for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
  *at = static_cast<char>(number);
  return at + 1;
}

inline char* spell_signed(char* at, int64_t number) {
  return spell_number(at, static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63));
}

inline char* spell_text(char* at, std::string_view text) {
  return std::copy(text.begin(), text.end(), spell_number(at, text.size()));
}

// Appends what `spell` writes, which is at most `room` bytes.
void put_spelled(std::string& out, size_t room, const auto& spell) {
  const size_t start = out.size();
  out.resize(start + room);
  out.resize(spell(&out[start]) - out.data());
}

void put_number(std::string& out, uint64_t number);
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

inline bool is_time(const Type& type) {
  return type.clock != Clock::none && type.clock != Clock::several;
}

// A time on a clock is stored as its distance from `now`, which keeps it short.
void put_value(std::string& out, const Type& type, const Value& value, uint64_t now);
// The same for a value that is given as the bytes of frontend/types/layout.h.
char* spell_laid_out(char* at, const Type& type, const char* bytes, uint64_t now);
inline char* spell_scalar(char* at, const char* bytes, uint64_t origin) {
  return spell_signed(at, static_cast<int64_t>(ByteReader({bytes, 8}).read<uint64_t>() - origin));
}
size_t longest_spelling(const Type& type);
Value take_value(ByteReader& in, const Type& type, uint64_t now);

}  // namespace corescope::recording
