// Gives each map the cheapest storage that changes none of the script's results, by how each side
// uses it.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "frontend/advice/map_loops.h"
#include "frontend/lower/lower.h"
#include "frontend/lower/map_usage.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr uint64_t most_array_elements = 1024;
constexpr uint64_t most_array_bytes = 256 << 10;
constexpr uint64_t most_declared_array_bytes = 2 << 20;
constexpr uint32_t most_per_cpu_bytes = 32 << 10;  // the kernel's limit for one value

bool all_kinds(const MapUsage& usage, bool (*holds)(const HookKind&)) {
  return std::ranges::all_of(usage.kernel_entries,
                             [&](const Entry* entry) { return holds(entry->kind()); });
}

bool is_system_call(const HookKind& kind) { return kind.context == HookContext::system_call; }
bool follows_task(const HookKind& kind) { return kind.recurs && !kind.interrupts; }

// A map that user space reads and then empties, while probes write it, gets two generations if that
// changes nothing else that the script can see.
std::optional<Windows> choose_windows(const Map& map, const MapUsage& usage,
                                      Diagnostics& diagnostics) {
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
    return std::nullopt;
  }
  const bool only_adds = usage.kernel.within({MapOp::add});
  const bool only_gathers =
      only_adds || usage.kernel.within({MapOp::update}) || usage.kernel.within({MapOp::set});
  // A kernel that reads the map must see what user space did to it, so that can only be a clear.
  const bool starts_afresh =
      usage.always_cleared &&
      !usage.user.any_of({MapOp::set, MapOp::add, MapOp::update, MapOp::erase, MapOp::zero});
  if (only_gathers || starts_afresh) return Windows{.adds = only_adds};
  if (usage.emptied_at.source != nullptr &&
      (usage.is_counter || usage.kernel.any_of({MapOp::add, MapOp::update}))) {
    diagnostics.warning(usage.emptied_at,
                        fmt::format("updates of {} that come between reading it and this are lost, "
                                    "since a kernel probe reads it too",
                                    map.name),
                        "clear it every time and write it nowhere else in user space, or keep a "
                        "second map for the probe to read");
  }
  return std::nullopt;
}

// Whether a delete could wipe half of an update in an array, such as the total of an `avg` but not
// its count. A hash deletes all the cells at once.
bool delete_could_tear(const Map& map, const MapUsage& usage) {
  const bool probes_delete = usage.kernel.any_of({MapOp::erase, MapOp::clear, MapOp::zero});
  if (!keeps_states(map.value)) return probes_delete && has_several_cells(map.value);
  return probes_delete || usage.periodic.any_of({MapOp::erase, MapOp::clear});
}

// Whether the map only carries values from one firing of a thread to a later one. Scripts keep such
// a map from being printed by clearing it in `end`.
bool is_private_to_threads(const Map& map, const MapUsage& usage) {
  return usage.key_is_tid() && !map.value.is(Kind::aggregation) &&
         usage.user.within({MapOp::clear}) && !usage.used_outside_end &&
         (!map.printed_at_exit || usage.cleared_in_end);
}

void choose(Program& program, uint32_t index, const MapUsage& usage, Diagnostics& diagnostics) {
  const Settings& settings = program.settings;
  Map& map = program.maps[index];
  const auto take = [&](Storage storage, const char* reason) {
    map.storage = std::move(storage);
    map.storage_reason = reason;
  };
  if (!map.declared) map.capacity = map.is_keyless() ? 1 : settings.max_map_keys;
  if (usage.kernel.empty() && (!map.declared || !map.declared->evicts)) {
    return take(storage::Local{}, "no kernel probe uses it");
  }
  const std::optional<Windows> windows = choose_windows(map, usage, diagnostics);
  const auto take_hash = [&](const char* reason) {
    take(choose_hash(program, index, usage, windows), reason);
  };
  // `hash(N)` takes all its memory at the start, so an array of up to N elements takes no more.
  const bool has_room = map.is_preallocated() && !map.evicts() && usage.key_bound <= map.capacity;
  if (map.declared && (!has_room || map.is_keyless())) return take_hash("the script declares it");

  const uint32_t size = layout_size(map.value);
  const bool is_aggregation = map.value.is(Kind::aggregation);
  // A larger plain value cannot be written in one step, and only a hash hides that from readers.
  const bool has_words =
      (is_aggregation || map.value.is_scalar()) && !delete_could_tear(map, usage);
  // In the shared memory, all CPUs would write one cache line, unless the key is `cpu`.
  const bool is_contended = is_only_gathered(map, usage) && !usage.key_is_cpu;
  if (map.is_keyless()) {
    if (is_contended && (is_aggregation || has_maps_to_spare(program)) &&
        8 + size <= most_per_cpu_bytes) {
      return take(storage::PerCpu{windows}, "it has no key, and probes only update it");
    }
    return has_words ? take(storage::SharedArray{windows}, "it has no key")
                     : take_hash("its value is replaced or deleted whole");
  }
  const bool is_small =
      map.declared ? usage.user.empty() && usage.key_bound * size <= most_declared_array_bytes
                   : usage.key_bound <= std::min(most_array_elements, settings.max_map_keys) &&
                         usage.key_bound * size <= most_array_bytes;
  if (settings.fast_paths && has_words && map.key.is_scalar() && is_small &&
      !usage.kernel.any_of({MapOp::size, MapOp::entries, MapOp::clear, MapOp::zero}) &&
      !(is_contended && gets_shards(program))) {
    map.capacity = usage.key_bound;
    return take(storage::SharedArray{windows}, "its keys are few and small");
  }
  if (map.declared) return take_hash("the script declares it");
  if (is_private_to_threads(map, usage)) {
    map.printed_at_exit = false;
    // Before Linux 6.2, a lookup that interrupts another finds nothing.
    const bool is_reliable = all_kinds(usage, is_system_call) || is_linux_at_least(6, 2);
    if (settings.fast_paths && is_reliable && all_kinds(usage, follows_task)) {
      return take(
          storage::Task{},
          "its key is always the current tid, and it is never printed, looped over or counted");
    }
  }
  take_hash("its keys can be anything");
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
        !map.value.is(Kind::aggregation) && !map.is_counter && !read.contains(map.name);
  }
}

}  // namespace

void choose_storage(Program& program, Diagnostics& diagnostics) {
  check_map_loops(program, diagnostics);
  const std::vector<MapUsage> usages = survey_maps(program);
  note_how_keys_merge(program, usages);
  for (uint32_t i = 0; i < usages.size(); ++i) {
    choose(program, i, usages[i], diagnostics);
  }
}

}  // namespace corescope
