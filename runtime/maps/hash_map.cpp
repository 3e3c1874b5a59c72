#include "runtime/maps/hash_map.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>
#include <utility>

#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr size_t state_word = offsetof(EntryHeader, state) / 8;
constexpr size_t version_word = offsetof(EntryHeader, version) / 8;

Value decode_words(const Type& type, const uint64_t* words) {
  return decode(type, reinterpret_cast<const char*>(words));
}

bool encode_words(const Type& type, const Value& value, uint64_t* words) {
  return encode(type, value, reinterpret_cast<char*>(words));
}

}  // namespace

HashMap::HashMap(const Map& map, KernelMapParts parts)
    : map_(map),
      parts_(std::move(parts)),
      key_words_(hash_key_size(map) / 8),
      element_words_(hash_value_size(map) / 8),
      header_words_(hash_header_size(map) / 8),
      copy_words_(hash_copy_size(map) / 8) {}

// Nothing for a key that is too long to be in the map.
std::optional<Words> HashMap::hash_key(const Value& key) const {
  std::optional<Words> words = encode_key(map_, key);
  if (!words || !map_.digested) return words;
  std::array<uint64_t, 2> digest{};
  for (const DigestRun& run : digest_runs(map_.key)) {
    for (const uint64_t word : std::span(*words).subspan(run.offset / 8, run.words)) {
      digest = digest_with(digest, word);
      if (run.ends_at_zero && word == 0) break;
    }
  }
  return Words(digest.begin(), digest.end());
}

bool HashMap::has_value(const uint64_t* element) const {
  return !map_.guarded ||
         (element[version_word] != 0 && (element[state_word] & EntryHeader::dead) == 0);
}

Value HashMap::key_of(const uint64_t* key, const uint64_t* element) const {
  return decode_words(map_.key, map_.digested ? element + copy_words_ : key);
}

Value HashMap::value_of(const uint64_t* element) const {
  const size_t copy = has_two_copies(map_) ? element[version_word] & 1 : 0;
  Value value = decode_words(map_.value, element + header_words_ + copy * copy_words_);
  for (const ShardKey& shard : shards_of(element)) {
    Words share(shard_size(map_) / 8);
    if (key_was_found(bpf_map_lookup_elem(parts_.shards, &shard, share.data()), map_)) {
      add_share(map_.value, value, decode_words(map_.value, share.data()));
    }
  }
  return value;
}

Value HashMap::serve(MapOp op, Value::List inputs) const {
  return parts_.call_service(map_.services.at(op), std::move(inputs));
}

std::vector<ShardKey> HashMap::shards_of(const uint64_t* element) const {
  const uint64_t home = map_.sharded ? element[element_words_ - 1] : 0;
  std::vector<ShardKey> shards(home < first_shard_set ? 0 : libbpf_num_possible_cpus());
  for (size_t cpu = 0; cpu < shards.size(); ++cpu) shards[cpu] = {home, cpu};
  return shards;
}

void HashMap::drop_shards(const uint64_t* element) const {
  for (const ShardKey& shard : shards_of(element)) {
    key_was_found(bpf_map_delete_elem(parts_.shards, &shard), map_);
  }
}

void HashMap::drop_shards(const Words& key) const {
  if (!map_.sharded) return;
  Words element(element_words_);
  if (key_was_found(bpf_map_lookup_elem(parts_.descriptor, key.data(), element.data()), map_)) {
    drop_shards(element.data());
  }
}

void HashMap::count_keys(int64_t change) const {
  if (map_.counted) parts_.memory->word(parts_.census_offset + offsetof(Census, keys)) += change;
}

std::optional<Value> HashMap::get(const Value& key) {
  const std::optional<Words> encoded = hash_key(key);
  if (!encoded) return std::nullopt;
  if (has_service(MapOp::find)) {
    const Value answer = serve(MapOp::find, {key});
    return answer.parts()[1].bits() != 0 ? std::optional(answer.parts()[0]) : std::nullopt;
  }
  Words element(element_words_);
  const int result = bpf_map_lookup_elem(parts_.descriptor, encoded->data(), element.data());
  if (!key_was_found(result, map_) || !has_value(element.data())) return std::nullopt;
  return value_of(element.data());
}

