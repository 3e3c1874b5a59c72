// Where a map lives. Each kind of storage is a struct that has only the choices which make sense
// for it, and frontend/lower/storage.cpp picks one for each map. The code for a kind is in a file
// of its own in codegen/maps for probes, and in runtime/maps for user space.
#pragma once

#include <map>
#include <optional>
#include <variant>

#include "frontend/program/node.h"

namespace corescope {

// A map with windows has two copies, called generations, and probes write only one of them. User
// space swaps the two, waits for running programs and moves the idle generation into a local map,
// on which it does everything else.
struct Windows {
  bool adds = false;               // probes only add to the map, so moving a plain value adds too
  uint32_t generation_offset = 0;  // of the shared word that says which generation probes write
};

namespace storage {

// In the evaluator. The kernel never touches it.
struct Local {};

// In the shared memory, indexed by the key, or by 0 if the map has none. An element is a word that
// is non-zero if the key is present, and then the value.
struct SharedArray {
  std::optional<Windows> windows;
  uint32_t offset = 0;  // the second generation's elements follow the first's
  uint32_t stride = 0;
};

// One such element for each CPU, for a map with no key that probes only add to or update.
struct PerCpu {
  std::optional<Windows> windows;
};

// One such element for each thread, in the kernel's task storage, for a map that is keyed by the
// current tid and that user space never reads.
struct Task {
  uint32_t idle_offset =
      0;  // the idle tasks all have tid 0, and share this element of the shared memory
};

// A hash whose elements are never freed while someone uses them. hash_layout.h has the layout of
// both kinds of hash.
struct PlainHash {
  std::optional<Windows> windows;
  bool is_counted = false;   // the shared memory holds the number of its keys
  bool is_digested = false;  // the kernel's key is a digest of the script's (types/digest.h)
  bool has_shards = false;   // a busy key gets a share for each CPU (codegen/maps/shards.h)
};

// A hash that is guarded against the reuse of its elements (codegen/maps/guarded_hash.h).
struct GuardedHash {
  // What is known of the keys as a whole. Each of these includes the one before.
  enum class Keys {
    unknown,
    counted,
    listed,   // so that a probe can go through them (codegen/maps/key_list.h)
    evicted,  // an old key makes room for a new one when the map is full
  };
  std::optional<Windows> windows;
  Keys keys = Keys::unknown;
  bool is_digested = false;            // as above; never if it is listed
  std::map<MapOp, uint32_t> services;  // into Program::services, for user space's own operations

  bool is_listed() const { return keys >= Keys::listed; }
  bool evicts() const { return keys == Keys::evicted; }
};

}  // namespace storage

using Storage = std::variant<storage::Local, storage::SharedArray, storage::PerCpu, storage::Task,
                             storage::PlainHash, storage::GuardedHash>;

// Null if it has none. `AnyStorage` is Storage, with or without const.
template <typename AnyStorage>
auto* windows_of(AnyStorage& storage) {
  std::conditional_t<std::is_const_v<AnyStorage>, const Windows, Windows>* found = nullptr;
  const auto look = [&](auto& kind) {
    if constexpr (requires { kind.windows; }) found = kind.windows ? &*kind.windows : nullptr;
  };
  std::visit(look, storage);
  return found;
}

}  // namespace corescope
