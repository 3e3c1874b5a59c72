// A hash whose keys may be deleted while another CPU is using them.
//
// The kernel gives a deleted or replaced element to the next new key at once (alloc_htab_elem in
// kernel/bpf/hashtab.c), without waiting for programs that still point to it. Unguarded, this can
// happen:
//
//   CPU 0: looks up "a"                                      adds 5, which lands on "b"
//   CPU 1:               deletes "a"   inserts "b", in the same memory
//
// So the kernel is never asked to replace an element, and to delete one only when no writer is
// using it. Each element starts with an EntryHeader, whose `state` holds an id that differs from
// one use of the memory to the next.
//
// - A reader notes the id, checks that the element is its key's, copies the value, and looks at the
//   id again. If that has changed, the key was deleted meanwhile, and "absent" is a right answer.
// - A writer makes the same check, and then *pins* the element by raising a count in `state` with
//   a compare-and-exchange, which fails if the id has changed. Any number of writers can hold pins.
// - A delete sets the flag `dead`. Whoever lets go of the last pin has the kernel delete the
//   element.
// - A string or a tuple has two copies. Its writer sets the flag `writing`, fills the spare copy
//   and raises `version`. A reader that sees the version change copies again.
// - The writer of a dwell sets `writing` too. That spares it two more atomic operations.
//
// Readers and deletes wait for nobody. A writer waits while its key is dead but not yet gone, or is
// being written whole. It cannot wait for ever, since it may have interrupted the other program, so
// in the end it gives up and counts a Loss::contention.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "codegen/maps/hash_table.h"
#include "frontend/program/hash_layout.h"

namespace corescope {

// Whether a writer of this map sets `writing`, and so has the key's value to itself.
bool has_one_writer(const Map& map);

// A key is the address of its bytes. Values are words or addresses, as `is_word` says.
class GuardedHash {
 public:
  // If the keys are digests, `digested` is the script's key that the one at hand stands for.
  GuardedHash(Frame& frame, const HashTable& table, Reg site, std::optional<Reg> digested = {});

  // Each of the next three jumps to `absent` if the map does not have the key.
  void require(Reg key, Block absent);
  void read(Reg key, Reg to, Block absent);               // copies the value to `to`
  Reg read_word(Reg key, uint32_t offset, Block absent);  // of a value that has only one copy

  // Adds the key if it is absent. `change` gets the address of the value, and must not jump away.
  // If it changes only a part of a tuple, `keeps_rest` must be set.
  void write(Reg key, const std::function<void(Reg value)>& change, bool keeps_rest = false) {
    change_value(key, Purpose::write, change, keeps_rest && has_two_copies(map_));
  }
  // Whether a read notes its element for `write_last_read`, which then needs no lookup. That jumps
  // to `elsewhere` unless the element is still this key's.
  bool remembers_reads() { return last_entry().has_value(); }
  void write_last_read(Reg key, const std::function<void(Reg value)>& change, Block elsewhere);
  void make_last_read(Reg key, Block absent);  // looks the key up, unless it is the last one read
  // Does nothing if the key is absent.
  void zero(Reg key);
  // Gives 1 if the key was there, and otherwise 0.
  Reg erase(Reg key);

  // Only for a listed map. `body` runs in a callback of the frame.
  void each(const std::function<void(Reg key, Reg value)>& body);
  void perform_on_all(MapOp op);  // `erase` or `zero`

 private:
  enum class Purpose { write, overwrite, erase };  // only `write` adds a key

  // What a read wants besides the answer that the key is there.
  struct Reading {
    bool wants_value = false;
    Reg to;
    std::optional<uint32_t> word_offset;  // it wants only this word, in a register
    std::optional<Reg>
        position;  // a loop takes the key only if it has this position in the key list
  };

  Reg field(Reg entry, size_t offset) { return ir_.load_afresh(entry + offset); }
  Reg ordered_field(Reg entry, size_t offset);
  Reg value_of(Reg entry, Reg version);
  void check_key(Reg entry, Reg key, Block other);
  void note_use(Reg entry);
  std::optional<Reg> last_entry();

  Reg try_to_read(Reg key, const Reading& reading, Block absent, Block torn);
  Reg read_consistently(Reg key, const Reading& reading, Block absent);

  uint64_t claim_of(Purpose purpose) const;
  void try_to_claim(Reg entry, Reg state, Purpose purpose, uint32_t tries, Block failed);
  void try_to_pin(Purpose purpose, Reg round, Reg request);
  void try_to_insert(Reg round, Reg request);
  void try_to_evict(Reg round, Reg key);
  Reg pin(Reg key, Purpose purpose, Block failed);
  void unpin(Reg entry, Reg key, Purpose purpose, const std::optional<Reg>& site);
  void remove(Reg entry, Reg key, const std::optional<Reg>& site);
  void change_value(Reg key, Purpose purpose, const std::function<void(Reg value)>& change,
                    bool keeps_rest = false);
  void each_key(const std::function<void(Reg key, Reg position, Block skip)>& body);

  Frame& frame_;
  Unit& unit_;
  Ir& ir_;
  const HashTable& table_;
  const Map& map_;
  Reg site_;
  std::optional<Reg> digested_;
};

}  // namespace corescope