bool HashMap::set(const Value& key, Value value) {
  const std::optional<Words> encoded = hash_key(key);
  if (!encoded) return false;
  if (has_service(MapOp::set)) {
    serve(MapOp::set, {key, std::move(value)});
    return true;  // the service counts its own losses
  }
  Words element(element_words_);
  encode_words(map_.value, value, &element[header_words_]);
  if (map_.digested) encode_words(map_.key, key, &element[copy_words_]);
  if (map_.guarded) {
    element[state_word] = uint64_t{1} << EntryHeader::id_shift;
    element[version_word] = 2;  // even, for the first copy
    std::copy_n(encoded->begin(), header_key_size(map_) / 8, &element[header_key_offset(map_) / 8]);
  }
  drop_shards(*encoded);
  const auto update = [&](uint64_t flags) {
    return bpf_map_update_elem(parts_.descriptor, encoded->data(), element.data(), flags);
  };
  int result = update(map_.counted ? BPF_NOEXIST : BPF_ANY);
  if (result == 0) count_keys(1);
  if (result == -EEXIST) result = update(BPF_EXIST);
  return result != -E2BIG && result != -ENOMEM && key_was_found(result, map_);
}

bool HashMap::erase(const Value& key) {
  const std::optional<Words> encoded = hash_key(key);
  if (!encoded) return false;
  if (has_service(MapOp::erase)) {
    if (map_.only_user_deletes) parts_.announce_deletes();
    return serve(MapOp::erase, {key}).bits() != 0;
  }
  drop_shards(*encoded);
  const bool erased = key_was_found(bpf_map_delete_elem(parts_.descriptor, encoded->data()), map_);
  if (erased) count_keys(-1);
  return erased;
}

std::vector<Value> HashMap::keys() {
  std::vector<Value> all;
  each_element(Walk::read, [&](const uint64_t* key, const uint64_t* element) {
    if (has_value(element)) all.push_back(key_of(key, element));
  });
  return all;
}

std::vector<MapEntry> HashMap::entries() {
  std::vector<MapEntry> all;
  if (has_two_copies(map_) && has_service(MapOp::find)) {
    // Probes write these values without the bucket's lock, so a batch may hold half of one.
    for (Value& key : keys()) {
      if (std::optional<Value> value = get(key)) all.push_back({std::move(key), std::move(*value)});
    }
    return all;
  }
  each_element(Walk::read, [&](const uint64_t* key, const uint64_t* element) {
    if (has_value(element)) all.push_back({key_of(key, element), value_of(element)});
  });
  return all;
}

size_t HashMap::size() {
  if (map_.counted) {
    const uint64_t count = parts_.memory->word(parts_.census_offset + offsetof(Census, keys));
    return std::max<int64_t>(static_cast<int64_t>(count), 0);
  }
  size_t count = 0;
  each_element(Walk::read, [&](const uint64_t*, const uint64_t* element) {
    count += has_value(element) ? 1 : 0;
  });
  return count;
}

void HashMap::clear() {
  if (has_service(MapOp::erase)) {
    for (const Value& key : keys()) erase(key);
    return;
  }
  each_element(Walk::take, [&](const uint64_t*, const uint64_t* element) {
    drop_shards(element);
    count_keys(-1);
  });
  if (map_.listed) std::memset(parts_.memory->data() + parts_.census_offset, 0, parts_.census_size);
}

void HashMap::zero() {
  if (has_service(MapOp::zero)) {
    for (const Value& key : keys()) serve(MapOp::zero, {key});
    return;
  }
  each_element(Walk::read, [&](const uint64_t* key, uint64_t* element) {
    drop_shards(element);
    std::fill_n(element + header_words_, copy_words_ * (has_two_copies(map_) ? 2 : 1), 0);
    key_was_found(bpf_map_update_elem(parts_.descriptor, key, element, BPF_EXIST), map_);
  });
}

// The kernel walks its buckets in order and copies each under its lock. So no key comes twice, and
// no element is reused while it is copied.
void HashMap::each_element(Walk walk, const Visit& visit) {
  constexpr size_t batch_words = 16384;
  auto* fetch = walk == Walk::take ? bpf_map_lookup_and_delete_batch : bpf_map_lookup_batch;
  size_t room = 1 + batch_words / (key_words_ + element_words_);
  Words keys;
  Words elements;
  for (uint32_t bucket = 0;;) {
    keys.resize(room * key_words_);
    elements.resize(room * element_words_);
    uint32_t count = room;
    const int result =
        fetch(parts_.descriptor, &bucket, &bucket, keys.data(), elements.data(), &count, nullptr);
    if (result == -ENOSPC) {  // one bucket alone holds more than `room`
      room *= 2;
      continue;
    }
    const bool more = key_was_found(result, map_);
    for (size_t i = 0; i < count; ++i) visit(&keys[i * key_words_], &elements[i * element_words_]);
    if (!more) return;
  }
}

}  // namespace corescope
