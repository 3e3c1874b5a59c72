// Converts between Values and the bytes that layout.h describes, by recursion over the Type.
#include "frontend/types/layout.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

uint32_t whole_words(uint32_t bytes) { return (bytes + 7) & ~7U; }

template <typename T>
T read(const char* memory) {
  T result;
  std::memcpy(&result, memory, sizeof result);
  return result;
}

bool copy_up_to(const std::string& bytes, size_t room, char* out) {
  return bytes.copy(out, room) == bytes.size();
}

// Like `encode`, for an `out` that is already filled with zeros.
bool encode_over_zeros(const Type& type, const Value& value, char* out) {
  auto write_word = [out](uint64_t word) { std::memcpy(out, &word, sizeof word); };
  switch (type.kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
      write_word(value.bits());
      return true;
    case Kind::floating:
      write_word(std::bit_cast<uint64_t>(value.number()));
      return true;
    case Kind::string:
      return copy_up_to(value.bytes(), std::max(type.size, 1U) - 1, out);
    case Kind::array:
    case Kind::record:
      return copy_up_to(value.bytes(), type.size, out);
    case Kind::buffer:
      write_word(std::min<uint64_t>(value.bytes().size(), type.size));
      return copy_up_to(value.bytes(), type.size, out + 8);
    case Kind::tuple: {
      bool whole = true;
      for (size_t i = 0; i < type.elements().size(); ++i) {
        whole &= encode_over_zeros(type.elements()[i], value.parts()[i], out);
        out += layout_size(type.elements()[i]);
      }
      return whole;
    }
    case Kind::aggregation:
      std::memcpy(out, value.words().data(), value.words().size() * 8);
      return true;
    case Kind::unknown:
    case Kind::nothing:
    case Kind::list:
      break;
  }
  return true;
}

}  // namespace

uint32_t layout_size(const Type& type) {
  switch (type.kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
    case Kind::floating:
      return 8;
    case Kind::string:
    case Kind::array:
    case Kind::record:
      return whole_words(type.size);
    case Kind::buffer:
      return 8 + whole_words(type.size);
    case Kind::tuple:
      return layout_offset(type, type.elements().size());
    case Kind::aggregation:
      return 8 * type.aggregation().words();
    case Kind::unknown:
    case Kind::nothing:
    case Kind::list:
      break;
  }
  return 0;
}

uint32_t layout_offset(const Type& tuple, size_t element) {
  uint32_t offset = 0;
  for (size_t i = 0; i < element; ++i) offset += layout_size(tuple.elements()[i]);
  return offset;
}

bool encode(const Type& type, const Value& value, char* out) {
  std::fill_n(out, layout_size(type), '\0');
  return encode_over_zeros(type, value, out);
}

std::string encoded(const Type& type, const Value& value) {
  std::string bytes(layout_size(type), '\0');
  encode_over_zeros(type, value, bytes.data());
  return bytes;
}

Value decode(const Type& type, const char* in) {
  switch (type.kind) {
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
      return read<uint64_t>(in);
    case Kind::floating:
      return Value::of_float(read<double>(in));
    case Kind::string:
      return std::string(in, strnlen(in, type.size));
    case Kind::array:
    case Kind::record:
      return std::string(in, type.size);
    case Kind::buffer:
      return std::string(in + 8, std::min<uint64_t>(read<uint64_t>(in), type.size));
    case Kind::tuple: {
      Value::List parts;
      parts.reserve(type.elements().size());
      for (const Type& element : type.elements()) {
        parts.push_back(decode(element, in));
        in += layout_size(element);
      }
      return parts;
    }
    case Kind::aggregation: {
      Words words(type.aggregation().words());
      std::memcpy(words.data(), in, words.size() * 8);
      return words;
    }
    case Kind::unknown:
    case Kind::nothing:
    case Kind::list:
      break;
  }
  return {};
}

Value read_c_value(const Type& type, const char* memory) {
  switch (type.kind) {
    case Kind::boolean:
      return uint64_t{*memory != 0};
    case Kind::integer: {
      uint32_t size = std::clamp(type.size, 1U, 8U);
      uint64_t bits = size == 8 ? read<uint64_t>(memory) : size == 4 ? read<uint32_t>(memory) : 0;
      if (size != 4 && size != 8) std::memcpy(&bits, memory, size);
      uint32_t spare = 64 - 8 * size;
      return type.is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits;
    }
    case Kind::floating:
      return Value::of_float(type.size == 4 ? read<float>(memory) : read<double>(memory));
    case Kind::buffer:
      return std::string(memory, type.size);
    case Kind::unknown:
    case Kind::nothing:
    case Kind::pointer:
    case Kind::string:
    case Kind::array:
    case Kind::record:
    case Kind::tuple:
    case Kind::aggregation:
    case Kind::list:
      break;
  }
  return decode(type, memory);
}

Value zero_value(const Type& type) {
  switch (type.kind) {
    case Kind::floating:
      return Value::of_float(0);
    case Kind::string:
    case Kind::buffer:
      return std::string();
    case Kind::array:
    case Kind::record:
      return std::string(type.size, '\0');
    case Kind::tuple: {
      Value::List parts;
      for (const Type& element : type.elements()) parts.push_back(zero_value(element));
      return parts;
    }
    case Kind::aggregation:
      return Words(type.aggregation().words());
    case Kind::list:
      return Value::List();
    case Kind::unknown:
    case Kind::nothing:
    case Kind::boolean:
    case Kind::integer:
    case Kind::pointer:
      break;
  }
  return {};
}

}  // namespace corescope
