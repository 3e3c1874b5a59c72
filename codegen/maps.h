// Emits the operations on the script's maps, for each kind of Storage. Keys and values are words or
// addresses, as `is_word` says of their types.
#pragma once

#include <functional>

#include "codegen/hash_table.h"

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
  void clear();
  // `body` runs in a callback of the frame.
  void each(const std::function<void(Reg key, Reg value)>& body);

 private:
  enum class Absent { skip, create };

  Reg perform_inline(MapOp op, Reg key, Reg value);
  // All such operations on the map call one function, where that is possible and shorter.
  Reg perform_by_call(MapOp op, Reg key, Reg value);

  // The address of the value. Jumps to `failed` if there is none.
  Reg find(Reg key, Absent absent, Block failed);
  Reg locate(Reg key, Absent absent, Block failed);  // a slot, or the value in a hash
  Reg find_slot(Reg key, Absent absent, Block failed);
  Reg find_in_hash(Reg whole_key, Absent absent, Block failed);
  Reg read(Reg key);
  void set(Reg key, Reg value);
  Reg erase(Reg key);

  // Applies `set`, `add` or `update` to the value at this address. `add` gives the value before.
  Reg change(MapOp op, Reg address, Reg value);
  Reg perform_guarded(const HashTable& table, MapOp op, Reg key, Reg value);

  bool gets_word() const { return is_word(map_.value) || word_offset_; }
  Reg generation();
  // Runs `use` on the generation that probes are writing.
  Reg with_hash(const std::function<Reg(const HashTable& table)>& use);
  Reg hash_key(Reg key);
  Reg digest(Reg key);
  Reg first_value(Reg key);  // of a new entry in a hash
  Reg key_word(Reg key);

  Frame& frame_;
  Unit& unit_;
  Ir& ir_;
  uint32_t index_;
  const Map& map_;
  uint32_t value_size_;
  Reg site_;
  std::optional<uint32_t> word_offset_;
};

}  // namespace corescope
