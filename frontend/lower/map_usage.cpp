#include "frontend/lower/map_usage.h"

#include <algorithm>

#include "frontend/lower/lower.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

// The node without the conversions around it that keep every unsigned value.
const Node& unconverted(const Node& node) {
  const bool widens = node.as<op::Convert>() != nullptr &&
                      node.type.size >= node.operands[0].type.size +
                                            (node.type.is_signed && node.type.size < 8 ? 1 : 0) &&
                      node.operands[0].type.is_scalar() && !node.operands[0].type.is_signed;
  return widens ? unconverted(node.operands[0]) : node;
}

// One more than the greatest value that a key can have: 256 for a uint8, and 2 for a boolean.
uint64_t bound_of(const Node& key, uint32_t cpus) {
  const Node& node = unconverted(key);
  if (!node.type.is_scalar()) return MapUsage::unbounded;
  if (node.calls(Builtin::cpu)) return cpus;
  if (node.constant() != nullptr)
    return std::min(node.constant()->bits(), MapUsage::unbounded - 1) + 1;
  if (node.type.is(Kind::boolean)) return 2;
  if (node.type.size == 1 && !node.type.is_signed) return 256;
  const auto* binary = node.as<op::Binary>();
  if (binary == nullptr || node.operands[1].constant() == nullptr) return MapUsage::unbounded;
  const uint64_t limit = bound_of(node.operands[1], cpus);
  const bool is_natural = !node.type.is_signed || !unconverted(node.operands[0]).type.is_signed;
  const bool is_small = unconverted(node.operands[0]).type.size < 8 || !node.type.is_signed;
  if (binary->op == BinaryOp::bit_and) return limit;
  const bool is_bounded = binary->op == BinaryOp::remainder && is_natural && is_small;
  return is_bounded && limit != MapUsage::unbounded ? std::max<uint64_t>(limit - 1, 1)
                                                    : MapUsage::unbounded;
}

// The places in a key that hold the current tid, as MapUsage::tid_places numbers them.
uint64_t tid_places_of(const Node& key) {
  if (is_current_tid(key)) return 1;
  const Node& tuple = key.as<op::Convert>() != nullptr ? key.operands[0] : key;
  if (tuple.as<op::Tuple>() == nullptr) return 0;
  uint64_t places = 0;
  for (size_t i = 0; i < std::min<size_t>(tuple.operands.size(), 63); ++i) {
    if (is_current_tid(tuple.operands[i])) places |= uint64_t{2} << i;
  }
  return places;
}

// Whether the node is a read of the map, or a sum of which that is a term.
bool has_term_from(const Node& node, uint32_t map) {
  if (const auto* access = node.as<op::Map>())
    return access->op == MapOp::get && access->map == map;
  const auto* binary = node.as<op::Binary>();
  const bool is_sum = binary != nullptr && binary->op == BinaryOp::add;
  return (is_sum || node.as<op::Convert>() != nullptr) &&
         std::ranges::any_of(node.operands,
                             [&](const Node& term) { return has_term_from(term, map); });
}

void note_counts_in_loops(const Node& node, bool in_loop, std::vector<MapUsage>& usages) {
  const auto* access = node.as<op::Map>();
  if (in_loop && access != nullptr && access->op == MapOp::size) {
    usages[access->map].counted_in_loop = true;
  }
  in_loop |= node.as<op::Loop>() != nullptr || node.as<op::Each>() != nullptr;
  for (const Node& operand : node.operands) note_counts_in_loops(operand, in_loop, usages);
}

// Finds the maps that a block clears whenever it runs: those whose `clear` is in no branch or loop,
// and comes after no `return` or `break` that could pass over it.
void always_cleared(const Node& node, std::set<uint32_t>& maps, bool& may_have_left) {
  const auto* access = node.as<op::Map>();
  if (access != nullptr && access->op == MapOp::clear && !may_have_left) maps.insert(access->map);
  if (node.as<op::Sequence>() != nullptr || node.as<op::Scope>() != nullptr) {
    const bool before = may_have_left;
    for (const Node& operand : node.operands) always_cleared(operand, maps, may_have_left);
    bool leaves_further = false;
    const auto* scope = node.as<op::Scope>();
    if (scope == nullptr) return;
    // Labels are numbered from the outside in.
    for_each_node(node, [&](const Node& inner) {
      const auto* leave = inner.as<op::Leave>();
      leaves_further |= leave != nullptr && leave->label < scope->label;
    });
    may_have_left = before || leaves_further;
    return;
  }
  for_each_node(node,
                [&](const Node& inner) { may_have_left |= inner.as<op::Leave>() != nullptr; });
}

