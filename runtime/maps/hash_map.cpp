#include "runtime/maps/hash_map.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>

#include "frontend/program/kernel_maps.h"
#include "frontend/types/digest.h"

namespace corescope {

HashMap::HashMap(const KernelMapParts& parts)
    : map_(parts.map()),
      parts_(parts),
      census_offset_(census_offset(parts.program, parts.index, parts.generation)),
      header_words_(hash_header_size(map_) / 8),
      copy_words_(hash_copy_size(map_) / 8),
      descriptor_(parts.descriptor_of(map_name(parts.index, parts.generation))),
      key_words_(hash_key_size(map_) / 8),
      element_words_(hash_value_size(map_) / 8) {}

std::optional<Words> HashMap::hash_key(const Value& key) const {
  std::optional<Words> words = encode_key(map_, key);
  if (!words || !is_digested(map_)) return words;
  const uint64_t seed = parts_.memory.control(&Control::digest_seed);
  std::array<uint64_t, 2> digest{seed, seed};
  for (const DigestRun& run : digest_runs(map_.key)) {
    for (const uint64_t word : std::span(*words).subspan(run.offset / 8, run.words)) {
      digest = digest_with(digest, word);
      if (run.ends_at_zero && word == 0) break;
    }
  }
  return Words(digest.begin(), digest.end());
}

void HashMap::count_keys(int64_t change) const {
  if (is_counted(map_)) parts_.memory.word(census_offset_ + offsetof(Census, keys)) += change;
}

std::optional<Words> HashMap::look_up(const Words& key) const {
  Words element(element_words_);
  const int result = bpf_map_lookup_elem(descriptor_, key.data(), element.data());
  return key_was_found(result, map_) ? std::optional(std::move(element)) : std::nullopt;
}

std::optional<Value> HashMap::get(const Value& key) {
  const std::optional<Words> encoded = hash_key(key);
  const std::optional<Words> element = encoded ? look_up(*encoded) : std::nullopt;
  return element ? value_of(element->data()) : std::nullopt;
}

bool HashMap::set(const Value& key, const Value& value) {
  const std::optional<Words> encoded = hash_key(key);
  if (!encoded) return false;
  Words element(element_words_);
  encode_words(map_.value, value, &element[header_words_]);
  if (is_digested(map_)) encode_words(map_.key, key, &element[digested_key_offset(map_) / 8]);
  prepare(element.data(), *encoded);
  const auto update = [&](uint64_t flags) {
    return bpf_map_update_elem(descriptor_, encoded->data(), element.data(), flags);
  };
  int result = update(BPF_NOEXIST);
  if (result == 0) count_keys(1);
  if (result == -EEXIST) {
    if (const std::optional<Words> old = look_up(*encoded)) release(old->data());
    result = update(BPF_EXIST);
  }
  return result != -E2BIG && result != -ENOMEM && key_was_found(result, map_);
}

bool HashMap::erase(const Value& key) {
  const std::optional<Words> encoded = hash_key(key);
  if (!encoded) return false;
  Words element(element_words_);
  if (!key_was_found(bpf_map_lookup_and_delete_elem(descriptor_, encoded->data(), element.data()),
                     map_))
    return false;
  release(element.data());
  count_keys(-1);
  return true;
}

std::vector<MapEntry> HashMap::entries() {
  std::vector<MapEntry> all;
  each_element(Walk::read, [&](const uint64_t* key, const uint64_t* element) {
    if (is_digested(map_)) key = element + digested_key_offset(map_) / 8;
    if (std::optional<Value> value = value_of(element))
      all.push_back({decode_words(map_.key, key), std::move(*value)});
  });
  return all;
}

size_t HashMap::size() {
  if (!is_counted(map_)) {
    size_t count = 0;
    each_element(Walk::read, [&](const uint64_t*, const uint64_t* element) {
      count += value_of(element) ? 1 : 0;
    });
    return count;
  }
  const uint64_t count = parts_.memory.word(census_offset_ + offsetof(Census, keys));
  return std::max<int64_t>(static_cast<int64_t>(count), 0);
}

void HashMap::clear() {
  each_element(Walk::take, [&](const uint64_t*, const uint64_t* element) {
    release(element);
    count_keys(-1);
  });
}

void HashMap::zero() {
  each_element(Walk::read, [&](const uint64_t* key, uint64_t* element) {
    release(element);
    std::fill_n(element + header_words_, copy_words_ * (has_two_copies(map_) ? 2 : 1), 0);
    key_was_found(bpf_map_update_elem(descriptor_, key, element, BPF_EXIST), map_);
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
        fetch(descriptor_, &bucket, &bucket, keys.data(), elements.data(), &count, nullptr);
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
