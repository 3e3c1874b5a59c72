// A hash whose elements are guarded (codegen/maps/guarded_hash.h). An operation that may race with
// probes has a service, which follows their rules. Any other is a system call.
#include <cstring>

#include "runtime/maps/hash_map.h"

namespace corescope {
namespace {

constexpr size_t state_word = offsetof(EntryHeader, state) / 8;
constexpr size_t version_word = offsetof(EntryHeader, version) / 8;

class GuardedHashMap : public HashMap {
 public:
  GuardedHashMap(const storage::GuardedHash& hash, const KernelMapParts& parts)
      : HashMap(parts), hash_(hash) {}

  std::optional<Value> get(const Value& key) override {
    if (!has_service(MapOp::find) || !hash_key(key)) return HashMap::get(key);
    const Value answer = serve(MapOp::find, {key});
    return answer.parts()[1].bits() != 0 ? std::optional(answer.parts()[0]) : std::nullopt;
  }

  bool set(const Value& key, const Value& value) override {
    if (!has_service(MapOp::set) || !hash_key(key)) return HashMap::set(key, value);
    serve(MapOp::set, {key, value});
    return true;  // the service counts its own losses
  }

  bool erase(const Value& key) override {
    if (!has_service(MapOp::erase) || !hash_key(key)) return HashMap::erase(key);
    return serve(MapOp::erase, {key}).bits() != 0;
  }

  std::vector<MapEntry> entries() override {
    if (!has_two_copies(map_) || !has_service(MapOp::find)) return HashMap::entries();
    // Probes write these values without the bucket's lock, so a batch may hold half of one.
    std::vector<MapEntry> all;
    for (MapEntry& entry : HashMap::entries()) {
      if (std::optional<Value> value = get(entry.key))
        all.push_back({std::move(entry.key), std::move(*value)});
    }
    return all;
  }

  void clear() override {
    if (has_service(MapOp::erase)) return serve_each_key(MapOp::erase);
    HashMap::clear();
    if (!hash_.is_listed()) return;
    std::memset(parts_.memory.data() + census_offset_, 0,
                census_size(map_, parts_.program.possible_cpus));
  }

  void zero() override { has_service(MapOp::zero) ? serve_each_key(MapOp::zero) : HashMap::zero(); }

 private:
  std::optional<Value> value_of(const uint64_t* element) const override {
    if (element[version_word] == 0 || (element[state_word] & EntryHeader::dead) != 0)
      return std::nullopt;
    const size_t copy = has_two_copies(map_) ? element[version_word] & 1 : 0;
    return decode_words(map_.value, element + header_words_ + copy * copy_words_);
  }

  void prepare(uint64_t* element, const Words& key) const override {
    element[state_word] = uint64_t{1} << EntryHeader::id_shift;
    element[version_word] = 2;  // even, for the first copy
    std::memcpy(element + header_key_offset(map_) / 8, key.data(), header_key_size(map_));
  }

  bool has_service(MapOp op) const { return hash_.services.contains(op); }

  Value serve(MapOp op, Value::List inputs) const {
    return parts_.call_service(hash_.services.at(op), std::move(inputs));
  }

  void serve_each_key(MapOp op) {
    for (MapEntry& entry : HashMap::entries()) serve(op, {std::move(entry.key)});
  }

  const storage::GuardedHash& hash_;
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const storage::GuardedHash& hash,
                                     const KernelMapParts& parts) {
  return std::make_unique<GuardedHashMap>(hash, parts);
}

}  // namespace corescope
