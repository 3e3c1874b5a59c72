// Decides whether a hash needs a guard, and which of the parts in program/hash_layout.h. Each part
// costs time or memory, so a map gets it only if the script's use of the map calls for it.
#include <algorithm>
#include <utility>

#include "frontend/lower/lower.h"
#include "frontend/lower/map_usage.h"
#include "frontend/program/build.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// Each may take three of the kernel's maps: two generations, and the shards.
constexpr size_t few_maps = 16;
constexpr uint32_t least_digested_bytes = 256;
constexpr uint32_t most_digested_bytes = 4096;  // the verifier follows a round for each word

// What user space does to the kernel's hash while probes run. It does nothing to that of a windowed
// map, whose generations it touches only when they are idle.
MapOps concurrent_ops(const MapUsage& usage, bool has_windows) {
  if (has_windows) return {};
  const bool ignores_gate = std::ranges::any_of(usage.kernel_entries, &Entry::is_library);
  return ignores_gate ? usage.user : usage.periodic;
}

bool loses_entries(const Map& map, const MapUsage& usage, MapOps concurrent) {
  return usage.kernel.any_of({MapOp::erase, MapOp::clear, MapOp::zero}) ||
         (map.is_replaced_whole() && usage.kernel.any_of({MapOp::set})) ||
         concurrent.any_of({MapOp::erase, MapOp::clear, MapOp::set}) ||
         // The `zero` of a dwell only notes a baseline in user space.
         (concurrent.any_of({MapOp::zero}) && !keeps_states(map.value));
}

// Whether a pointer to an element can be in use while someone else frees that element.
bool can_race(const Map& map, const MapUsage& usage, MapOps concurrent) {
  // User space reads a whole map under the locks of its buckets, but one key without them.
  if (!concurrent.within({MapOp::entries, MapOp::print, MapOp::size, MapOp::erase, MapOp::clear})) {
    return true;
  }
  // Replacing and deleting are the kernel's own operations, and hand out no pointer.
  if (map.is_replaced_whole() && usage.kernel.within({MapOp::set, MapOp::erase})) return false;
  // Only its own thread uses a key that holds the tid. That is not so in probes that can fire in an
  // interrupt, or in the idle tasks, which all have tid 0.
  const bool is_private =
      usage.tid_places != 0 && std::ranges::all_of(usage.kernel_entries, [](const Entry* entry) {
        return entry->kind().context == HookContext::system_call || entry->is<hook::Uprobe>() ||
               entry->is<hook::Uretprobe>();
      });
  return !is_private || concurrent.any_of({MapOp::erase, MapOp::clear});
}

// Its inputs are the key, and for `set` the value. It lists no maps, since the map's own store is
// what calls it.
uint32_t add_service(Program& program, uint32_t index, MapOp op) {
  const Map& map = program.maps[index];
  std::vector<Type> inputs{map.key};
  if (op == MapOp::set) inputs.push_back(map.value);
  Node body = build::node(op::Map{op, index}, Type::nothing());
  if (op == MapOp::erase) body.type = Type::boolean();
  if (op == MapOp::find) body.type = Type::tuple({map.value, Type::boolean()});
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    body.operands.push_back(build::node(op::Input{i}, inputs[i]));
  }

  // Its losses are counted at the first line on which user space does this, or else uses the map.
  const Node* place = nullptr;
  for (const auto* entries : {&program.user_entries, &program.kernel_entries}) {
    for (const uint32_t handler : handlers_of(*entries)) {
      for_each_node(std::as_const(program.handlers[handler].body), [&](const Node& node) {
        const auto* access = node.as<op::Map>();
        if (access == nullptr || access->map != index) return;
        const bool is_better = place != nullptr && entries == &program.user_entries &&
                               access->op == op && place->as<op::Map>()->op != op;
        if (place == nullptr || is_better) place = &node;
      });
    }
  }
  for_each_node(body, [&](Node& node) {
    node.span = place->span;
    node.site = place->site;
  });
  program.services.push_back({Type::tuple(std::move(inputs)), std::move(body)});
  return program.services.size() - 1;
}

// While no probe runs, user space works on a guarded hash with plain system calls. Otherwise it has
// to follow the same rules as the probes, so it has the kernel run their code.
void add_services(Program& program, uint32_t index, const MapUsage& usage,
                  storage::GuardedHash& hash) {
  const Map& map = program.maps[index];
  const auto add = [&](MapOp op) { hash.services[op] = add_service(program, index, op); };
  const MapOps concurrent = concurrent_ops(usage, false);
  const MapOps listing =
      hash.is_listed() ? usage.user : concurrent;  // only BPF code keeps the key list
  // A read of the whole map may catch these values half written, and then reads them again. An
  // observer may read a map that is printed at exit at any time.
  const bool may_tear = map.is_replaced_whole() || keeps_states(map.value);
  const bool is_read_whole =
      concurrent.any_of({MapOp::entries, MapOp::print, MapOp::size, MapOp::zero}) ||
      map.printed_at_exit;
  if (concurrent.any_of({MapOp::get, MapOp::has}) || (may_tear && is_read_whole)) add(MapOp::find);
  if (listing.any_of({MapOp::set})) add(MapOp::set);
  // Assigning to a counter first deletes the keys that print like its own (output/alike_keys.h).
  const bool set_erases = listing.any_of({MapOp::set}) && map.is_counter && map.key.is(Kind::tuple);
  if (listing.any_of({MapOp::erase}) || set_erases || concurrent.any_of({MapOp::clear})) {
    add(MapOp::erase);
  }
  if (concurrent.any_of({MapOp::zero}) && !keeps_states(map.value)) add(MapOp::zero);
}

bool is_worth_a_digest(const Map& map) {
  return std::ranges::any_of(digest_runs(map.key), &DigestRun::ends_at_zero) &&
         layout_size(map.key) >= least_digested_bytes &&
         layout_size(map.key) <= most_digested_bytes;
}

}  // namespace

bool has_maps_to_spare(const Program& program) {
  return program.settings.fast_paths && program.maps.size() <= few_maps;
}

bool gets_shards(const Program& program) {
  return has_maps_to_spare(program) && program.possible_cpus > 1;
}

Storage choose_hash(Program& program, uint32_t index, const MapUsage& usage,
                    std::optional<Windows> windows) {
  using enum storage::GuardedHash::Keys;
  const Map& map = program.maps[index];
  auto keys = usage.counted_in_loop ? counted : unknown;
  if (!map.is_keyless() && usage.kernel.any_of({MapOp::size})) keys = counted;
  if (!map.is_keyless() && usage.kernel.any_of({MapOp::entries, MapOp::clear, MapOp::zero}))
    keys = listed;
  if (map.declared && map.declared->evicts) keys = evicted;

  const MapOps concurrent = concurrent_ops(usage, windows.has_value());
  const bool frees_elements = loses_entries(map, usage, concurrent);
  const bool may_grow = program.settings.fast_paths && !map.is_preallocated();
  const bool is_digested = may_grow && keys < listed && is_worth_a_digest(map);
  if (keys >= listed || (frees_elements && can_race(map, usage, concurrent))) {
    storage::GuardedHash hash{windows, keys, is_digested};
    if (!windows) add_services(program, index, usage, hash);
    return hash;
  }
  return storage::PlainHash{.windows = windows,
                            .is_counted = keys == counted,
                            .is_digested = is_digested,
                            .has_shards = may_grow && gets_shards(program) && !frees_elements &&
                                          !map.is_keyless() && usage.tid_places == 0 &&
                                          is_only_gathered(map, usage)};
}

}  // namespace corescope
