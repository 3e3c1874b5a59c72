// A map in the shared memory, which user space reads and writes a word at a time.
#include "frontend/types/layout.h"
#include "runtime/maps/kernel_map.h"

namespace corescope {
namespace {

class SharedArrayMap : public MapStore {
 public:
  SharedArrayMap(const storage::SharedArray& array, const KernelMapParts& parts)
      : map_(parts.map()),
        memory_(parts.memory),
        offset_(array.offset + parts.generation * map_.capacity * array.stride),
        stride_(array.stride) {}

  std::optional<Value> get(const Value& key) override {
    const std::optional<uint64_t> index = index_of(key);
    if (!index || word(*index, 0) == 0) return std::nullopt;
    Words element = empty_element();
    for (size_t i = 1; i < element.size(); ++i) element[i] = word(*index, i);
    return decode_words(map_.value, element.data() + 1);
  }

  bool set(const Value& key, const Value& value) override {
    Words element = empty_element();
    element[0] = 1;
    encode_words(map_.value, value, element.data() + 1);
    return write(key, element);
  }

  bool erase(const Value& key) override { return get(key) && write(key, empty_element()); }

  std::vector<MapEntry> entries() override {
    std::vector<MapEntry> all;
    for (uint64_t index = 0; index < map_.capacity; ++index) {
      Value key = decode_words(map_.key, &index);
      if (std::optional<Value> value = get(key)) all.push_back({std::move(key), std::move(*value)});
    }
    return all;
  }

  void zero() override {
    for (const MapEntry& entry : entries()) set(entry.key, zero_value(map_.value));
  }

 private:
  Words empty_element() const { return Words(1 + layout_size(map_.value) / 8); }

  std::optional<uint64_t> index_of(const Value& key) const {
    const std::optional<Words> words = encode_key(map_, key);
    return words && words->front() < map_.capacity ? std::optional(words->front()) : std::nullopt;
  }

  std::atomic_ref<uint64_t> word(uint64_t index, size_t number) const {
    return memory_.word(offset_ + index * stride_ + 8 * number);
  }

  // The first word goes last, so that a probe never finds a new key without its value.
  bool write(const Value& key, const Words& element) {
    const std::optional<uint64_t> index = index_of(key);
    for (size_t i = element.size(); index && i-- > 0;) word(*index, i) = element[i];
    return index.has_value();
  }

  const Map& map_;
  const SharedMemory& memory_;
  size_t offset_;
  size_t stride_;
};

}  // namespace

std::unique_ptr<MapStore> kernel_map(const storage::SharedArray& array,
                                     const KernelMapParts& parts) {
  return std::make_unique<SharedArrayMap>(array, parts);
}

}  // namespace corescope
