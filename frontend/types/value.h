// A value in user space: a constant in the compiler, or a result in the evaluator.
//
// A Value holds only data, and the code that handles it always has its Type at hand too. For
// example, the int64 -1 and the largest uint64 are the same Value. Each accessor below is valid
// only for the types that its comment names.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace corescope {

using Words = std::vector<uint64_t>;

struct Value {
  using List = std::vector<Value>;

  Value() = default;
  Value(uint64_t bits) : data(bits) {}                  // NOLINT(google-explicit-constructor)
  Value(std::string bytes) : data(std::move(bytes)) {}  // NOLINT(google-explicit-constructor)
  Value(List parts) : data(std::move(parts)) {}         // NOLINT(google-explicit-constructor)
  Value(Words cells) : data(std::move(cells)) {}        // NOLINT(google-explicit-constructor)
  static Value of_float(double number);

  // Integers, booleans and pointers. A narrow signed integer is sign-extended to 64 bits.
  uint64_t bits() const { return std::get<uint64_t>(data); }
  int64_t signed_bits() const { return static_cast<int64_t>(bits()); }
  double number() const { return std::get<double>(data); }
  // Strings, without a final NUL; buffers; and the raw bytes of C arrays and structs.
  const std::string& bytes() const { return std::get<std::string>(data); }
  // Tuples and lists.
  const List& parts() const { return std::get<List>(data); }
  // The state of an aggregation, such as the counts of a histogram's buckets.
  const Words& words() const { return std::get<Words>(data); }

  bool operator==(const Value& other) const;

  std::variant<uint64_t, double, std::string, List, Words> data;
};

struct ValueHash {
  size_t operator()(const Value& value) const;
};

}  // namespace corescope
