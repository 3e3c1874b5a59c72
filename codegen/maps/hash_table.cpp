#include "codegen/maps/hash_table.h"

#include <cerrno>

#include "frontend/program/hash_layout.h"

namespace corescope {
namespace {

// Where a helper is inlined, older kernels leave the upper half of its result undefined.
Reg status_of(Reg result) { return extend(result, 4, true); }

}  // namespace

Reg update_element(Ir& ir, Reg map, Reg key, Reg value, uint64_t flags) {
  return status_of(ir.helper(BPF_FUNC_map_update_elem, {map, key, value, flags}));
}

Reg is_errno(Reg status, int number) { return status == static_cast<uint64_t>(-number); }

// A bucket's lock fails with EBUSY, or since Linux 6.15 with EDEADLK or ETIMEDOUT.
void count_failure(Unit& unit, Reg status, Reg site) {
  unit.ir.either(
      is_errno(status, E2BIG), [&] { unit.lose(site, Loss::map_full); },
      [&] { unit.lose(site, Loss::map_no_memory); });
}

void retry(Unit& unit, const std::string& name, uint32_t rounds, Reg request,
           const std::function<void(Reg round, Reg request)>& attempt) {
  const Signature signature{.name = name, .parameters = {Signature::integer, Signature::integer}};
  const Reg callback = unit.function(signature, [&](const std::vector<Reg>& arguments) {
    attempt(extend(arguments[0], 4, false), arguments[1]);
    return 0;
  });
  unit.ir.helper(BPF_FUNC_loop, {rounds, callback, request, 0});
}

HashTable::HashTable(Unit& unit, uint32_t index, uint32_t generation)
    : unit(unit),
      index(index),
      map(unit.program.maps[index]),
      name(map_name(index, generation)),
      census_offset_(census_offset(unit.program, index, generation)) {}

Reg HashTable::census(size_t offset) const { return unit.shared(census_offset_ + offset); }

void HashTable::count_if_done(Reg status, int64_t change) const {
  if (!is_counted(map)) return;
  unit.ir.when(status == 0, [&] { unit.ir.atomic_add(census(offsetof(Census, keys)), change); });
}

Reg HashTable::look_up(Reg key) const {
  return unit.ir.pointer_helper(BPF_FUNC_map_lookup_elem, {unit.ir.symbol(name), key});
}

Reg HashTable::insert(Reg key, Reg value) const {
  const Reg status = update_element(unit.ir, unit.ir.symbol(name), key, value, BPF_NOEXIST);
  count_if_done(status, 1);
  return status;
}

Reg HashTable::insert_or_replace(Reg key, Reg value) const {
  Ir& ir = unit.ir;
  if (!is_counted(map)) return update_element(ir, ir.symbol(name), key, value, BPF_ANY);
  const Reg inserted = insert(key, value);
  const auto replace = [&] {
    // If the key is gone again, this assignment simply came before another CPU's delete.
    const Reg replaced = update_element(ir, ir.symbol(name), key, value, BPF_EXIST);
    return ir.select(is_errno(replaced, ENOENT), 0, replaced);
  };
  return ir.choose(is_errno(inserted, EEXIST), replace, [&] { return inserted; });
}

Reg HashTable::remove(Reg key) const {
  const Reg status =
      status_of(unit.ir.helper(BPF_FUNC_map_delete_elem, {unit.ir.symbol(name), key}));
  count_if_done(status, -1);
  return status;
}

Reg HashTable::size() const {
  const Reg keys = unit.ir.load_afresh(census(offsetof(Census, keys)));
  return unit.ir.select(signed_less(keys, 0), 0, keys);
}

}  // namespace corescope
