#include "frontend/program/hash_layout.h"

#include <algorithm>

#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

uint32_t whole_cache_lines(uint32_t bytes) { return (bytes + 63) & ~63U; }

bool is_guarded(const Map& map) { return map.stored_in<storage::GuardedHash>() != nullptr; }

}  // namespace

bool is_counted(const Map& map) {
  const auto* plain = map.stored_in<storage::PlainHash>();
  const auto* guarded = map.stored_in<storage::GuardedHash>();
  return (plain != nullptr && plain->is_counted) ||
         (guarded != nullptr && guarded->keys != storage::GuardedHash::Keys::unknown);
}

bool is_listed(const Map& map) {
  return is_guarded(map) && map.stored_in<storage::GuardedHash>()->is_listed();
}

bool is_digested(const Map& map) {
  const auto* plain = map.stored_in<storage::PlainHash>();
  const auto* guarded = map.stored_in<storage::GuardedHash>();
  return (plain != nullptr && plain->is_digested) || (guarded != nullptr && guarded->is_digested);
}

bool has_shards(const Map& map) {
  const auto* plain = map.stored_in<storage::PlainHash>();
  return plain != nullptr && plain->has_shards;
}

bool has_two_copies(const Map& map) { return is_guarded(map) && map.is_replaced_whole(); }

uint32_t hash_key_size(const Map& map) {
  return is_digested(map) ? digest_bytes : std::max(layout_size(map.key), 8U);
}

uint32_t header_key_offset(const Map& map) {
  return is_listed(map) ? sizeof(EntryHeader) : offsetof(EntryHeader, position);
}

uint32_t header_key_size(const Map& map) {
  constexpr uint32_t longest = 32;
  return hash_key_size(map) <= longest ? hash_key_size(map) : 0;
}

uint32_t hash_header_size(const Map& map) {
  return is_guarded(map) ? header_key_offset(map) + header_key_size(map) : 0;
}

uint32_t hash_copy_size(const Map& map) { return std::max(layout_size(map.value), 8U); }

uint32_t digested_key_offset(const Map& map) {
  return hash_header_size(map) + hash_copy_size(map) * (has_two_copies(map) ? 2 : 1);
}

uint32_t hash_home_offset(const Map& map) {
  return digested_key_offset(map) + (is_digested(map) ? layout_size(map.key) : 0);
}

uint32_t hash_value_size(const Map& map) {
  return hash_home_offset(map) + (has_shards(map) ? 8 : 0);
}

// With the kernel's 56 bytes and the key, an element then fills one of kmalloc's aligned 128.
uint32_t shard_size(const Map& map) { return std::max(hash_copy_size(map), 56U); }

// The kernel tests its limit of keys without a lock, so each CPU may pass it by one.
uint32_t key_list_words(const Map& map, uint32_t cpus) { return (map.capacity + cpus) / 64 + 1; }

uint32_t census_size(const Map& map, uint32_t cpus) {
  if (!is_counted(map) && !has_shards(map)) return 0;
  return whole_cache_lines(sizeof(Census) + (is_listed(map) ? 8 * key_list_words(map, cpus) : 0));
}

uint32_t census_offset(const Program& program, uint32_t index, uint32_t generation) {
  uint32_t offset = whole_cache_lines(program.shared_bytes);
  for (uint32_t i = 0; i < index; ++i) {
    const Map& map = program.maps[i];
    offset += census_size(map, program.possible_cpus) * map.generations();
  }
  return offset + (generation == 0 ? 0 : census_size(program.maps[index], program.possible_cpus));
}

uint32_t shared_size(const Program& program) {
  return census_offset(program, program.maps.size(), 0);
}

}  // namespace corescope
