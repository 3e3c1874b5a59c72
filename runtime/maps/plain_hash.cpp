// A hash with no guard, which may be keyed by digests and may have shards.
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <array>
#include <span>

#include "frontend/program/kernel_maps.h"
#include "frontend/types/digest.h"
#include "runtime/maps/hash_map.h"

namespace corescope {
namespace {

class PlainHashMap : public HashMap {
 public:
  PlainHashMap(const storage::PlainHash& hash, const KernelMapParts& parts)
      : HashMap(parts),
        hash_(hash),
        digest_seed_(parts.memory.control(&Control::digest_seed)),
        shards_(hash.has_shards ? parts.descriptor_of(map_name(parts.index) + "_shards") : -1) {}

 private:
  std::optional<Words> hash_key(const Value& key) const override {
    std::optional<Words> words = encode_key(map_, key);
    if (!words || !hash_.is_digested) return words;
    std::array<uint64_t, 2> digest{digest_seed_, digest_seed_};
    for (const DigestRun& run : digest_runs(map_.key)) {
      for (const uint64_t word : std::span(*words).subspan(run.offset / 8, run.words)) {
        digest = digest_with(digest, word);
        if (run.ends_at_zero && word == 0) break;
      }
    }
    return Words(digest.begin(), digest.end());
  }

  Value key_of(const uint64_t* key, const uint64_t* element) const override {
    return decode_words(map_.key, hash_.is_digested ? element + copy_words_ : key);
  }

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

  void prepare(uint64_t* element, const Value& key) const override {
    if (hash_.is_digested) encode_words(map_.key, key, element + copy_words_);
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
  uint64_t digest_seed_;
  int shards_;
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const storage::PlainHash& hash, const KernelMapParts& parts) {
  return std::make_unique<PlainHashMap>(hash, parts);
}

}  // namespace corescope
