// One generation of a map that is a hash in the kernel. These are the kernel's own operations, with
// the count of keys kept up to date. A key is the address of the bytes that the kernel hashes.
#pragma once

#include <functional>
#include <string>

#include "codegen/frame.h"

namespace corescope {

class HashTable {
 public:
  HashTable(Unit& unit, uint32_t index, uint32_t generation);

  // The element's value, or null.
  Reg look_up(Reg key) const;
  // These give 0 or a negative errno. `insert` fails with EEXIST if the key is there.
  Reg insert(Reg key, Reg value) const;
  Reg insert_or_replace(Reg key, Reg value) const;
  Reg remove(Reg key) const;
  // Only for a counted map.
  Reg size() const;

  // The address of a field of the map's Census.
  Reg census(size_t offset) const;

  Unit& unit;
  const uint32_t index;
  const Map& map;
  const std::string name;

 private:
  void count_if_done(Reg status, int64_t change) const;

  uint32_t census_offset_;
};

// The status of a helper that changes a map.
Reg update_element(Ir& ir, Reg map, Reg key, Reg value, uint64_t flags);
Reg is_errno(Reg status, int number);
// Reports a status that is an error as a lost update.
void count_failure(Unit& unit, Reg status, Reg site);

// Runs `attempt` up to `rounds` times, until it finishes its function with 1. The attempt becomes a
// callback of bpf_loop, so the verifier checks it once and not for each round. All callers that
// give the same name share the callback, so it gets its inputs from `request`, which is on the
// stack.
void retry(Unit& unit, const std::string& name, uint32_t rounds, Reg request,
           const std::function<void(Reg round, Reg request)>& attempt);

}  // namespace corescope
