#include "codegen/packing.h"

#include "codegen/bytes.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// Writes parts one after another into memory that has room for all of them at their largest.
struct Packer {
  Ir& ir;
  Reg start;
  Reg length;
  uint32_t most = 0;  // the verifier needs a bound on `length` that it can see

  void add(const Type& type, Reg from) {
    if (type.is(Kind::tuple)) {
      for (size_t i = 0; i < type.elements().size(); ++i) {
        add(type.elements()[i], from + layout_offset(type, i));
      }
      return;
    }
    if (layout_size(type) == 0) return;
    const Reg to = start + ir.clamp(length, most);
    most += layout_size(type);
    if (type.is(Kind::string)) {
      length = length + ir.helper(BPF_FUNC_probe_read_kernel_str, {to, type.size, from});
      return;
    }
    const Reg size = type.is(Kind::buffer) ? ir.clamp(ir.load(from), type.size) + 8
                                           : ir.number(layout_size(type));
    read_memory(ir, to, size, {from});
    length = length + size;
  }
};

}  // namespace

void pack_into(Frame& frame, const Type& tuple, Reg from, const Type& buffer, Reg to, Reg site) {
  const Reg whole = frame.scratch(frame.reserve_scratch(layout_size(tuple)));
  // The earlier pieces are copied without their length word.
  const uint32_t earlier_room = tuple.elements()[0].size;
  Packer packer = {frame.ir, whole, frame.ir.number(0), earlier_room};
  if (earlier_room > 0) {
    packer.length = frame.ir.clamp(frame.ir.load(from), earlier_room);
    read_memory(frame.ir, whole, packer.length, {from + 8});
  }
  for (const size_t i : {1, 2}) packer.add(tuple.elements()[i], from + layout_offset(tuple, i));
  read_buffer(frame, to, buffer, {whole, Memory::kernel, packer.length}, site);
}

}  // namespace corescope
