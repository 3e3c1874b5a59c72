// A map that is a hash in the kernel, laid out as frontend/program/hash_layout.h says.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frontend/program/hash_layout.h"
#include "runtime/maps/kernel_map.h"

namespace corescope {

// An operation for which the map has a service goes through that. Any other is a system call.
class HashMap : public MapStore {
 public:
  HashMap(const Map& map, KernelMapParts parts);

  std::optional<Value> get(const Value& key) override;
  bool set(const Value& key, Value value) override;
  bool erase(const Value& key) override;
  std::vector<MapEntry> entries() override;
  size_t size() override;
  void clear() override;
  void zero() override;

 private:
  using Visit = std::function<void(uint64_t* key, uint64_t* element)>;
  enum class Walk { read, take };

  void each_element(Walk walk, const Visit& visit);
  std::optional<Words> hash_key(const Value& key) const;
  bool has_value(const uint64_t* element) const;
  Value key_of(const uint64_t* key, const uint64_t* element) const;
  Value value_of(const uint64_t* element) const;
  std::vector<Value> keys();

  bool has_service(MapOp op) const { return map_.services.contains(op); }
  Value serve(MapOp op, Value::List inputs) const;

  std::vector<ShardKey> shards_of(const uint64_t* element) const;
  void drop_shards(const uint64_t* element) const;
  void drop_shards(const Words& key) const;
  void count_keys(int64_t change) const;

  const Map& map_;
  KernelMapParts parts_;
  size_t key_words_;
  size_t element_words_;
  size_t header_words_;
  size_t copy_words_;
};

}  // namespace corescope
