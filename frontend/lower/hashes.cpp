// Decides which of the parts in program/hash_layout.h a hash needs. Each part costs time or memory,
// so a map gets it only if the script's use of the map calls for it.
#include <algorithm>
#include <utility>

#include "frontend/lower/lower.h"
#include "frontend/lower/map_usage.h"
#include "frontend/program/build.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

// Each may take three of the kernel's maps: two generations, and the shards.
constexpr size_t few_maps = 16;

// What user space does to the kernel's hash while probes run. It does nothing to that of a windowed
// map, whose generations it touches only when they are idle.
MapOps concurrent_ops(const Map& map, const MapUsage& usage) {
  if (map.windowed) return {};
  const bool ignores_gate = std::ranges::any_of(usage.kernel_entries, &Entry::is_library);
  return ignores_gate ? usage.user : usage.periodic;
}

bool loses_entries(const Map& map, const MapUsage& usage, MapOps concurrent) {
  return map.storage == Storage::lru_hash || usage.kernel.any_of({MapOp::erase, MapOp::clear}) ||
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
void add_service(Program& program, uint32_t index, MapOp op) {
  Map& map = program.maps[index];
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
  map.services[op] = program.services.size();
  program.services.push_back({Type::tuple(std::move(inputs)), std::move(body)});
}

// While no probe runs, user space works on a guarded hash with plain system calls. Otherwise it has
// to follow the same rules as the probes, so it has the kernel run their code.
void add_services(Program& program, uint32_t index, const MapUsage& usage, bool serving) {
  const Map& map = program.maps[index];
  if (map.windowed) return;
  const MapOps concurrent = concurrent_ops(map, usage);
  const MapOps listing = map.listed ? usage.user : concurrent;  // only BPF code keeps the key list
  // A read of the whole map may catch these values half written, and then reads them again.
  const bool may_tear = map.is_replaced_whole() || keeps_states(map.value);
  const bool is_read_whole =
      concurrent.any_of({MapOp::entries, MapOp::print, MapOp::size, MapOp::zero}) ||
      (serving && map.printed_at_exit);
  if (concurrent.any_of({MapOp::get, MapOp::has}) || (may_tear && is_read_whole)) {
    add_service(program, index, MapOp::find);
  }
  if (listing.any_of({MapOp::set})) add_service(program, index, MapOp::set);
  // Assigning to a counter first deletes the keys that print like its own (output/alike_keys.h).
  const bool set_erases = listing.any_of({MapOp::set}) && map.is_counter && map.key.is(Kind::tuple);
  if (listing.any_of({MapOp::erase}) || set_erases || concurrent.any_of({MapOp::clear})) {
    add_service(program, index, MapOp::erase);
  }
  if (concurrent.any_of({MapOp::zero}) && !keeps_states(map.value)) {
    add_service(program, index, MapOp::zero);
  }
}

}  // namespace

bool has_maps_to_spare(const Program& program) {
  return program.settings.fast_paths && program.maps.size() <= few_maps;
}

bool gets_shards(const Program& program) {
  return has_maps_to_spare(program) && program.possible_cpus > 1;
}

void equip_hash(Program& program, uint32_t index, const MapUsage& usage, bool serving) {
  Map& map = program.maps[index];
  const MapOps concurrent = concurrent_ops(map, usage);
  map.loses_entries = loses_entries(map, usage, concurrent);
  map.only_user_deletes = program.settings.fast_paths && !loses_entries(map, usage, {});
  const bool is_walked = !map.is_keyless() && usage.kernel.any_of({MapOp::entries, MapOp::clear});
  map.listed = is_walked || map.storage == Storage::lru_hash;
  map.counted = map.listed || usage.counted_in_loop ||
                (!map.is_keyless() && usage.kernel.any_of({MapOp::size}));
  map.guarded = map.listed || (map.loses_entries && can_race(map, usage, concurrent));
  if (map.guarded) add_services(program, index, usage, serving);
  map.sharded = gets_shards(program) && !map.loses_entries && !map.preallocated &&
                !map.is_keyless() && usage.tid_places == 0 && is_only_gathered(map, usage);
}

}  // namespace corescope
