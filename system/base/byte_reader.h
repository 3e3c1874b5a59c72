// A cursor over bytes that came from a file and cannot be trusted. Every read is checked against
// the end, so a parser can follow the offsets and counts that the file states without checking
// each one itself. Numbers are little-endian, as on the processors that we run on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "system/base/diagnostics.h"

namespace corescope {

struct ReadPastEnd : Error {
  ReadPastEnd() : Error("an offset or a size in it points past its end") {}
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, uint64_t start = 0) : bytes_(bytes) { skip(start); }

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }

  std::string_view bytes(uint64_t count) {
    if (count > remaining()) fail();
    position_ += count;
    return {bytes_.data() + position_ - count, static_cast<size_t>(count)};
  }

  ByteReader& skip(uint64_t count) {
    bytes(count);
    return *this;
  }

  template <typename Plain>
  Plain read() {
    Plain value{};
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  // The text up to the next NUL. The NUL is passed over too.
  std::string_view c_string() {
    const std::string_view text = bytes(bytes_.find('\0', position_) - position_);
    skip(1);
    return text;
  }

  // LEB128, which Go calls a varint: seven bits in each byte, the lowest first, and the top bit
  // set in all bytes but the last.
  uint64_t leb128() {
    const auto first = read<uint8_t>();
    return first < 0x80 ? first : rest_of_leb128(first & 0x7fU);
  }

  // The same, with the highest of those bits as the sign.
  int64_t signed_leb128() {
    const size_t start = position_;
    const uint64_t value = leb128();
    const size_t unused_bits = 64 - std::min<size_t>(7 * (position_ - start), 64);
    return static_cast<int64_t>(value << unused_bits) >> unused_bits;
  }

 private:
  // With the throw out of line, the reads are small enough to be inlined.
  [[noreturn, gnu::noinline]] static void fail() { throw ReadPastEnd(); }

  [[gnu::noinline]] uint64_t rest_of_leb128(uint64_t value) {
    for (unsigned shift = 7; shift < 64; shift += 7) {
      const auto byte = read<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail();
  }

  std::string_view bytes_;
  size_t position_ = 0;
};

}  // namespace corescope
