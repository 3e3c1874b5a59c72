// Arrays of slots, in the shared memory or on each CPU, and hashes, which are read in batches.
#include "runtime/maps/kernel_map.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "frontend/types/aggregation.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

char* bytes(uint64_t* words) { return reinterpret_cast<char*>(words); }

// Nothing for a key that is too long to be in the map.
std::optional<Words> encode_key(const Map& map, const Value& key) {
  Words words(std::max(layout_size(map.key) / 8, 1U));
  if (!encode(map.key, key, bytes(words.data()))) return std::nullopt;
  return words;
}

std::optional<Words> hash_key(const Map& map, const Value& key) {
  std::optional<Words> words = encode_key(map, key);
  if (!words || !map.digested) return words;
  std::array<uint64_t, 2> digest{};
  for (const DigestRun& run : digest_runs(map.key)) {
    for (const uint64_t word : std::span(*words).subspan(run.offset / 8, run.words)) {
      digest = digest_with(digest, word);
      if (run.ends_at_zero && word == 0) break;
    }
  }
  return Words(digest.begin(), digest.end());
}

// Whether a call on a map found its key.
bool found(int result, const Map& map) {
  if (result == 0 || result == -ENOENT) return result == 0;
  throw Error(map.span, fmt::format("cannot reach {}: {}", map.name, strerror(-result)));
}

class SlotMap : public MapStore {
 public:
  SlotMap(const Map& map, uint32_t generation)
      : map_(map),
        slots_(map.is_keyless() ? 1 : map.capacity),
        first_(generation * slots_),
        slot_words_(1 + layout_size(map.value) / 8) {}

  std::optional<Value> get(const Value& key) override {
    const auto slot = slot_of(key);
    return slot ? read(*slot) : std::nullopt;
  }

  bool set(const Value& key, Value value) override {
    const auto slot = slot_of(key);
    if (!slot) return false;
    Words words(slot_words_, 1);
    encode(map_.value, value, bytes(words.data() + 1));
    write(*slot, words);
    return true;
  }

  bool erase(const Value& key) override {
    const auto slot = slot_of(key);
    if (!slot || !read(*slot)) return false;
    write(*slot, Words(slot_words_));
    return true;
  }

  std::vector<MapEntry> entries() override {
    std::vector<MapEntry> all;
    for (uint64_t index = 0; index < slots_; ++index) {
      if (auto value = read(first_ + index)) {
        all.push_back({decode(map_.key, bytes(&index)), std::move(*value)});
      }
    }
    return all;
  }

  size_t size() override { return entries().size(); }

  void clear() override {
    for (const MapEntry& entry : entries()) erase(entry.key);
  }

  void zero() override {
    for (const MapEntry& entry : entries()) set(entry.key, zero_value(map_.value));
  }

 protected:
  virtual std::optional<Value> read(uint32_t slot) = 0;
  virtual void write(uint32_t slot, const Words& words) = 0;

  const Map& map() const { return map_; }
  size_t slot_words() const { return slot_words_; }

 private:
  std::optional<uint32_t> slot_of(const Value& key) const {
    const auto words = encode_key(map_, key);
    if (!words || words->front() >= slots_) return std::nullopt;
    return first_ + words->front();
  }

  const Map& map_;
  uint64_t slots_;
  uint64_t first_;
  size_t slot_words_;
};

class MappedSlots : public SlotMap {
 public:
  MappedSlots(const Map& map, uint32_t generation, const SharedMemory& memory)
      : SlotMap(map, generation), memory_(memory) {}

 private:
  std::atomic_ref<uint64_t> word(size_t slot, size_t index) const {
    return memory_.word(map().slots_offset + slot * map().slot_stride + 8 * index);
  }

  std::optional<Value> read(uint32_t slot) override {
    if (word(slot, 0) == 0) return std::nullopt;
    Words words(slot_words());
    for (size_t i = 1; i < words.size(); ++i) words[i] = word(slot, i);
    return decode(map().value, bytes(words.data() + 1));
  }

  // The slot word goes last, so that a probe never finds a new key without its value.
  void write(uint32_t slot, const Words& words) override {
    for (size_t i = words.size(); i-- > 0;) word(slot, i) = words[i];
  }

  const SharedMemory& memory_;
};

class PerCpuSlots : public SlotMap {
 public:
  PerCpuSlots(const Map& map, uint32_t generation, int descriptor)
      : SlotMap(map, generation), descriptor_(descriptor) {}

 private:
  Words all_cpus() const { return Words(slot_words() * libbpf_num_possible_cpus()); }

