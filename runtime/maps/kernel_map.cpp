#include "runtime/maps/kernel_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {

Value decode_words(const Type& type, const uint64_t* words) {
  return decode(type, reinterpret_cast<const char*>(words));
}

bool encode_words(const Type& type, const Value& value, uint64_t* words) {
  return encode(type, value, reinterpret_cast<char*>(words));
}

std::optional<Words> encode_key(const Map& map, const Value& key) {
  Words words(std::max(layout_size(map.key) / 8, 1U));
  if (!encode_words(map.key, key, words.data())) return std::nullopt;
  return words;
}

bool key_was_found(int result, const Map& map) {
  if (result == 0 || result == -ENOENT) return result == 0;
  throw Error(map.span, fmt::format("cannot reach {}: {}", map.name, strerror(-result)));
}

void add_share(const Type& type, Value& sum, const Value& share) {
  if (type.is(Kind::aggregation)) {
    type.aggregation().merge(std::get<Words>(sum.data), share.words());
  } else {
    sum = sum.bits() + share.bits();
  }
}

}  // namespace corescope
