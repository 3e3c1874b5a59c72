// What lies in the kernel's hashes, and beside them. The code generator and the runtime both follow
// this; frontend/lower/hashes.cpp decides which map gets which part.
//
// The value of an element is, in order:
//
//   an EntryHeader       if the map is guarded
//   the kernel's key     if the map is guarded and that is short; valid once there is a value
//   the script's value   twice, if `has_two_copies`
//   the script's key     if the map is digested
//   the home word        if the map is sharded
#pragma once

#include <cstddef>
#include <cstdint>

#include "frontend/program/program.h"

namespace corescope {

// codegen/maps/guarded_hash.h explains how these words are used. A new element is all zeros.
struct EntryHeader {
  static constexpr uint64_t one_pin = 1;
  static constexpr uint64_t writing = uint64_t{1} << 30;
  static constexpr uint64_t dead = uint64_t{1} << 31;
  static constexpr uint32_t id_shift = 32;

  uint64_t state;    // an odd random id, the flags above, and the number of pins
  uint64_t version;  // 0 while the element has no value. Its lowest bit picks one of two copies
  // Only a listed map has the next two.
  uint64_t position;  // its place in the key list plus one, or 0
  uint64_t was_used;  // since eviction last looked at it
};

// A counted or sharded map has one of these in the shared memory for each generation. In a listed
// map, a bitmap of the taken positions follows it.
struct Census {
  uint64_t keys;            // signed, since a delete may be counted just before its insert
  uint64_t positions_used;  // no position from this one on has ever been taken
  uint64_t search_from;     // the word of the bitmap at which to start looking for a free position
  uint64_t clock_hand;      // counts the positions that eviction has looked at
  uint64_t shard_sets;      // counts the keys that were given shards
};

// The home word of a sharded map's element is 0, or one more than the CPU that updated it last, or
// from this value on the number of its set of shards.
constexpr uint64_t first_shard_set = uint64_t{1} << 32;

// The key of the hash `map_N_shards`, whose value is one CPU's share of the script's value.
struct ShardKey {
  uint64_t set;
  uint64_t cpu;
};

// Each is false for a kind of storage that cannot have that part.
bool is_counted(const Map& map);
bool is_listed(const Map& map);
bool is_digested(const Map& map);
bool has_shards(const Map& map);

// A string or a tuple cannot be written in one step. So a guarded map keeps two copies of it, and a
// writer fills the one that readers are not using.
bool has_two_copies(const Map& map);

// All in bytes, and of one element.
uint32_t hash_key_size(const Map& map);
uint32_t header_key_offset(const Map& map);
uint32_t header_key_size(const Map& map);   // 0 if the key is too long to be kept there
uint32_t hash_header_size(const Map& map);  // with that key
uint32_t hash_copy_size(const Map& map);    // one copy of the script's value
uint32_t digested_key_offset(const Map& map);
uint32_t hash_home_offset(const Map& map);
uint32_t hash_value_size(const Map& map);

// The value of a shard, with padding that keeps small ones off each other's cache lines.
uint32_t shard_size(const Map& map);

// The words of a listed map's bitmap.
uint32_t key_list_words(const Map& map, uint32_t cpus);
// The censuses lie at the end of the shared memory, each on cache lines of its own.
uint32_t census_size(const Map& map, uint32_t cpus);
uint32_t census_offset(const Program& program, uint32_t index, uint32_t generation);
// The size of the shared memory with them.
uint32_t shared_size(const Program& program);

}  // namespace corescope
