// Emits the operations on the script's maps. What differs between the kinds of Storage is in
// `perform_on`, which has a file for each kind. Keys and values are words or addresses, as
// `is_word` says of their types.
#pragma once

#include <functional>

#include "codegen/maps/hash_table.h"

namespace corescope {

class MapAccess {
 public:
  MapAccess(Frame& frame, uint32_t index, Reg site);

  // Makes `get` give only the word at this offset of a guarded map's aggregation.
  void narrow_to_word(uint32_t offset) { word_offset_ = offset; }
  // Whether the operation needs memory for its result. Its `value` is then the address of that.
  // Otherwise an address that `get` gives is the map's own memory.
  bool copies_result(MapOp op) const;
  // Any operation that takes a key. `wants_short_code` is for a large program.
  Reg perform(MapOp op, Reg key, Reg value, bool wants_short_code);
  // `set` or `add` on the field of this type at `offset` in the key's value.
  Reg change_field(MapOp op, Reg key, uint32_t offset, const Type& type, Reg value);
  Reg size();
  // Performs `erase` or `zero` on every key.
  void perform_on_all(MapOp op);
  // `body` runs in a callback of the frame.
  void each(const std::function<void(Reg key, Reg value)>& body);

 private:
  struct ChangedField {
    uint32_t offset;
    Type type;
  };
  // Gives the address of a key's value, or jumps to `failed`. It adds the key if `adds` is set.
  using Finder = std::function<Reg(bool adds, Block failed)>;

  Reg perform_inline(MapOp op, Reg key, Reg value);
  // All such operations on the map call one function, where that is possible and shorter.
  Reg perform_by_call(MapOp op, Reg key, Reg value);

  Reg perform_on(const storage::SharedArray& array, MapOp op, Reg key, Reg value);
  Reg perform_on(const storage::PerCpu& per_cpu, MapOp op, Reg key, Reg value);
  Reg perform_on(const storage::Task& task, MapOp op, Reg key, Reg value);
  Reg perform_on(const storage::PlainHash& hash, MapOp op, Reg key, Reg value);
  Reg perform_on(const storage::GuardedHash& hash, MapOp op, Reg key, Reg value);

  // For storage in which a value stays where it is. `erase` takes that value's address, and gives 1
  // if the key was there.
  Reg perform_in_place(MapOp op, Reg value, const Finder& find,
                       const std::function<Reg(Reg)>& erase = {});
  // Applies `set`, `add` or `update` to the value at this address. `add` gives the value before.
  Reg change(MapOp op, Reg address, Reg value);

  bool gets_word() const { return is_word(map_.value) || word_offset_; }
  Reg generation();
  // Runs `use` on the generation that probes are writing.
  Reg with_hash(const std::function<Reg(const HashTable& table)>& use);
  Reg key_word(Reg key);
  Reg key_address(Reg key);

  Frame& frame_;
  Unit& unit_;
  Ir& ir_;
  uint32_t index_;
  const Map& map_;
  uint32_t value_size_;
  Reg site_;
  std::optional<uint32_t> word_offset_;
  std::optional<ChangedField> field_;
};

}  // namespace corescope
