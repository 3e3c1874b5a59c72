// A map that is kept with each thread. The first word of a present element is the tid plus one, so
// a thread that changes its tid in exec finds nothing, as it would in a hash.
#include "codegen/maps/access.h"

namespace corescope {

Reg MapAccess::perform_on(const storage::Task& task, MapOp op, Reg key, Reg value) {
  const auto find = [&](bool adds, Block failed) {
    const auto of_idle_tasks = [&] { return unit_.shared(task.idle_offset); };
    const Reg element = ir_.choose(key_word(key) == 0, of_idle_tasks, [&] {
      const uint64_t flags = adds ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0;
      const Reg current = ir_.pure_helper(BPF_FUNC_get_current_task_btf);
      const Reg own = ir_.pointer_helper(BPF_FUNC_task_storage_get,
                                         {ir_.symbol(map_name(index_)), current, 0, flags});
      ir_.rarely(own == 0, [&] {
        if (adds) unit_.lose(site_, Loss::map_no_memory);
        ir_.jump(failed);
      });
      return own;
    });
    const Reg present = key_word(key) + 1;
    ir_.when(ir_.load(element) != present, [&] {
      if (!adds) return ir_.jump(failed);
      unit_.zero(element + 8, value_size_);
      ir_.store(element, present);
    });
    return element + 8;
  };
  // Keeping the storage for the thread's next use is much cheaper than freeing it.
  return perform_in_place(op, value, find, [&](Reg address) {
    ir_.store(address + static_cast<uint64_t>(-8), 0);
    return ir_.number(1);
  });
}

}  // namespace corescope
