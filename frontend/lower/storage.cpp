// Gives each map the cheapest storage that changes none of the script's results, by how each side
// uses it.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "frontend/lower/lower.h"
#include "frontend/lower/map_usage.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr uint64_t most_array_slots = 1024;
constexpr uint64_t most_array_bytes = 256 << 10;
constexpr uint32_t most_per_cpu_bytes = 32 << 10;  // the kernel's limit for one slot
constexpr uint32_t least_digested_bytes = 256;
constexpr uint32_t most_digested_bytes = 4096;  // the verifier follows a round for each word

bool all_kinds(const MapUsage& usage, bool (*holds)(const HookKind&)) {
  return std::ranges::all_of(usage.kernel_entries,
                             [&](const Entry* entry) { return holds(entry->kind()); });
}

bool never_nests(const HookKind& kind) { return !kind.can_nest; }
bool is_system_call(const HookKind& kind) { return kind.context == HookContext::system_call; }
bool follows_task(const HookKind& kind) { return kind.recurs && !kind.interrupts; }

// A map that user space reads and then empties, while probes write it, gets two generations if that
// changes nothing else that the script can see.
void choose_windows(Map& map, const MapUsage& usage, Diagnostics& diagnostics) {
  if (usage.cleared_by_probe_at.source != nullptr && usage.kernel.any_of({MapOp::entries}) &&
      usage.kernel.any_of({MapOp::add, MapOp::update})) {
    diagnostics.warning(usage.cleared_by_probe_at,
                        fmt::format("updates of {} that other CPUs make between a loop over it and "
                                    "this are lost",
                                    map.name),
                        "loop over it and clear it in an `interval`, which loses none");
  }
  if (keeps_states(map.value) ||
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

// Whether a delete could wipe half of an update in an array, such as the total of an `avg` but not
// its count. A hash deletes all the cells at once.
bool delete_could_tear(const Map& map, const MapUsage& usage) {
  if (!map.value.is(Kind::summary)) return false;
  const MapOps deletes{MapOp::erase, MapOp::clear};
  if (keeps_states(map.value))
    return usage.kernel.any_of(deletes) || usage.periodic.any_of(deletes);
  const Aggregation& aggregation = map.value.aggregation();
  return usage.kernel.any_of(deletes) &&
         (aggregation.cells().size() > 1 || aggregation.cell(CellKind::series));
}

void choose(Map& map, const MapUsage& usage, const Program& program, const Invocation& invocation) {
  const Settings& settings = program.settings;
  const auto take = [&](Storage storage, uint64_t capacity, const char* reason) {
    map.storage = storage;
    map.capacity = capacity;
    map.storage_reason = reason;
  };
  const uint32_t size = layout_size(map.value);
  const bool is_summary = map.value.is(Kind::summary);
  // A larger plain value cannot be written in one step, and only a hash hides that from readers.
  const bool has_words = (is_summary || map.value.is_scalar()) && !delete_could_tear(map, usage);
  if (usage.kernel.empty() && (map.storage != Storage::lru_hash || invocation.replaying)) {
    return take(Storage::local,
                map.is_declared    ? map.capacity
                : map.is_keyless() ? 1
                                   : settings.max_map_keys,
                "no kernel probe uses it");
  }
  if (map.is_declared) return take(map.storage, map.capacity, "the script declares it");
  const bool has_small_keys =
      settings.fast_paths && has_words && map.key.is_scalar() &&
      !usage.kernel.any_of({MapOp::size, MapOp::entries, MapOp::clear}) &&
      usage.key_bound <= std::min(most_array_slots, settings.max_map_keys) &&
      usage.key_bound * size <= most_array_bytes;
  // In the shared memory, all CPUs would write one cache line, unless the key is `cpu`.
  const bool is_contended = is_only_gathered(map, usage) && !usage.key_is_cpu;
  const uint64_t slots = map.is_keyless() ? 1 : usage.key_bound;
  const bool is_worth_a_map = (is_summary && map.is_keyless()) || has_maps_to_spare(program);
  if (is_contended && is_worth_a_map && (map.is_keyless() || has_small_keys) &&
      slots * (8 + size) <= most_per_cpu_bytes) {
    // The kernel does not run one of these programs again while it is running on the same CPU.
    map.exclusive = settings.fast_paths && usage.kernel_entries.size() == 1 &&
                    !usage.periodic.any_of({MapOp::update, MapOp::add}) &&
                    all_kinds(usage, never_nests);
    return take(Storage::per_cpu, slots,
                map.is_keyless() ? "it has no key, and probes only update it"
                                 : "its keys are few and small, and probes only update it");
  }
  if (map.is_keyless()) {
    return has_words ? take(Storage::mapped, 1, "it has no key")
                     : take(Storage::hash, 1, "its value is replaced or deleted whole");
  }
  if (has_small_keys && !(is_contended && gets_shards(program))) {
    return take(Storage::mapped, usage.key_bound, "its keys are few and small");
  }
  const bool is_unseen = usage.user.within({MapOp::clear}) && !usage.used_outside_end &&
                         (!map.printed_at_exit || (usage.cleared_in_end && !invocation.serving));
  // Before Linux 6.2, a lookup that interrupts another finds nothing.
  const bool is_reliable = all_kinds(usage, is_system_call) || is_linux_at_least(6, 2);
  if (settings.fast_paths && usage.key_is_tid() && is_unseen && !is_summary && is_reliable &&
      all_kinds(usage, follows_task)) {
    map.printed_at_exit = false;
    return take(
        Storage::task, 1,
        "its key is always the current tid, and it is never printed, looped over or counted");
  }
  take(Storage::hash, settings.max_map_keys, "its keys can be anything");
}

void choose_digest(Map& map, const MapUsage& usage, const Settings& settings) {
  map.digested = settings.fast_paths && !map.preallocated && !map.guarded && holds_stack(map.key) &&
                 usage.kernel.within({MapOp::update, MapOp::add}) &&
                 layout_size(map.key) >= least_digested_bytes &&
                 layout_size(map.key) <= most_digested_bytes;
  if (map.digested) map.storage_reason += ", and a digest of their frames finds them";
}

// A map that a probe prints has a copy of the same name (deferred.cpp), which must print alike.
void note_how_keys_merge(Program& program, const std::vector<MapUsage>& usages) {
  std::set<std::string_view> counters;
  std::set<std::string_view> read;
  for (size_t i = 0; i < usages.size(); ++i) {
    if (usages[i].is_counter) counters.insert(program.maps[i].name);
    const bool is_read =
        usages[i].kernel.any_of({MapOp::get}) || usages[i].user.any_of({MapOp::get});
    if (is_read) read.insert(program.maps[i].name);
  }
  for (Map& map : program.maps) {
    map.is_counter = map.value.is(Kind::integer) && counters.contains(map.name);
    map.is_overwritten =
        !map.value.is(Kind::summary) && !map.is_counter && !read.contains(map.name);
  }
}

}  // namespace

void choose_storage(Program& program, const Invocation& invocation, Diagnostics& diagnostics) {
  check_map_loops(program, diagnostics);
  const std::vector<MapUsage> usages = survey_maps(program);
  note_how_keys_merge(program, usages);
  for (uint32_t i = 0; i < usages.size(); ++i) {
    Map& map = program.maps[i];
    choose(map, usages[i], program, invocation);
    if (map.storage != Storage::local) choose_windows(map, usages[i], diagnostics);
    if (!map.is_hash()) continue;
    equip_hash(program, i, usages[i], invocation.serving);
    choose_digest(map, usages[i], program.settings);
  }
}

}  // namespace corescope
