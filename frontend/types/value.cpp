// Equality and hashing of Values, so that they can be the keys of maps in user space.
#include "frontend/types/value.h"

#include <bit>

#include "system/base/overloaded.h"

namespace corescope {

Value Value::of_float(double number) {
  Value value;
  value.data = number;
  return value;
}

bool Value::operator==(const Value& other) const { return data == other.data; }

size_t ValueHash::operator()(const Value& value) const {
  auto mix = [](size_t seed, size_t next) {
    return (std::rotl(seed, 26) * 0x9e3779b97f4a7c15) ^ next;
  };
  return std::visit(
      Overloaded{[](uint64_t bits) -> size_t { return bits; },
                 [](double number) { return std::hash<double>()(number); },
                 [](const std::string& bytes) { return std::hash<std::string>()(bytes); },
                 [&](const auto& parts) {
                   size_t seed = parts.size();
                   for (const auto& part : parts) seed = mix(seed, (*this)(part));
                   return seed;
                 }},
      value.data);
}

}  // namespace corescope
