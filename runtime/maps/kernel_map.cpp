// Arrays of slots, which lie in the shared memory or on each CPU. Hashes are in hash_map.cpp.
#include "runtime/maps/kernel_map.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "runtime/maps/hash_map.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

char* bytes(uint64_t* words) { return reinterpret_cast<char*>(words); }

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
    key_was_found(bpf_map_lookup_elem(descriptor_, &slot, words.data()), map());
    std::optional<Value> merged;
    for (size_t at = 0; at < words.size(); at += slot_words()) {
      if (words[at] == 0) continue;
      Value value = decode(map().value, bytes(words.data() + at + 1));
      if (merged) {
        add_share(map().value, *merged, value);
      } else {
        merged = std::move(value);
      }
    }
    return merged;
  }

  void write(uint32_t slot, const Words& words) override {
    Words spread = all_cpus();
    std::ranges::copy(words, spread.begin());
    key_was_found(bpf_map_update_elem(descriptor_, &slot, spread.data(), BPF_ANY), map());
  }

  int descriptor_;
};

}  // namespace

std::optional<Words> encode_key(const Map& map, const Value& key) {
  Words words(std::max(layout_size(map.key) / 8, 1U));
  if (!encode(map.key, key, bytes(words.data()))) return std::nullopt;
  return words;
}

bool key_was_found(int result, const Map& map) {
  if (result == 0 || result == -ENOENT) return result == 0;
  throw Error(map.span, fmt::format("cannot reach {}: {}", map.name, strerror(-result)));
}

void add_share(const Type& type, Value& sum, const Value& share) {
  if (type.is(Kind::summary)) {
    type.aggregation().merge(std::get<Words>(sum.data), share.words());
  } else {
    sum = sum.bits() + share.bits();
  }
}

std::unique_ptr<MapStore> kernel_map(const Map& map, uint32_t generation, KernelMapParts parts) {
  if (map.storage == Storage::mapped) {
    return std::make_unique<MappedSlots>(map, generation, *parts.memory);
  }
  if (map.storage == Storage::per_cpu) {
    return std::make_unique<PerCpuSlots>(map, generation, parts.descriptor);
  }
  return std::make_unique<HashMap>(map, std::move(parts));
}

}  // namespace corescope
