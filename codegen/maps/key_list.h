// The keys of a listed map, for a probe that loops over it, clears it or evicts from it.
//
// The kernel's own walk over a hash visits every bucket, which takes 2 ms for 131,072 of them
// however few keys there are. It also follows a deleted element to its next owner's bucket, and so
// skips some keys and repeats others. Here each key takes a numbered position for as long as it is
// in the map: a bitmap says which positions are taken, and the hash `map_N_keys` holds each
// position's key. Low positions are taken first, so a walk ends early, and it passes 64 free
// positions in one step.
#pragma once

#include <functional>

#include "codegen/maps/hash_table.h"

namespace corescope {

class KeyList {
 public:
  explicit KeyList(const HashTable& table);

  // Gives the key's new position plus one, or 0 if the kernel had no memory for it.
  Reg add(Frame& frame, Reg key) const;
  void remove(Reg position) const;

  // Copies the key that the position held last, or jumps to `none`. Another CPU may be changing the
  // position, so the copy counts only if that key's element names this position.
  // `position_address` leads to a word that holds the position.
  void copy_key(Reg position_address, Reg to, Block none) const;
  // Runs `body` for each taken position, in a callback of the frame.
  void each_position(Frame& frame, Reg site, const std::function<void(Reg position)>& body) const;
  // Goes round and round the positions, one for each call on any CPU.
  Reg advance_clock_hand() const;

 private:
  Reg bitmap_word(Reg index) const;
  Reg keys() const { return ir_.symbol(table_.name + "_keys"); }
  void try_to_take_position(Reg round, Reg request) const;

  const HashTable& table_;
  Unit& unit_;
  Ir& ir_;
  uint32_t words_;
};

}  // namespace corescope
