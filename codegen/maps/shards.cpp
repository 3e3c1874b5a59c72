#include "codegen/maps/shards.h"

#include "codegen/maps/hash_table.h"
#include "frontend/program/hash_layout.h"

namespace corescope {
namespace {

// On average, so many changes of hands give a key its shards. CPUs that fight over a key get there
// within microseconds, while the key of a thread that merely migrates seldom does.
constexpr uint32_t moves_before_sharding = 256;

}  // namespace

Reg own_share(Frame& frame, uint32_t index, Reg element) {
  Ir& ir = frame.ir;
  const HashTable table(frame.unit, index, 0);
  const Frame::Mark mark(frame);
  const Reg result = ir.local();
  ir.store(result, element);
  Block done = ir.block();
  const Reg home_word = element + hash_home_offset(table.map);
  const Reg cpu = ir.helper(BPF_FUNC_get_smp_processor_id);
  const Reg home = ir.load_afresh(home_word);
  ir.jump_if(home == cpu + 1, done);

  ir.when(home < first_shard_set, [&] {
    const auto new_set = [&] {
      return ir.atomic_add(table.census(offsetof(Census, shard_sets)), 1) + first_shard_set;
    };
    const Reg next = ir.local();
    ir.store(next, cpu + 1);
    ir.when(home != 0, [&] {
      ir.rarely((ir.helper(BPF_FUNC_get_prandom_u32) & (moves_before_sharding - 1)) == 0,
                [&] { ir.store(next, new_set()); });
    });
    ir.compare_exchange(home_word, home, ir.load(next));
    ir.jump(done);
  });

  const Reg shards = ir.symbol(table.name + "_shards");
  const Reg key = frame.temporary(sizeof(ShardKey));
  ir.store(key + offsetof(ShardKey, set), home);
  ir.store(key + offsetof(ShardKey, cpu), cpu);
  const Reg share = ir.pointer_helper(BPF_FUNC_map_lookup_elem, {shards, key});
  ir.rarely(share == 0, [&] {
    // This update still goes to the element, so nothing is lost if there is no room for the share.
    update_element(ir, shards, key, frame.unit.zeros(shard_size(table.map)), BPF_NOEXIST);
    ir.jump(done);
  });
  ir.store(result, share);
  ir.resume(done);
  return ir.load(result);
}

}  // namespace corescope
