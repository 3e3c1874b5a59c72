// A hash whose elements are never freed while another CPU uses them, so a probe may work on an
// element through the pointer that a lookup gives.
#include <cerrno>

#include "codegen/maps/access.h"
#include "codegen/maps/digests.h"
#include "codegen/maps/shards.h"
#include "frontend/program/hash_layout.h"

namespace corescope {
namespace {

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
void assign_in(Frame& frame, const HashTable& table, Reg key, Reg value,
               const Ir::Source& new_element, Reg site) {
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
      is_one_word ? table.insert(key, new_element()) : table.insert_or_replace(key, new_element());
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
    const auto assigned_element = [&] {
      if (hash.is_digested) return digested_element(frame_, map_, key, value);
      return is_word(map_.value) ? frame_.word(value) : value;
    };
    return with_hash([&](const HashTable& table) {
      assign_in(frame_, table, hashed, value, assigned_element, site_);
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
