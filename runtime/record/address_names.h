// Finds the names of the addresses, users and cgroups in recorded values, while their processes and
// files are still there. Each name is looked up and stored once, and not with each stack.
#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "runtime/recordings/contents.h"

namespace corescope {

class AddressNames {
 public:
  explicit AddressNames(Symbols& symbols) : symbols_(symbols) {}

  // Whether `note` can find anything in a value of this type.
  static bool has_addresses(const Type& type);
  void note(const Type& type, const Value& value, uint64_t time);

  // The entries for the names that are new since the last call. Call it for each chunk.
  std::string take_new();
  // The entries for all the names that are remembered, in pieces that each fit a chunk.
  std::vector<std::string> all() const;
  // A JIT compiler may write its names only when asked, just before the run ends.
  void retry_unnamed();
  // Forgets the names that no value has had since `time`. One that comes again is stored again.
  void forget_before(uint64_t time);

 private:
  struct Known {
    std::string entry;
    uint64_t used_at = 0;
    bool has_name = false;
  };

  void note_stack(const Type& type, const Value& value, uint64_t time);
  void note_address(const ProcessId& process, uint64_t address, uint64_t time);
  void note_local_name(const Type& type, const Value& value, uint64_t time);
  bool refresh(const recording::Place& place, uint64_t time);
  void store(const recording::Place& place, const recording::Frames& frames, uint64_t time);

  Symbols& symbols_;
  std::map<recording::Place, Known> known_;
  std::map<std::string, Known> local_names_;    // by `local_name_key`
  std::unordered_set<size_t> stacks_in_chunk_;  // by their hashes, to spare a lookup for each frame
  std::string new_;
};

}  // namespace corescope
