// What the checker learns about a script as a whole. A map's type comes from all its uses, and a
// use may stand before the one that settles it, so the script is checked in rounds until one of
// them learns nothing that would have changed it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "frontend/types/aggregation.h"
#include "frontend/types/type.h"
#include "system/base/source.h"

namespace corescope {

// Gives up on a statement, in silence, until a later round knows more.
struct Unresolved {};

// The type that holds every value of both, if there is one.
std::optional<Type> common_type(const Type& left, const Type& right, uint32_t text_size);

// The element of `other` that goes with one of `tuple`. Records match by name, in any order.
uint32_t counterpart(const Type& tuple, uint32_t index, const Type& other);

// The type of a variable, or of a map's keys or values.
struct Slot {
  Type type;
  Type seen;   // from this round's uses alone, so that an early guess does not stick
  Span first;  // use in this round
  bool relied_on = false;
  bool is_declared = false;  // the script gave its type
  bool is_reassigned = false;
};

struct MapFacts {
  Slot key;
  Slot value;  // of an aggregation: what it is fed
  std::optional<Aggregation> aggregation;
  bool is_written = false;
};

class Inference {
 public:
  explicit Inference(uint32_t text_size) : text_size_(text_size) {}

  // Names one inlining or one declaration, the same in every round.
  uint32_t instance(uint32_t parent, const void* site);
  Slot& variable(uint32_t instance) { return variables_[instance]; }
  MapFacts& map(const std::string& name) { return maps_[name]; }

  // Throws Unresolved while the type is not known.
  Type read(Slot& slot);
  // Widens the slot to hold `type`, and gives the result. `what` names it in an Error.
  Type write(Slot& slot, const Type& type, Span span, const std::string& what);

  // Records a fact; if it is new, this round is void, and the statement is given up.
  void learn(bool& fact);
  void void_round() { changed_ = true; }
  // Whether the round that just ended stands.
  bool finish_round();
  // True once nothing more can be learned, so that what has no type is an integer.
  bool is_guessing() const { return guessing_; }

  // A copy in which code that a constant rules out is checked too. Such code may be all that writes
  // a map or a variable, which must still have its type where it is read.
  Inference with_dropped_code() const;
  bool sees_dropped_code() const { return sees_dropped_code_; }
  void take_missing_types(const Inference& other);

  // A variable that is read outside the block that assigns it, as older scripts do.
  std::map<uint32_t, std::map<std::string, bool>> hoisted;
  std::map<uint32_t, bool> needs_plain_hook;
  bool matches_target = false;  // a kernel probe uses `target`, so -p does not limit the probes

 private:
  uint32_t text_size_;
  std::map<std::pair<uint32_t, const void*>, uint32_t> instances_;
  std::map<uint32_t, Slot> variables_;
  std::map<std::string, MapFacts> maps_;
  int rounds_ = 0;
  bool changed_ = false;
  bool progressed_ = false;
  bool waiting_ = false;
  bool guessing_ = false;
  bool sees_dropped_code_ = false;
};

}  // namespace corescope