void note(const Program& program, const Entry& entry, const Case& one, bool in_kernel,
          std::vector<MapUsage>& usages) {
  std::set<uint32_t> cleared;
  for (const uint32_t index : one.handlers) {
    bool may_have_left = false;
    if (!in_kernel) always_cleared(program.handlers[index].body, cleared, may_have_left);
  }
  const auto note_access = [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    if (access == nullptr) return;
    MapUsage& usage = usages[access->map];
    // Changing one field keeps the others, so it is like reading the value and adding to it.
    if (changed_field(node)) {
      MapOps& ops = in_kernel ? usage.kernel : entry.kind().recurs ? usage.periodic : usage.user;
      for (MapOps* each : {&ops, in_kernel ? &ops : &usage.user}) {
        each->add(MapOp::get);
        each->add(MapOp::add);
      }
    }
    const bool has_key = MapOps{access->op}.any_of(
        {MapOp::get, MapOp::has, MapOp::set, MapOp::add, MapOp::update, MapOp::erase});
    const bool reads_sum = access->op == MapOp::add && !node.type.is(Kind::nothing);
    const bool by_kernel = in_kernel && !access->deferred;
    if (has_key &&
        (by_kernel || MapOps{access->op}.any_of({MapOp::set, MapOp::add, MapOp::update}))) {
      usage.key_bound =
          std::max(usage.key_bound, bound_of(node.operands[0], program.possible_cpus));
    }
    usage.is_counter |=
        !changed_field(node) &&
        (access->op == MapOp::add ||
         (access->op == MapOp::set && has_term_from(node.operands[1], access->map)));
    if (by_kernel) {
      usage.kernel.add(access->op);
      if (reads_sum) usage.kernel.add(MapOp::get);
      usage.kernel_entries.insert(&entry);
      if (access->op == MapOp::clear || access->op == MapOp::zero)
        usage.cleared_by_probe_at = node.span;
      usage.tid_places &= has_key ? tid_places_of(node.operands[0]) : 0;
      usage.key_is_cpu &= has_key && unconverted(node.operands[0]).calls(Builtin::cpu);
      return;
    }
    usage.user.add(access->op);
    usage.user_reads_sum |= reads_sum;
    usage.used_outside_end |= !entry.is<hook::End>();
    usage.cleared_in_end |= entry.is<hook::End>() && cleared.contains(access->map);
    if (!entry.kind().recurs) return;
    usage.periodic.add(access->op);
    usage.always_cleared &= cleared.contains(access->map);
    if (MapOps{access->op}.any_of({MapOp::clear, MapOp::zero, MapOp::erase, MapOp::set})) {
      usage.emptied_at = node.span;
    }
  };
  for (const uint32_t index : one.handlers)
    for_each_node(program.handlers[index].body, note_access);
}

}  // namespace

bool is_current_tid(const Node& key) { return unconverted(key).calls(Builtin::tid); }

std::vector<MapUsage> survey_maps(const Program& program) {
  std::vector<MapUsage> usages(program.maps.size());
  for (const auto* entries : {&program.kernel_entries, &program.user_entries}) {
    for (const Entry& entry : *entries) {
      for (const Case& one : entry.cases) {
        note(program, entry, one, entries == &program.kernel_entries, usages);
      }
    }
  }
  for (const uint32_t index : handlers_of(program.user_entries)) {
    note_counts_in_loops(program.handlers[index].body, false, usages);
  }
  return usages;
}

bool is_only_gathered(const Map& map, const MapUsage& usage) {
  if (!map.value.is(Kind::aggregation)) {
    return usage.kernel.within({MapOp::add}) && !usage.user_reads_sum;
  }
  const Aggregation& aggregation = map.value.aggregation();
  return usage.kernel.within({MapOp::update}) && !aggregation.cell(CellKind::dwell) &&
         !aggregation.cell(CellKind::series);
}

}  // namespace corescope
