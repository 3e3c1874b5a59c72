// Finds the type of each variable and map from all its assignments, wherever they stand.
//
//   end   { print(@total / 2); }   // read first: the type is not known yet
//   begin { @total = nsecs; }      // settles it as uint64
//
// Each variable, and the key and the value of each map, has a *type variable*. That collects the
// types that are assigned, and stands for their common type. The checker goes over the whole script
// in *rounds*, until a round changes no type that was used in it. The types have then *converged*.
//
// Collecting only ever widens a type, so that must end. But a type that held for only one round
// must leave no trace:
//
//   @b = 1; $y = @b - 2; @b = nsecs;
//
// The first round computes $y from a signed @b, which then turns out to be unsigned. So each
// assignment records the type variables that its value was computed from. When one of those
// changes, the ones that depend on it start again from nothing. Those that depend on each other, as
// $i does on itself in `$i = $i + 1`, never restart each other. So the ones that depend on no
// others converge first, then those that depend only on them, and no limit on the rounds is needed.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/types/common_type.h"
#include "system/base/source.h"

namespace corescope {

enum class TypeVarId : uint32_t {};

class Inference {
 public:
  explicit Inference(uint32_t text_size) : text_size_(text_size) {}

  // `instance` names one declaration of a variable; see ScopeFacts::instance.
  TypeVarId variable(uint32_t instance);
  TypeVarId map_key(const std::string& map);
  TypeVarId map_value(const std::string& map);

  // Reading. Reads are logged, so that an assignment can tell what its value depends on.

  // The type variable's type. While that is unknown this gives a stand-in, and what is computed
  // from it counts for nothing: see rests_on_unknown.
  Type read(TypeVarId var);
  // The same, for a use from which no other type follows, such as a variable's first zero.
  Type storage_type(TypeVarId var);
  // The type so far, or Kind::unknown. It does not count as a use.
  const Type& peek(TypeVarId var) const;
  bool is_assigned(TypeVarId var) const { return !at(var).assignments.empty(); }

  // A position in the log. "Since a mark" means the reads that were logged after it.
  enum class Mark : size_t {};
  Mark mark() const { return Mark{log_.size()}; }
  // Says that no type follows from these reads. The type of `@m[$k]` does not depend on $k.
  void forget(Mark since) { log_.resize(static_cast<size_t>(since)); }
  bool has_reads(Mark since) const { return mark() != since; }
  // Whether any of these reads, or of the conditions around them, found a type unknown.
  bool rests_on_unknown(Mark since) const;

  struct Read {
    TypeVarId var;
    bool is_unknown = false;
    bool is_inspected = false;
  };
  // Says that these reads gave a constant, as in `sizeof($x)` or `is_str($x)`.
  void inspect(Mark since);
  // For a name that stands for a constant, so that each use depends on what the constant did.
  std::vector<Read> reads(Mark since) const;
  void repeat(const std::vector<Read>& reads);

  // A constant condition decides which assignments exist, so they all depend on what it inspected.
  // This moves those reads to the conditions, where they stay until the innermost Conditions ends.
  void take_as_condition(Mark since);
  class Conditions {
   public:
    explicit Conditions(Inference& inference)
        : conditions_(inference.conditions_), size_(conditions_.size()) {}
    Conditions(const Conditions&) = delete;
    Conditions& operator=(const Conditions&) = delete;
    ~Conditions() { conditions_.resize(size_); }

   private:
    std::vector<Read>& conditions_;
    size_t size_;
  };

  // Assigning.

  struct Assignment : PlacedType {
    Span span;
  };
  struct Assigned {
    Type type;                           // which the value must be converted to
    std::optional<Assignment> conflict;  // an earlier assignment that rules this one out
  };
  // The value was computed from the reads since `since`.
  Assigned assign(TypeVarId var, const Assignment& assignment, Mark since);

  // Rounds.

  // Ends a round, and says whether the types have converged.
  bool finish_round();

  // Once the types have converged, a name may still be read that nothing assigns. It then takes the
  // type that code ruled out by a constant would assign to it, and failing that, its stand-in:
  //
  //   if (verbose) { @name[tid] = comm; }   // dropped unless the option is given
  //   printf("%s", @name[tid]);             // a string all the same
  //
  // This takes the next of those two steps for each such name, and says whether there was any.
  bool fall_back();
  bool needs_dropped_code() const { return needs_dropped_code_; }
  // While this is set, assignments are noted only for that purpose.
  bool in_dropped_code = false;

 private:
  enum class Fallback { none, dropped_code, stand_in };

  struct TypeVar {
    bool is_map = false;
    std::vector<Assignment> assignments;  // each type once
    Type type;                            // their common type
    // What reads give. It is `type`, except that a map in a cycle shows a new type only from the
    // next round on, so that the order of the blocks cannot matter.
    Type published;
    // What reads give while the type is unknown: an integer, or the first tuple of the round that
    // rests on an unknown type. That lets `@s = (@s.0 + 1, comm)` start as (integer, string).
    Type stand_in = Type::literal();
    bool has_fresh_stand_in = false;
    bool is_in_cycle = false;
    std::optional<Type> read_as;    // the type from which the dependents were computed
    std::optional<Type> stored_as;  // the type that this round first built an assignment for
    bool is_inspected = false;
    bool is_wanted = false;  // this round found its type unknown
    std::set<TypeVarId> dependents;
    Fallback fallback = Fallback::none;
    std::optional<TypeVarId> dropped;  // collects the assignments of dropped code
  };

  TypeVar& at(TypeVarId var) { return vars_[static_cast<uint32_t>(var)]; }
  const TypeVar& at(TypeVarId var) const { return vars_[static_cast<uint32_t>(var)]; }
  TypeVarId add_type_var(bool is_map);
  TypeVarId dropped_var(TypeVarId var);
  const Type& log_read(TypeVarId var);
  std::optional<Assignment> collect(TypeVar& var, const Assignment& assignment);
  bool restart_dependents(const std::vector<bool>& is_changed);

  uint32_t text_size_;
  std::deque<TypeVar> vars_;
  std::unordered_map<uint32_t, TypeVarId> variables_;
  std::map<std::string, TypeVarId> map_keys_, map_values_;
  std::vector<Read> log_;
  std::vector<Read> conditions_;
  bool needs_dropped_code_ = false;
};

}  // namespace corescope
