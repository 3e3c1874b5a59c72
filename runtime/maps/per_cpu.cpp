// A map with no key of which each CPU has a copy. Its value is the sum of the copies.
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "frontend/program/kernel_maps.h"
#include "frontend/types/layout.h"
#include "runtime/maps/kernel_map.h"

namespace corescope {
namespace {

class PerCpuMap : public MapStore {
 public:
  explicit PerCpuMap(const KernelMapParts& parts)
      : map_(parts.map()),
        descriptor_(parts.descriptor_of(map_name(parts.index))),
        generation_(parts.generation),
        element_words_(1 + layout_size(map_.value) / 8) {}

  std::optional<Value> get(const Value& /*key*/) override {
    Words copies = empty_copies();
    key_was_found(bpf_map_lookup_elem(descriptor_, &generation_, copies.data()), map_);
    std::optional<Value> sum;
    for (size_t at = 0; at < copies.size(); at += element_words_) {
      if (copies[at] == 0) continue;
      if (!sum) sum = zero_value(map_.value);
      add_share(map_.value, *sum, decode_words(map_.value, &copies[at + 1]));
    }
    return sum;
  }

  bool set(const Value& /*key*/, const Value& value) override {
    Words copies = empty_copies();
    copies[0] = 1;
    encode_words(map_.value, value, &copies[1]);
    return write(copies);
  }

  bool erase(const Value& key) override { return get(key) && write(empty_copies()); }

  std::vector<MapEntry> entries() override {
    std::optional<Value> value = get({});
    if (!value) return {};
    return {{zero_value(map_.key), std::move(*value)}};
  }

  void zero() override {
    for (const MapEntry& entry : entries()) set(entry.key, zero_value(map_.value));
  }

 private:
  Words empty_copies() const { return Words(element_words_ * libbpf_num_possible_cpus()); }

  bool write(const Words& copies) {
    return key_was_found(bpf_map_update_elem(descriptor_, &generation_, copies.data(), BPF_ANY),
                         map_);
  }

  const Map& map_;
  int descriptor_;
  uint32_t generation_;
  size_t element_words_;
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const storage::PerCpu& /*per_cpu*/,
                                     const KernelMapParts& parts) {
  return std::make_unique<PerCpuMap>(parts);
}

}  // namespace corescope
