// The keys of a listed map, for a probe that loops over it, clears it or evicts from it.
//
// The kernel's own walk over a hash visits every bucket, which takes 2 ms for 131,072 of them
// however few keys there are. It also follows a deleted element to its next owner's bucket, and so
// skips some keys and repeats others. Here each key takes a numbered slot for as long as it is in
// the map: a bitmap says which slots are taken, and the hash `map_N_keys` holds each slot's key.
// Low slots are taken first, so a walk ends early, and it passes 64 free slots in one step.
#pragma once

#include <functional>

#include "codegen/hash_table.h"

namespace corescope {

class KeyList {
 public:
  explicit KeyList(const HashTable& table);

  // Gives the key's new slot plus one, or 0 if the kernel had no memory for it.
  Reg add(Frame& frame, Reg key) const;
  void remove(Reg slot) const;

  // Copies the key that the slot held last, or jumps to `none`. Another CPU may be changing the
  // slot, so the copy counts only if that key's element names this slot.
  // `slot_address` leads to a word that holds the slot.
  void copy_key(Reg slot_address, Reg to, Block none) const;
  // Runs `body` for each taken slot, in a callback of the frame.
  void each_slot(Frame& frame, Reg site, const std::function<void(Reg slot)>& body) const;
  // Goes round and round the slots, one for each call on any CPU.
  Reg advance_clock_hand() const;

 private:
  Reg bitmap_word(Reg index) const;
  Reg keys() const { return ir_.symbol(table_.name + "_keys"); }
  void try_to_take_slot(Reg round, Reg request) const;

  const HashTable& table_;
  Unit& unit_;
  Ir& ir_;
  uint32_t words_;
};

}  // namespace corescope
