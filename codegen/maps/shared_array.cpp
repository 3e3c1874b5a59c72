// A map in the shared memory. An absent element holds zeros, so a read need not ask whether it is
// there.
#include "codegen/maps/access.h"

namespace corescope {

Reg MapAccess::perform_on(const storage::SharedArray& array, MapOp op, Reg key, Reg value) {
  const auto value_at = [&](Reg index) {
    return unit_.shared(array.offset + 8) + (generation() * map_.capacity + index) * array.stride;
  };
  if (op == MapOp::get && map_.is_keyless()) {
    return is_word(map_.value) ? ir_.load_afresh(value_at(0)) : value_at(0);
  }
  const auto presence_of = [](Reg address) { return address + static_cast<uint64_t>(-8); };
  const auto find = [&](bool adds, Block failed) {
    ir_.rarely(map_.capacity <= key_word(key), [&] {
      if (adds) unit_.lose(site_, Loss::map_full);
      ir_.jump(failed);
    });
    const Reg address = value_at(ir_.clamp(key_word(key), map_.capacity - 1));
    if (adds) {
      ir_.store(presence_of(address), 1);
    } else if (op != MapOp::get) {
      ir_.jump_if(ir_.load(presence_of(address)) == 0, failed);
    }
    return address;
  };
  return perform_in_place(op, value, find, [&](Reg address) {
    unit_.zero(address, value_size_);
    return widen(ir_.exchange(presence_of(address), 0) != 0);
  });
}

}  // namespace corescope
