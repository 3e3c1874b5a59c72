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

SlotId Inference::add_slot(bool is_map) {
  slots_.push_back({.is_map = is_map});
  return static_cast<SlotId>(slots_.size() - 1);
}

SlotId Inference::variable(uint32_t instance) {
  const auto found = variables_.find(instance);
  return found != variables_.end() ? found->second : variables_[instance] = add_slot(false);
}

SlotId Inference::map_key(const std::string& map) {
  const auto found = map_keys_.find(map);
  return found != map_keys_.end() ? found->second : map_keys_[map] = add_slot(true);
}

SlotId Inference::map_value(const std::string& map) {
  const auto found = map_values_.find(map);
  return found != map_values_.end() ? found->second : map_values_[map] = add_slot(true);
}

SlotId Inference::dropped_slot(SlotId slot) {
  if (!at(slot).dropped) at(slot).dropped = add_slot(at(slot).is_map);
  return *at(slot).dropped;
}

const Type& Inference::peek(SlotId id) const {
  const Slot& slot = at(id);
  if (is_known(slot.published)) return slot.published;
  const bool may_use_dropped = in_dropped_code || slot.fallback != Fallback::none;
  if (may_use_dropped && slot.dropped && is_known(at(*slot.dropped).published)) {
    return at(*slot.dropped).published;
  }
  return slot.fallback == Fallback::stand_in ? slot.stand_in : slot.published;
}

const Type& Inference::log_read(SlotId id) {
  Slot& slot = at(id);
  log_.push_back({id});
  if (!slot.read_as) slot.read_as = slot.published;
  return slot.published;
}

Type Inference::read(SlotId slot) {
  if (!is_known(log_read(slot)) && (in_dropped_code || at(slot).fallback != Fallback::none)) {
    log_read(dropped_slot(slot));
  }
  if (const Type& type = peek(slot); is_known(type)) return type;
  log_.back().is_unknown = true;
  at(slot).is_wanted |= !in_dropped_code;
  return at(slot).stand_in;
}

Type Inference::storage_type(SlotId slot) {
  const Type& type = peek(slot);
  if (!at(slot).stored_as && !in_dropped_code) at(slot).stored_as = type;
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
    at(read.slot).is_inspected |= !in_dropped_code;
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

// Adds a type to those of the slot, or gives the assignment that it conflicts with.
std::optional<Inference::Assignment> Inference::collect(Slot& slot, const Assignment& assignment) {
  const auto is_covered = [&](const Assignment& earlier) {
    return earlier.type == assignment.type && (earlier.in_kernel || !assignment.in_kernel);
  };
  if (std::ranges::any_of(slot.assignments, is_covered)) return std::nullopt;
  std::vector<PlacedType> types(slot.assignments.begin(), slot.assignments.end());
  types.push_back(assignment);
  std::optional<Type> common = common_type(types, text_size_);
  // A map may hold pointers of several types as plain addresses, but a variable may not.
  if (common && !slot.is_map && is_mixed_pointer(*common) && !is_mixed_pointer(assignment.type) &&
      !is_mixed_pointer(slot.type)) {
    common.reset();
  }
  if (!common) {
    // The integer was only the fallback, copied here before any real type was known.
    if (slot.fallback == Fallback::none || slot.type != Type::literal()) {
      return Assignment{{slot.type}, slot.assignments.front().span};
    }
    slot.assignments.clear();
    common = assignment.type;
  }
  slot.assignments.push_back(assignment);
  slot.type = std::move(*common);
  if (!slot.is_in_cycle) slot.published = slot.type;
  return std::nullopt;
}

Inference::Assigned Inference::assign(SlotId id, const Assignment& assignment, Mark since) {
  if (in_dropped_code) id = dropped_slot(id);
  for (const Read& read : conditions_) at(read.slot).dependents.insert(id);
  for (const Read& read : reads(since)) at(read.slot).dependents.insert(id);
  Slot& slot = at(id);
  if (rests_on_unknown(since)) {
    if (assignment.type.is(Kind::tuple) && slot.fallback != Fallback::stand_in &&
        !std::exchange(slot.has_fresh_stand_in, true)) {
      slot.stand_in = assignment.type;
    }
    return {assignment.type};
  }
  if (std::optional<Assignment> conflict = collect(slot, assignment)) return {{}, conflict};
  if (!slot.stored_as) slot.stored_as = slot.type;
  return {slot.type};
}

// Empties each slot that depends on a changed one, unless that one also depends on it. Says whether
// it found a new cycle through a map, which also starts again.
bool Inference::restart_dependents(const std::vector<bool>& is_changed) {
  Graph graph(slots_.size());
  for (size_t i = 0; i < slots_.size(); ++i) {
    for (const SlotId next : slots_[i].dependents) graph[i].push_back(static_cast<uint32_t>(next));
  }
  bool has_new_cycle = false;
  std::vector<bool> is_stale(slots_.size());
  for (const std::vector<uint32_t>& group : strong_components(graph)) {
    const bool is_cycle =
        group.size() > 1 || slots_[group[0]].dependents.contains(SlotId{group[0]});
    bool restarts = false;
    bool has_changed = false;
    for (const uint32_t index : group) {
      Slot& slot = slots_[index];
      if (is_cycle && slot.is_map && !slot.is_in_cycle) {
        slot.is_in_cycle = has_new_cycle = restarts = true;
      }
      restarts |= is_stale[index];
      has_changed |= is_changed[index];
    }
    if (!restarts && !has_changed) continue;
    for (const uint32_t index : group) {
      for (const uint32_t next : graph[index]) is_stale[next] = true;
      if (!restarts) continue;
      Slot& slot = slots_[index];
      slot.assignments.clear();
      slot.type = slot.published = Type();
      slot.read_as.reset();
    }
  }
  return has_new_cycle;
}

bool Inference::finish_round() {
  log_.clear();
  for (Slot& slot : slots_) slot.published = slot.type;
  bool has_converged = true;
  std::vector<bool> is_changed(slots_.size());
  for (uint32_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    if (slot.stored_as && *slot.stored_as != peek(SlotId{i})) has_converged = false;
    slot.stored_as.reset();
    slot.has_fresh_stand_in = false;
    if (!slot.read_as || *slot.read_as == slot.type) continue;
    is_changed[i] = slot.is_inspected || !has_only_grown(*slot.read_as, slot.type);
    slot.read_as.reset();
    has_converged = false;
  }
  if (restart_dependents(is_changed)) has_converged = false;
  if (!has_converged) {
    for (Slot& slot : slots_) slot.is_wanted = false;
  }
  return has_converged;
}

bool Inference::fall_back() {
  bool has_fallen_back = false;
  for (Slot& slot : slots_) {
    if (!std::exchange(slot.is_wanted, false)) continue;
    slot.fallback = slot.fallback == Fallback::none ? Fallback::dropped_code : Fallback::stand_in;
    has_fallen_back = needs_dropped_code_ = true;
  }
  return has_fallen_back;
}

}  // namespace corescope
