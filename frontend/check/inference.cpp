#include "frontend/check/inference.h"

#include <algorithm>
#include <span>
#include <utility>

#include "frontend/check/components.h"

namespace corescope {
namespace {

bool is_known(const Type& type) { return !type.is(Kind::unknown); }

// Whether a type has only gained room: a longer string, or an int64 in place of a literal. Whatever
// was computed from the old type is then covered by what is computed from the new one, so nothing
// has to start again. That saves a round for each loop counter in a chain of them.
bool has_only_grown(const Type& before, Type after) {
  if (before.kind != after.kind || before.rendering != after.rendering) return false;
  if (before.is(Kind::string) || before.is(Kind::buffer)) return true;
  if (before.is(Kind::tuple)) {
    return std::ranges::equal(before.elements(), after.elements(), has_only_grown);
  }
  after.is_literal = before.is_literal;
  return before == after;
}

}  // namespace

TypeVarId Inference::add_type_var(bool is_map) {
  vars_.push_back({.is_map = is_map});
  return static_cast<TypeVarId>(vars_.size() - 1);
}

TypeVarId Inference::variable(uint32_t instance) {
  const auto found = variables_.find(instance);
  return found != variables_.end() ? found->second : variables_[instance] = add_type_var(false);
}

TypeVarId Inference::map_key(const std::string& map) {
  const auto found = map_keys_.find(map);
  return found != map_keys_.end() ? found->second : map_keys_[map] = add_type_var(true);
}

TypeVarId Inference::map_value(const std::string& map) {
  const auto found = map_values_.find(map);
  return found != map_values_.end() ? found->second : map_values_[map] = add_type_var(true);
}

TypeVarId Inference::dropped_var(TypeVarId var) {
  if (!at(var).dropped) at(var).dropped = add_type_var(at(var).is_map);
  return *at(var).dropped;
}

const Type& Inference::peek(TypeVarId id) const {
  const TypeVar& var = at(id);
  if (is_known(var.published)) return var.published;
  const bool may_use_dropped = in_dropped_code || var.fallback != Fallback::none;
  if (may_use_dropped && var.dropped && is_known(at(*var.dropped).published)) {
    return at(*var.dropped).published;
  }
  return var.fallback == Fallback::stand_in ? var.stand_in : var.published;
}

const Type& Inference::log_read(TypeVarId id) {
  TypeVar& var = at(id);
  log_.push_back({id});
  if (!var.read_as) var.read_as = var.published;
  return var.published;
}

Type Inference::read(TypeVarId var) {
  if (!is_known(log_read(var)) && (in_dropped_code || at(var).fallback != Fallback::none)) {
    log_read(dropped_var(var));
  }
  if (const Type& type = peek(var); is_known(type)) return type;
  log_.back().is_unknown = true;
  at(var).is_wanted |= !in_dropped_code;
  return at(var).stand_in;
}

Type Inference::storage_type(TypeVarId var) {
  const Type& type = peek(var);
  if (!at(var).stored_as && !in_dropped_code) at(var).stored_as = type;
  return is_known(type) ? type : Type::literal();
}

bool Inference::rests_on_unknown(Mark since) const {
  return std::ranges::any_of(conditions_, &Read::is_unknown) ||
         std::ranges::any_of(std::span(log_).subspan(static_cast<size_t>(since)),
                             &Read::is_unknown);
}

void Inference::inspect(Mark since) {
  for (Read& read : std::span(log_).subspan(static_cast<size_t>(since))) {
    read.is_inspected = true;
    at(read.var).is_inspected |= !in_dropped_code;
  }
}

std::vector<Inference::Read> Inference::reads(Mark since) const {
  return {log_.begin() + static_cast<ptrdiff_t>(since), log_.end()};
}

void Inference::repeat(const std::vector<Read>& reads) {
  log_.insert(log_.end(), reads.begin(), reads.end());
}

void Inference::take_as_condition(Mark since) {
  std::vector<Read> inspected = reads(since);
  std::erase_if(inspected, [](const Read& read) { return !read.is_inspected; });
  conditions_.insert(conditions_.end(), inspected.begin(), inspected.end());
  // They also stay in the log, since the value of the `if` depends on them too.
  forget(since);
  repeat(inspected);
}

// Adds a type to those of the type variable, or gives the assignment that it conflicts with.
std::optional<Inference::Assignment> Inference::collect(TypeVar& var,
                                                        const Assignment& assignment) {
  const auto is_covered = [&](const Assignment& earlier) {
    return earlier.type == assignment.type && (earlier.in_kernel || !assignment.in_kernel);
  };
  if (std::ranges::any_of(var.assignments, is_covered)) return std::nullopt;
  std::vector<PlacedType> types(var.assignments.begin(), var.assignments.end());
  types.push_back(assignment);
  std::optional<Type> common = common_type(types, text_size_);
  // A map may hold pointers of several types as plain addresses, but a variable may not.
  if (common && !var.is_map && is_mixed_pointer(*common) && !is_mixed_pointer(assignment.type) &&
      !is_mixed_pointer(var.type)) {
    common.reset();
  }
  if (!common) {
    // The integer was only the fallback, copied here before any real type was known.
    if (var.fallback == Fallback::none || var.type != Type::literal()) {
      return Assignment{{var.type}, var.assignments.front().span};
    }
    var.assignments.clear();
    common = assignment.type;
  }
  var.assignments.push_back(assignment);
  var.type = std::move(*common);
  if (!var.is_in_cycle) var.published = var.type;
  return std::nullopt;
}

Inference::Assigned Inference::assign(TypeVarId id, const Assignment& assignment, Mark since) {
  if (in_dropped_code) id = dropped_var(id);
  for (const Read& read : conditions_) at(read.var).dependents.insert(id);
  for (const Read& read : reads(since)) at(read.var).dependents.insert(id);
  TypeVar& var = at(id);
  if (rests_on_unknown(since)) {
    if (assignment.type.is(Kind::tuple) && var.fallback != Fallback::stand_in &&
        !std::exchange(var.has_fresh_stand_in, true)) {
      var.stand_in = assignment.type;
    }
    return {assignment.type};
  }
  if (std::optional<Assignment> conflict = collect(var, assignment)) return {{}, conflict};
  if (!var.stored_as) var.stored_as = var.type;
  return {var.type};
}

// Empties each type variable that depends on a changed one, unless that one also depends on it.
// Says whether it found a new cycle through a map, which also starts again.
bool Inference::restart_dependents(const std::vector<bool>& is_changed) {
  Graph graph(vars_.size());
  for (size_t i = 0; i < vars_.size(); ++i) {
    for (const TypeVarId next : vars_[i].dependents)
      graph[i].push_back(static_cast<uint32_t>(next));
  }
  bool has_new_cycle = false;
  std::vector<bool> is_stale(vars_.size());
  for (const std::vector<uint32_t>& group : strong_components(graph)) {
    const bool is_cycle =
        group.size() > 1 || vars_[group[0]].dependents.contains(TypeVarId{group[0]});
    bool restarts = false;
    bool has_changed = false;
    for (const uint32_t index : group) {
      TypeVar& var = vars_[index];
      if (is_cycle && var.is_map && !var.is_in_cycle) {
        var.is_in_cycle = has_new_cycle = restarts = true;
      }
      restarts |= is_stale[index];
      has_changed |= is_changed[index];
    }
    if (!restarts && !has_changed) continue;
    for (const uint32_t index : group) {
      for (const uint32_t next : graph[index]) is_stale[next] = true;
      if (!restarts) continue;
      TypeVar& var = vars_[index];
      var.assignments.clear();
      var.type = var.published = Type();
      var.read_as.reset();
    }
  }
  return has_new_cycle;
}

bool Inference::finish_round() {
  log_.clear();
  for (TypeVar& var : vars_) var.published = var.type;
  bool has_converged = true;
  std::vector<bool> is_changed(vars_.size());
  for (uint32_t i = 0; i < vars_.size(); ++i) {
    TypeVar& var = vars_[i];
    if (var.stored_as && *var.stored_as != peek(TypeVarId{i})) has_converged = false;
    var.stored_as.reset();
    var.has_fresh_stand_in = false;
    if (!var.read_as || *var.read_as == var.type) continue;
    is_changed[i] = var.is_inspected || !has_only_grown(*var.read_as, var.type);
    var.read_as.reset();
    has_converged = false;
  }
  if (restart_dependents(is_changed)) has_converged = false;
  if (!has_converged) {
    for (TypeVar& var : vars_) var.is_wanted = false;
  }
  return has_converged;
}

bool Inference::fall_back() {
  bool has_fallen_back = false;
  for (TypeVar& var : vars_) {
    if (!std::exchange(var.is_wanted, false)) continue;
    var.fallback = var.fallback == Fallback::none ? Fallback::dropped_code : Fallback::stand_in;
    has_fallen_back = needs_dropped_code_ = true;
  }
  return has_fallen_back;
}

}  // namespace corescope
