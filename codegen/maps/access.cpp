#include "codegen/maps/access.h"

#include <fmt/core.h>

#include "codegen/bytes.h"
#include "codegen/maps/cells.h"
#include "codegen/maps/guarded_hash.h"
#include "frontend/program/hash_layout.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

// The kernel allows a program 256 functions, and loops need some.
constexpr size_t most_shared_functions = 160;
constexpr uint32_t most_copied_key_bytes = 64;

}  // namespace

MapAccess::MapAccess(Frame& frame, uint32_t index, Reg site)
    : frame_(frame),
      unit_(frame.unit),
      ir_(frame.ir),
      index_(index),
      map_(unit_.program.maps[index]),
      value_size_(layout_size(map_.value)),
      site_(site) {}

bool MapAccess::copies_result(MapOp op) const {
  return op == MapOp::find ||
         (op == MapOp::get && map_.stored_in<storage::GuardedHash>() && !gets_word());
}

Reg MapAccess::generation() {
  const Windows* windows = windows_of(map_.storage);
  return windows ? ir_.load_afresh(unit_.shared(windows->generation_offset)) & 1 : ir_.number(0);
}

// Each generation gets code of its own, since the verifier inlines a lookup only if it is always of
// the same map.
Reg MapAccess::with_hash(const std::function<Reg(const HashTable& table)>& use) {
  auto first = [&] { return use(HashTable(unit_, index_, 0)); };
  auto second = [&] { return use(HashTable(unit_, index_, 1)); };
  return map_.has_windows() ? ir_.choose(generation() == 0, first, second) : first();
}

Reg MapAccess::key_word(Reg key) {
  if (layout_size(map_.key) == 0) return ir_.number(0);
  return is_word(map_.key) ? key : ir_.load(key);
}

Reg MapAccess::key_address(Reg key) {
  return is_word(map_.key) || layout_size(map_.key) == 0 ? frame_.word(key_word(key)) : key;
}

Reg MapAccess::change(MapOp op, Reg address, Reg value) {
  if (field_) address = address + field_->offset;
  if (op == MapOp::add) return ir_.atomic_add(address, value);
  if (op == MapOp::update) return update_cells(frame_, map_, address, value, site_);
  store_value(unit_, field_ ? field_->type : map_.value, address, value);
  return 0;
}

Reg MapAccess::perform_in_place(MapOp op, Reg value, const Finder& find,
                                const std::function<Reg(Reg)>& erase) {
  const bool writes = op == MapOp::set || op == MapOp::add || op == MapOp::update;
  Reg result = ir_.local();
  Block absent = ir_.block();
  Block done = ir_.block();
  const Reg address = find(writes, absent);
  if (writes) {
    ir_.store(result, change(op, address, value));
  } else if (op == MapOp::zero) {
    unit_.zero(address, value_size_);
  } else if (op == MapOp::get) {
    ir_.store(result, load_value(ir_, map_.value, address));
  } else {
    ir_.store(result, op == MapOp::erase ? erase(address) : 1);
  }
  ir_.jump(done);
  ir_.resume(absent);
  ir_.store(result, op == MapOp::get && !is_word(map_.value) ? unit_.zeros(value_size_) : Reg(0));
  ir_.resume(done);
  return ir_.load(result);
}

Reg MapAccess::perform_inline(MapOp op, Reg key, Reg value) {
  Frame::Mark mark(frame_);
  const Overloaded on_storage{[&](const storage::Local&) -> Reg {
                                throw Error(map_.span,
                                            "internal error: a probe uses a map of user space");
                              },
                              [&](const auto& kind) { return perform_on(kind, op, key, value); }};
  return std::visit(on_storage, map_.storage);
}

Reg MapAccess::change_field(MapOp op, Reg key, uint32_t offset, const Type& type, Reg value) {
  field_ = {offset, type};
  return perform_inline(op, key, value);
}

