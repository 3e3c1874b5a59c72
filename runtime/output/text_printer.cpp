#include "runtime/output/text_printer.h"

#include "runtime/output/entries.h"
#include "runtime/output/summary.h"

namespace corescope {
namespace {

// Sorted entries are scattered over the memory, and a cache miss for each would take as long as
// printing it. So the entries that come a little later are prefetched.
void fetch_ahead(std::span<MapEntry* const> rest) {
  constexpr size_t distance = 16;
  if (rest.size() <= 2 * distance) return;
  __builtin_prefetch(&rest[2 * distance]->key);
  __builtin_prefetch(&rest[2 * distance]->value);
  __builtin_prefetch(rest[2 * distance] + 1);
  if (const auto* cells = std::get_if<Words>(&rest[distance]->value.data)) {
    __builtin_prefetch(cells->data());
  }
}

}  // namespace

Value scaled(const Type& type, Value value, uint64_t divisor) {
  if (divisor == 0) return value;
  if (type.is(Kind::integer)) {
    return static_cast<uint64_t>(
        divided(type.is_signed ? __int128{value.signed_bits()} : value.bits(), divisor));
  }
  if (type.is(Kind::floating))
    return Value::of_float(value.number() / static_cast<double>(divisor));
  return value;
}

void append_entry_name(std::string& out, Renderer& renderer, const Map& map, const Value& key) {
  out += map.name;
  std::span<const Type> types = key_types(map);
  std::span<const Value> parts = key_parts(map, key);
  for (size_t i = 0; i < parts.size(); ++i) {
    out += i == 0 ? "[" : ", ";
    renderer.append(out, types[i], parts[i], {.stack_indent = 4});
  }
  if (!parts.empty()) out += ']';
}

void append_entry(std::string& out, Renderer& renderer, const Map& map, const MapEntry& entry,
                  uint64_t divisor, BucketRange buckets) {
  append_entry_name(out, renderer, map, entry.key);
  if (map.value.is(Kind::aggregation)) {
    out += is_chart(map.value.aggregation()) ? ":\n" : ": ";
    append_summary(out, map.value.aggregation(), entry.value.words(), divisor, buckets);
  } else {
    renderer.append(out += ": ", map.value, scaled(map.value, entry.value, divisor));
  }
  out += '\n';
}

void TextPrinter::value(const Type& type, const Value& value) {
  renderer().append(sink().buffer(), type, value);
  sink().write("\n");
}

void TextPrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  const std::vector<MapEntry*> order = in_print_order(map, entries, view.top, renderer());
  const BucketRange buckets = shared_buckets(map, order, renderer());
  for (size_t i = 0; i < order.size(); ++i) {
    fetch_ahead(std::span(order).subspan(i));
    append_entry(sink().buffer(), renderer(), map, *order[i], view.divisor, buckets);
    sink().commit();
    if (sink().closed()) break;
  }
}

}  // namespace corescope
