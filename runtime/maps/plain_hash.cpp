// A hash with no guard, which may have shards.
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "frontend/program/kernel_maps.h"
#include "runtime/maps/hash_map.h"

namespace corescope {
namespace {

class PlainHashMap : public HashMap {
 public:
  PlainHashMap(const storage::PlainHash& hash, const KernelMapParts& parts)
      : HashMap(parts),
        hash_(hash),
        shards_(hash.has_shards ? parts.descriptor_of(map_name(parts.index) + "_shards") : -1) {}

 private:
  std::optional<Value> value_of(const uint64_t* element) const override {
    Value value = decode_words(map_.value, element);
    for (const ShardKey& shard : shards_of(element)) {
      Words share(shard_size(map_) / 8);
      if (key_was_found(bpf_map_lookup_elem(shards_, &shard, share.data()), map_)) {
        add_share(map_.value, value, decode_words(map_.value, share.data()));
      }
    }
    return value;
  }

  void release(const uint64_t* element) const override {
    for (const ShardKey& shard : shards_of(element)) {
      key_was_found(bpf_map_delete_elem(shards_, &shard), map_);
    }
  }

  std::vector<ShardKey> shards_of(const uint64_t* element) const {
    const uint64_t home = hash_.has_shards ? element[hash_home_offset(map_) / 8] : 0;
    std::vector<ShardKey> shards(home < first_shard_set ? 0 : libbpf_num_possible_cpus());
    for (size_t cpu = 0; cpu < shards.size(); ++cpu) shards[cpu] = {home, cpu};
    return shards;
  }

  const storage::PlainHash& hash_;
  int shards_;
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const storage::PlainHash& hash, const KernelMapParts& parts) {
  return std::make_unique<PlainHashMap>(hash, parts);
}

}  // namespace corescope
