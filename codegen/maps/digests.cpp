#include "codegen/maps/digests.h"

#include <array>

#include "codegen/bytes.h"
#include "frontend/program/hash_layout.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

void write_digest(Unit& unit, const Type& type, Reg key, Reg to) {
  Ir& ir = unit.ir;
  std::array<Reg, 2> halves{ir.local(), ir.local()};
  for (Reg half : halves) ir.store(half, ir.load(unit.shared(offsetof(Control, digest_seed))));
  for (const DigestRun& run : digest_runs(type)) {
    Block done = ir.block();
    ir.repeat(run.words, [&](Reg index) {
      Reg word = ir.load(key + run.offset + (index << 3));
      auto [first, second] = digest_with<Reg>({ir.load(halves[0]), ir.load(halves[1])}, word);
      ir.store(halves[0], first);
      ir.store(halves[1], second);
      if (run.ends_at_zero) ir.jump_if(word == 0, done);
    });
    ir.resume(done);
  }
  ir.store(to, ir.load(halves[0]));
  ir.store(to + 8, ir.load(halves[1]));
}

}  // namespace

// The verifier follows a round for each word, so this is a function, which it checks only once.
Reg digest_of(Frame& frame, uint32_t index, Reg key) {
  Unit& unit = frame.unit;
  const Type& type = unit.program.maps[index].key;
  const Signature signature{.name = map_name(index) + "_digest",
                            .parameters = {layout_size(type), digest_bytes},
                            .is_global = true};
  const Reg function = unit.function(signature, [&](const std::vector<Reg>& arguments) {
    for (const Reg pointer : arguments) unit.ir.when(pointer == 0, [&] { unit.ir.finish(0); });
    write_digest(unit, type, arguments[0], arguments[1]);
    return 0;
  });
  const Reg digest = frame.temporary(digest_bytes);
  unit.zero(digest, digest_bytes);  // 6.1 lets a function have only memory that has been written
  unit.ir.call(function, {key, digest});
  return digest;
}

Reg digested_element(Frame& frame, const Map& map, Reg key, const std::optional<Reg>& value) {
  Reg element = frame.temporary(hash_value_size(map));
  if (value) {
    store_value(frame.unit, map.value, element, *value);
  } else {
    frame.unit.zero(element, digested_key_offset(map));
  }
  frame.unit.copy(element + digested_key_offset(map), key, layout_size(map.key));
  if (has_shards(map)) frame.ir.store(element + hash_home_offset(map), 0);
  return element;
}

}  // namespace corescope
