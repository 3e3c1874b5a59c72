// What the two kinds of hash share: the system calls on a hash of the kernel's, whose elements are
// laid out as frontend/program/hash_layout.h says.
#pragma once

#include "frontend/program/hash_layout.h"
#include "runtime/maps/kernel_map.h"

namespace corescope {

class HashMap : public MapStore {
 public:
  explicit HashMap(const KernelMapParts& parts);

  std::optional<Value> get(const Value& key) override;
  bool set(const Value& key, const Value& value) override;
  bool erase(const Value& key) override;
  std::vector<MapEntry> entries() override;
  size_t size() override;
  void clear() override;
  void zero() override;

 protected:
  // Nothing for a key that is too long to be in the map.
  std::optional<Words> hash_key(const Value& key) const;
  virtual std::optional<Value> value_of(const uint64_t* element) const = 0;
  // Writes the header of a new element, given the kernel's key.
  virtual void prepare(uint64_t* /*element*/, const Words& /*key*/) const {}
  // Comes before an element is replaced or deleted.
  virtual void release(const uint64_t* /*element*/) const {}

  const Map& map_;
  const KernelMapParts parts_;
  const size_t census_offset_;
  const size_t header_words_;
  const size_t copy_words_;

 private:
  using Visit = std::function<void(uint64_t* key, uint64_t* element)>;
  enum class Walk { read, take };

  void each_element(Walk walk, const Visit& visit);
  std::optional<Words> look_up(const Words& key) const;
  void count_keys(int64_t change) const;

  int descriptor_;
  size_t key_words_;
  size_t element_words_;
};

}  // namespace corescope
