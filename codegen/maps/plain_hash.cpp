// A hash whose elements are never freed while another CPU uses them, so a probe may work on an
// element through the pointer that a lookup gives.
#include <array>
#include <cerrno>

#include "codegen/maps/access.h"
#include "codegen/maps/shards.h"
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

// A digest cannot be turned back into its key, so a new element brings the key along.
Reg digested_element(Frame& frame, const Map& map, Reg key) {
  Reg element = frame.temporary(hash_value_size(map));
  frame.unit.zero(element, layout_size(map.value));
  frame.unit.copy(element + layout_size(map.value), key, layout_size(map.key));
  if (has_shards(map)) frame.ir.store(element + hash_home_offset(map), 0);
  return element;
}

Reg find_or_insert(const HashTable& table, Reg key, const Ir::Source& new_element, Reg site,
                   Block failed) {
  Ir& ir = table.unit.ir;
  Reg found = ir.local(true);
  ir.store(found, table.look_up(key));
  ir.rarely(ir.load_pointer(found) == 0, [&] {
    // Another CPU may insert the key first, and then its value must stand.
    Reg status = table.insert(key, new_element());
    ir.store(found, table.look_up(key));
    ir.when(ir.load_pointer(found) == 0, [&] {
      count_failure(table.unit, status, site);
      ir.jump(failed);
    });
  });
  return ir.load_pointer(found);
}

// A word is stored in place, since replacing its element would free it under other CPUs.
void assign_in(Frame& frame, const HashTable& table, Reg key, Reg value, Reg site) {
  Ir& ir = frame.ir;
  Block done = ir.block();
  const bool is_one_word = is_word(table.map.value);
  const auto store_in_place = [&] {
    Reg old = table.look_up(key);
    ir.when(old != 0, [&] {
      ir.store(old, value);
      ir.jump(done);
    });
  };
  if (is_one_word) store_in_place();
  Reg status =
      is_one_word ? table.insert(key, frame.word(value)) : table.insert_or_replace(key, value);
  ir.rarely(status != 0, [&] {
    if (is_one_word) store_in_place();  // another CPU may have inserted it first
    count_failure(frame.unit, status, site);
  });
  ir.resume(done);
}

}  // namespace

Reg MapAccess::perform_on(const storage::PlainHash& hash, MapOp op, Reg key, Reg value) {
  const Reg hashed = hash.is_digested ? digest_of(frame_, index_, key) : key_address(key);
  if (op == MapOp::erase) {
    Reg status = with_hash([&](const HashTable& table) { return table.remove(hashed); });
    ir_.when(status != 0, [&] {
      ir_.rarely(!is_errno(status, ENOENT), [&] { count_failure(unit_, status, site_); });
    });
    return widen(status == 0);
  }
  if (op == MapOp::set && !field_) {
    return with_hash([&](const HashTable& table) {
      assign_in(frame_, table, hashed, value, site_);
      return 0;
    });
  }
  const auto new_element = [&] {
    return hash.is_digested ? digested_element(frame_, map_, key)
                            : unit_.zeros(hash_value_size(map_));
  };
  return perform_in_place(op, value, [&](bool adds, Block failed) {
    const Reg element = with_hash([&](const HashTable& table) {
      if (adds) return find_or_insert(table, hashed, new_element, site_, failed);
      const Reg found = table.look_up(hashed);
      ir_.jump_if(found == 0, failed);
      return found;
    });
    return hash.has_shards ? own_share(frame_, index_, element) : element;
  });
}

}  // namespace corescope