  std::optional<Value> read(uint32_t slot) override {
    Words words = all_cpus();
    found(bpf_map_lookup_elem(descriptor_, &slot, words.data()), map());
    std::optional<Value> merged;
    for (size_t at = 0; at < words.size(); at += slot_words()) {
      if (words[at] == 0) continue;
      Value value = decode(map().value, bytes(words.data() + at + 1));
      if (!merged) {
        merged = std::move(value);
      } else if (map().value.is(Kind::summary)) {
        map().value.aggregation().merge(std::get<Words>(merged->data), value.words());
      } else {
        merged = merged->bits() + value.bits();
      }
    }
    return merged;
  }

  void write(uint32_t slot, const Words& words) override {
    Words spread = all_cpus();
    std::ranges::copy(words, spread.begin());
    found(bpf_map_update_elem(descriptor_, &slot, spread.data(), BPF_ANY), map());
  }

  int descriptor_;
};

class HashMap : public MapStore {
 public:
  HashMap(const Map& map, int descriptor)
      : map_(map),
        descriptor_(descriptor),
        key_words_(map.digested ? digest_bytes / 8 : std::max(layout_size(map.key) / 8, 1U)),
        value_bytes_(std::max(layout_size(map.value), 8U)),
        value_words_((value_bytes_ + (map.digested ? layout_size(map.key) : 0)) / 8) {}

  std::optional<Value> get(const Value& key) override {
    const auto encoded = hash_key(map_, key);
    Words value(value_words_);
    if (!encoded || !found(bpf_map_lookup_elem(descriptor_, encoded->data(), value.data()), map_)) {
      return std::nullopt;
    }
    return decode(map_.value, bytes(value.data()));
  }

  bool set(const Value& key, Value value) override {
    const auto encoded = hash_key(map_, key);
    Words words(value_words_);
    encode(map_.value, value, bytes(words.data()));
    if (!encoded) return false;
    if (map_.digested) encode(map_.key, key, bytes(words.data()) + value_bytes_);
    const int result = bpf_map_update_elem(descriptor_, encoded->data(), words.data(), BPF_ANY);
    return result != -E2BIG && result != -ENOMEM && found(result, map_);
  }

  bool erase(const Value& key) override {
    const auto encoded = hash_key(map_, key);
    return encoded && found(bpf_map_delete_elem(descriptor_, encoded->data()), map_);
  }

  std::vector<MapEntry> entries() override {
    std::vector<MapEntry> all;
    each(bpf_map_lookup_batch, [&](const char* key, const char* value) {
      all.push_back({decode(map_.key, map_.digested ? value + value_bytes_ : key),
                     decode(map_.value, value)});
    });
    return all;
  }

  size_t size() override {
    size_t count = 0;
    each(bpf_map_lookup_batch, [&](const char*, const char*) { ++count; });
    return count;
  }

  void clear() override {
    each(bpf_map_lookup_and_delete_batch, [](const char*, const char*) {});
  }

  void zero() override {
    each(bpf_map_lookup_batch, [&](const char* key, char* value) {
      std::fill_n(value, value_bytes_, '\0');
      // BPF_EXIST, so that a key which a probe has just deleted stays deleted.
      found(bpf_map_update_elem(descriptor_, key, value, BPF_EXIST), map_);
    });
  }

 private:
  // The kernel walks its buckets in order, so no key comes twice while probes change the map.
  template <typename Visit>
  void each(decltype(bpf_map_lookup_batch)* fetch, Visit visit) {
    constexpr size_t batch_words = 16384;
    size_t room = 1 + batch_words / (key_words_ + value_words_);
    Words keys;
    Words values;
    for (uint32_t bucket = 0;;) {
      keys.resize(room * key_words_);
      values.resize(room * value_words_);
      uint32_t count = room;
      const int result =
          fetch(descriptor_, &bucket, &bucket, keys.data(), values.data(), &count, nullptr);
      if (result == -ENOSPC) {  // one bucket alone holds more than `room`
        room *= 2;
        continue;
      }
      const bool more = found(result, map_);
      for (size_t i = 0; i < count; ++i) {
        visit(bytes(&keys[i * key_words_]), bytes(&values[i * value_words_]));
      }
      if (!more) return;
    }
  }

  const Map& map_;
  int descriptor_;
  size_t key_words_;
  size_t value_bytes_;
  size_t value_words_;  // with the key that follows a digested map's value
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const Map& map, uint32_t generation, int descriptor,
                                     const SharedMemory& memory) {
  if (map.storage == Storage::mapped) return std::make_unique<MappedSlots>(map, generation, memory);
  if (map.storage == Storage::per_cpu) {
    return std::make_unique<PerCpuSlots>(map, generation, descriptor);
  }
  return std::make_unique<HashMap>(map, descriptor);
}

}  // namespace corescope
