// Gives each map the cheapest storage that changes none of the script's results, by how each side
// uses it.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend/lower/lower.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"
#include "system/base/system.h"

namespace corescope {
namespace {

constexpr uint64_t unbounded = UINT64_MAX;
constexpr uint64_t most_array_slots = 1024;
constexpr uint64_t most_array_bytes = 256 << 10;
constexpr uint32_t most_per_cpu_bytes = (32 << 10) - 8;  // the kernel's limit, less the slot word
constexpr uint32_t least_digested_bytes = 256;
constexpr uint32_t most_digested_bytes = 4096;  // the verifier follows a round for each word

class Ops {
 public:
  Ops() = default;
  Ops(std::initializer_list<MapOp> ops) {
    for (const MapOp op : ops) add(op);
  }
  void add(MapOp op) { bits_ |= 1U << static_cast<unsigned>(op); }
  bool empty() const { return bits_ == 0; }
  bool any_of(Ops other) const { return (bits_ & other.bits_) != 0; }
  bool within(Ops other) const { return (bits_ & ~other.bits_) == 0; }

 private:
  unsigned bits_ = 0;
};

struct Usage {
  Ops kernel;
  Ops user;
  Ops periodic;  // of the user's: while probes are firing
  std::set<const Entry*> kernel_entries;
  uint64_t key_bound = 0;  // of the keys that anyone writes, or that the kernel uses
  bool only_current_tid = true;
  bool cleared_in_end = false;
  bool used_outside_end = false;
  bool always_cleared = true;  // by each periodic block that uses it
  Span emptied_at;
  Span cleared_by_probe_at;
};

const Node& unconverted(const Node& node) {
  const bool widens = node.as<op::Convert>() != nullptr &&
                      node.type.size >= node.operands[0].type.size +
                                            (node.type.is_signed && node.type.size < 8 ? 1 : 0) &&
                      node.operands[0].type.is_scalar() && !node.operands[0].type.is_signed;
  return widens ? unconverted(node.operands[0]) : node;
}

// One more than the greatest value that a key can have.
uint64_t bound_of(const Node& key, uint32_t cpus) {
  const Node& node = unconverted(key);
  if (!node.type.is_scalar()) return unbounded;
  if (node.calls(Builtin::cpu)) return cpus;
  if (node.constant() != nullptr) return std::min(node.constant()->bits(), unbounded - 1) + 1;
  if (node.type.is(Kind::boolean)) return 2;
  if (node.type.size == 1 && !node.type.is_signed) return 256;
  const auto* binary = node.as<op::Binary>();
  if (binary == nullptr || node.operands[1].constant() == nullptr) return unbounded;
  const uint64_t limit = bound_of(node.operands[1], cpus);
  const bool is_natural = !node.type.is_signed || !unconverted(node.operands[0]).type.is_signed;
  const bool is_small = unconverted(node.operands[0]).type.size < 8 || !node.type.is_signed;
  return binary->op == BinaryOp::bit_and ||
                 (binary->op == BinaryOp::remainder && is_natural && is_small)
             ? limit
             : unbounded;
}

// The maps that a block clears whenever it runs.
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
          std::vector<Usage>& usages) {
  std::set<uint32_t> cleared;
  for (const uint32_t index : one.handlers) {
    bool may_have_left = false;
    if (!in_kernel) always_cleared(program.handlers[index].body, cleared, may_have_left);
  }
  const auto note_access = [&](const Node& node) {
    const auto* access = node.as<op::Map>();
    if (access == nullptr) return;
    Usage& usage = usages[access->map];
    const bool has_key = access->op <= MapOp::erase;
    const bool by_kernel = in_kernel && !access->deferred;
    if (has_key && (by_kernel || Ops{access->op}.any_of({MapOp::set, MapOp::add, MapOp::update}))) {
      usage.key_bound =
          std::max(usage.key_bound, bound_of(node.operands[0], program.possible_cpus));
    }
    if (by_kernel) {
      usage.kernel.add(access->op);
      if (access->op == MapOp::add && !node.type.is(Kind::nothing)) usage.kernel.add(MapOp::get);
      usage.kernel_entries.insert(&entry);
      if (access->op == MapOp::clear) usage.cleared_by_probe_at = node.span;
      usage.only_current_tid &= has_key && unconverted(node.operands[0]).calls(Builtin::tid);
      return;
    }
    usage.user.add(access->op);
    usage.used_outside_end |= !entry.is<hook::End>();
    usage.cleared_in_end |= entry.is<hook::End>() && cleared.contains(access->map);
    if (!entry.kind().recurs) return;
    usage.periodic.add(access->op);
    usage.always_cleared &= cleared.contains(access->map);
    if (Ops{access->op}.any_of({MapOp::clear, MapOp::zero, MapOp::erase, MapOp::set})) {
      usage.emptied_at = node.span;
    }
  };
  for (const uint32_t index : one.handlers)
    for_each_node(program.handlers[index].body, note_access);
}

bool all_kinds(const Usage& usage, bool (*holds)(const HookKind&)) {
  return std::ranges::all_of(usage.kernel_entries,
                             [&](const Entry* entry) { return holds(entry->kind()); });
}

bool never_nests(const HookKind& kind) { return !kind.can_nest; }
bool is_system_call(const HookKind& kind) { return kind.context == HookContext::system_call; }
bool follows_task(const HookKind& kind) { return kind.recurs && !kind.interrupts; }

void choose_windows(Map& map, const Usage& usage, Diagnostics& diagnostics) {
  const bool is_dwell =
      map.value.is(Kind::summary) && map.value.aggregation().function == Aggregator::dwell;
  if (usage.cleared_by_probe_at.source != nullptr && usage.kernel.any_of({MapOp::entries}) &&
      usage.kernel.any_of({MapOp::add, MapOp::update})) {
    diagnostics.warning(usage.cleared_by_probe_at,
                        fmt::format("updates of {} that other CPUs make between a loop over it and "
                                    "this are lost",
                                    map.name),
                        "loop over it and clear it in an `interval`, which loses none");
  }
  if (is_dwell ||
      !usage.periodic.any_of({MapOp::get, MapOp::has, MapOp::size, MapOp::entries, MapOp::print}) ||
      !usage.periodic.any_of({MapOp::clear, MapOp::zero, MapOp::erase, MapOp::set, MapOp::add})) {
    return;
  }
  map.additive = usage.kernel.within({MapOp::add});
  const bool only_gathers =
      map.additive || usage.kernel.within({MapOp::update}) || usage.kernel.within({MapOp::set});
  // A kernel that reads the map must see what user space did to it, so that can only be a clear.
  const bool starts_afresh =
      usage.always_cleared &&
      !usage.user.any_of({MapOp::set, MapOp::add, MapOp::update, MapOp::erase, MapOp::zero});
  map.windowed = only_gathers || starts_afresh;
  if (!map.windowed && usage.emptied_at.source != nullptr &&
      usage.kernel.any_of({MapOp::add, MapOp::update})) {
    diagnostics.warning(usage.emptied_at,
                        fmt::format("updates of {} that come between reading it and this are lost, "
                                    "since a kernel probe reads it too",
                                    map.name),
                        "clear it every time and write it nowhere else in user space, or keep a "
                        "second map for the probe to read");
  }
}

void choose(Map& map, const Usage& usage, const Program& program, const Invocation& invocation) {
  const Settings& settings = program.settings;
  const auto take = [&](Storage storage, uint64_t capacity, const char* reason) {
    map.storage = storage;
    map.capacity = capacity;
    map.storage_reason = reason;
  };
  const uint32_t size = layout_size(map.value);
  const bool is_summary = map.value.is(Kind::summary);
  // A larger plain value is replaced whole, which only a hash does in one step.
  const bool has_words = is_summary || map.value.is_scalar();
  if (usage.kernel.empty() && (map.storage != Storage::lru_hash || invocation.replaying)) {
    return take(Storage::local,
                map.preallocated   ? map.capacity
                : map.is_keyless() ? 1
                                   : settings.max_map_keys,
                "no kernel probe uses it");
  }
  if (map.preallocated) return take(map.storage, map.capacity, "the script declares it");
  if (map.is_keyless()) {
    const bool merges = is_summary && !map.value.aggregation().cell(CellKind::dwell) &&
                        !map.value.aggregation().cell(CellKind::series);
    if (merges && usage.kernel.within({MapOp::update}) && size <= most_per_cpu_bytes) {
      // The kernel does not run one of these programs again while it is running on the same CPU.
      map.exclusive = settings.fast_paths && usage.kernel_entries.size() == 1 &&
                      !usage.periodic.any_of({MapOp::update}) && all_kinds(usage, never_nests);
      return take(Storage::per_cpu, 1, "it has no key, and probes only update it");
    }
    return has_words ? take(Storage::mapped, 1, "it has no key")
                     : take(Storage::hash, 1, "its value is replaced whole");
  }
  if (settings.fast_paths && has_words && map.key.is_scalar() &&
      !usage.kernel.any_of({MapOp::size, MapOp::entries, MapOp::clear}) &&
      usage.key_bound <= std::min(most_array_slots, settings.max_map_keys) &&
      usage.key_bound * size <= most_array_bytes) {
    return take(Storage::mapped, usage.key_bound, "its keys are few and small");
  }
  const bool is_unseen = usage.user.within({MapOp::clear}) && !usage.used_outside_end &&
                         (!map.printed_at_exit || (usage.cleared_in_end && !invocation.serving));
  // Before Linux 6.2, a lookup that interrupts another finds nothing.
  const bool is_reliable = all_kinds(usage, is_system_call) || is_linux_at_least(6, 2);
  if (settings.fast_paths && usage.only_current_tid && is_unseen && !is_summary && is_reliable &&
      all_kinds(usage, follows_task)) {
    map.printed_at_exit = false;
    return take(
        Storage::task, 1,
        "its key is always the current tid, and it is never printed, looped over or counted");
  }
  map.digested = settings.fast_paths && holds_stack(map.key) &&
                 usage.kernel.within({MapOp::update, MapOp::add}) &&
                 layout_size(map.key) >= least_digested_bytes &&
                 layout_size(map.key) <= most_digested_bytes;
  take(Storage::hash, settings.max_map_keys,
       map.digested ? "its keys can be anything, and a digest of their frames finds them"
                    : "its keys can be anything");
}

}  // namespace

void choose_storage(Program& program, const Invocation& invocation, Diagnostics& diagnostics) {
  std::vector<Usage> usages(program.maps.size());
  for (const auto* entries : {&program.kernel_entries, &program.user_entries}) {
    for (const Entry& entry : *entries) {
      for (const Case& one : entry.cases)
        note(program, entry, one, entries == &program.kernel_entries, usages);
    }
  }
  for (size_t i = 0; i < usages.size(); ++i) {
    choose(program.maps[i], usages[i], program, invocation);
    if (program.maps[i].storage != Storage::local)
      choose_windows(program.maps[i], usages[i], diagnostics);
  }
}

}  // namespace corescope