Reg MapAccess::perform_by_call(MapOp op, Reg key, Reg value) {
  bool is_short =
      map_.stored_in<storage::SharedArray>() && ir_.is_constant(key) && op != MapOp::update;
  bool moves_memory = op == MapOp::find || ((op == MapOp::get || op == MapOp::set) && !gets_word());
  if (is_short || (moves_memory && (!map_.stored_in<storage::GuardedHash>() || value_size_ == 0)) ||
      layout_size(map_.key) > most_copied_key_bytes ||
      unit_.function_count() >= most_shared_functions) {
    return perform_inline(op, key, value);
  }
  uint32_t key_size = is_word(map_.key) ? Signature::integer : layout_size(map_.key);
  uint32_t value_size =
      moves_memory ? value_size_ + (op == MapOp::find ? 8 : 0) : Signature::integer;
  Signature signature{
      .name = fmt::format("{}_operation_{}{}", map_name(index_), static_cast<int>(op),
                          word_offset_ ? fmt::format("_at_{}", *word_offset_) : ""),
      .parameters = {key_size, value_size, Signature::integer},
      .is_global = true};
  Reg function = unit_.function(signature, [&](const std::vector<Reg>& arguments) {
    if (key_size != Signature::integer) ir_.when(arguments[0] == 0, [&] { ir_.finish(0); });
    if (moves_memory) ir_.when(arguments[1] == 0, [&] { ir_.finish(0); });
    Frame frame(unit_, 0, Frame::program_stack_budget);
    Reg site = ir_.clamp(arguments[2], unit_.program.sites.size() - 1);
    Reg own_key = arguments[0];
    if (key_size != Signature::integer) {  // 6.1 takes no key from a parameter's memory
      own_key = frame.stack(key_size);
      unit_.copy(own_key, arguments[0], key_size);
    }
    MapAccess access(frame, index_, site);
    access.word_offset_ = word_offset_;
    Reg result = access.perform_inline(op, own_key, arguments[1]);
    frame.close(site);
    return copies_result(op) ? Reg(0) : result;
  });
  // 6.1 lets a function have only memory that has been written, even for its result.
  if (copies_result(op)) unit_.zero(value, value_size);
  // The empty key may come as an address, which the verifier does not take for an integer.
  Reg result =
      ir_.call(function, {key_size == Signature::integer ? key_word(key) : key, value, site_});
  return copies_result(op) ? value : result;
}

// An operation on a guarded hash takes hundreds of instructions, which are slow to compile and to
// verify. So only its quickest case is written out at each use: a firing that reads a key, and then
// writes the element that it has found.
Reg MapAccess::perform(MapOp op, Reg key, Reg value, bool wants_short_code) {
  if (wants_short_code) return perform_by_call(op, key, value);
  if (!map_.stored_in<storage::GuardedHash>() || unit_.frugal)
    return perform_inline(op, key, value);
  const HashTable table(unit_, index_, 0);
  GuardedHash hash(frame_, table, site_);
  const bool reads = op == MapOp::get || op == MapOp::has;
  const bool writes = op == MapOp::set || op == MapOp::add || op == MapOp::update;
  if (!(reads || writes) || !hash.remembers_reads()) return perform_by_call(op, key, value);
  if (reads) return perform_inline(op, key, value);

  Frame::Mark mark(frame_);
  Reg result = ir_.local();
  Block elsewhere = ir_.block();
  Block done = ir_.block();
  // The key of a dwell is nearly always there, and a call costs about as much as the lookup.
  if (keeps_states(map_.value)) hash.make_last_read(key_address(key), elsewhere);
  hash.write_last_read(
      key_address(key), [&](Reg address) { ir_.store(result, change(op, address, value)); },
      elsewhere);
  ir_.jump(done);
  ir_.resume(elsewhere);
  ir_.store(result, perform_by_call(op, key, value));
  ir_.resume(done);
  return ir_.load(result);
}

void MapAccess::each(const std::function<void(Reg key, Reg value)>& body) {
  Frame::Mark mark(frame_);
  if (is_listed(map_)) {
    with_hash([&](const HashTable& table) {
      GuardedHash(frame_, table, site_).each([&](Reg key, Reg value) {
        body(load_value(ir_, map_.key, key), value);
      });
      return 0;
    });
    return;
  }
  // Any other map that a probe loops over has no key.
  Reg callback = frame_.callback(1, [&](const std::vector<Reg>& /*arguments*/) {
    Block absent = ir_.block();
    ir_.jump_if(perform_inline(MapOp::has, 0, 0) == 0, absent);
    Reg to = copies_result(MapOp::get) ? frame_.temporary(value_size_) : 0;
    body(0, perform_inline(MapOp::get, 0, to));
    ir_.resume(absent);
  });
  ir_.helper(BPF_FUNC_loop, {1, callback, frame_.environment(), 0});
}

Reg MapAccess::size() {
  if (map_.is_keyless()) return perform_inline(MapOp::has, 0, 0);
  return with_hash([&](const HashTable& table) { return table.size(); });
}

void MapAccess::perform_on_all(MapOp op) {
  if (map_.is_keyless()) {
    perform_inline(op, 0, 0);
    return;
  }
  with_hash([&](const HashTable& table) {
    GuardedHash(frame_, table, site_).perform_on_all(op);
    return 0;
  });
}

}  // namespace corescope
