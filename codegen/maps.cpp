#include "codegen/maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "codegen/bytes.h"
#include "codegen/cells.h"
#include "codegen/guarded_hash.h"
#include "codegen/shards.h"
#include "frontend/program/hash_layout.h"
#include "frontend/types/digest.h"
#include "frontend/types/layout.h"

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
  return op == MapOp::find || (op == MapOp::get && map_.guarded && !gets_word());
}

Reg MapAccess::generation() {
  return map_.windowed ? ir_.load_afresh(unit_.shared(map_.generation_offset)) & 1 : ir_.number(0);
}

// Each generation gets code of its own, since the verifier inlines a lookup only if it is always of
// the same map.
Reg MapAccess::with_hash(const std::function<Reg(const HashTable& table)>& use) {
  auto first = [&] { return use(HashTable(unit_, index_, 0)); };
  auto second = [&] { return use(HashTable(unit_, index_, 1)); };
  return map_.windowed ? ir_.choose(generation() == 0, first, second) : first();
}

Reg MapAccess::key_word(Reg key) {
  if (layout_size(map_.key) == 0) return ir_.number(0);
  return is_word(map_.key) ? key : ir_.load(key);
}

Reg MapAccess::digest(Reg key) {
  std::array<Reg, 2> halves{ir_.local(), ir_.local()};
  for (Reg half : halves) ir_.store(half, 0);
  for (const DigestRun& run : digest_runs(map_.key)) {
    Block done = ir_.block();
    ir_.repeat(run.words, [&](Reg index) {
      Reg word = ir_.load(key + run.offset + (index << 3));
      auto [first, second] = digest_with<Reg>({ir_.load(halves[0]), ir_.load(halves[1])}, word);
      ir_.store(halves[0], first);
      ir_.store(halves[1], second);
      if (run.ends_at_zero) ir_.jump_if(word == 0, done);
    });
    ir_.resume(done);
  }
  Reg address = frame_.temporary(digest_bytes);
  ir_.store(address, ir_.load(halves[0]));
  ir_.store(address + 8, ir_.load(halves[1]));
  return address;
}

Reg MapAccess::first_value(Reg key) {
  if (!map_.digested) return unit_.zeros(hash_value_size(map_));
  Reg value = frame_.temporary(hash_value_size(map_));
  unit_.zero(value, value_size_);
  unit_.copy(value + value_size_, key, layout_size(map_.key));
  if (map_.sharded) ir_.store(value + hash_home_offset(map_), 0);
  return value;
}

Reg MapAccess::hash_key(Reg key) {
  if (map_.digested) return digest(key);
  return is_word(map_.key) || layout_size(map_.key) == 0 ? frame_.word(key_word(key)) : key;
}

Reg MapAccess::find_slot(Reg key, Absent absent, Block failed) {
  auto fail_if = [&](Reg truth, Loss cause) {
    ir_.rarely(truth, [&] {
      if (absent == Absent::create) unit_.lose(site_, cause);
      ir_.jump(failed);
    });
  };
  if (map_.storage != Storage::task) {
    fail_if(map_.capacity <= key_word(key), Loss::map_full);
    Reg index = generation() * map_.capacity + ir_.clamp(key_word(key), map_.capacity - 1);
    if (map_.storage == Storage::mapped) {
      return unit_.shared(map_.slots_offset) + index * map_.slot_stride;
    }
    Reg slot = ir_.pointer_helper(BPF_FUNC_map_lookup_elem,
                                  {ir_.symbol(map_name(index_)), frame_.word(index)});
    ir_.jump_if(slot == 0, failed);  // this never happens, but the verifier demands the test
    return slot;
  }
  Reg kernel_map = ir_.symbol(map_name(index_));
  auto of_idle_tasks = [&] { return unit_.shared(map_.slots_offset); };
  return ir_.choose(key_word(key) == 0, of_idle_tasks, [&] {
    uint64_t flags = absent == Absent::create ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0;
    Reg task = ir_.pure_helper(BPF_FUNC_get_current_task_btf);
    Reg slot = ir_.pointer_helper(BPF_FUNC_task_storage_get, {kernel_map, task, 0, flags});
    fail_if(slot == 0, Loss::map_no_memory);
    return slot;
  });
}

Reg MapAccess::find_in_hash(Reg whole_key, Absent absent, Block failed) {
  Reg key = hash_key(whole_key);
  return with_hash([&](const HashTable& table) {
    Reg value = table.look_up(key);
    if (absent == Absent::skip) {
      ir_.jump_if(value == 0, failed);
      return value;
    }
    Reg found = ir_.local(true);
    ir_.store(found, value);
    ir_.rarely(value == 0, [&] {
      // Another CPU may insert the key first, and then its value must stand.
      Reg status = table.insert(key, first_value(whole_key));
      Reg again = table.look_up(key);
      ir_.store(found, again);
      ir_.when(again == 0, [&] {
        count_failure(unit_, status, site_);
        ir_.jump(failed);
      });
    });
    return ir_.load_pointer(found);
  });
}

// A firing often reads a key and then writes it. Where an entry can never move or go, one lookup
// serves both.
Reg MapAccess::locate(Reg key, Absent absent, Block failed) {
  auto look_up = [&] {
    return map_.is_hash() ? find_in_hash(key, absent, failed) : find_slot(key, absent, failed);
  };
  bool stays =
      map_.storage == Storage::hash && is_word(map_.key) && !map_.windowed && !map_.loses_entries;
  std::optional<Frame::LastFound> last;
  if (stays || map_.storage == Storage::task) last = frame_.last_found(index_);
  if (!last) return look_up();
  Block found = ir_.block();
  ir_.when(ir_.load(last->address) != 0,
           [&] { ir_.jump_if(ir_.load(last->key) == key_word(key), found); });
  ir_.store(last->address, look_up());
  ir_.store(last->key, key_word(key));
  ir_.resume(found);
  return ir_.load(last->address);
}

Reg MapAccess::find(Reg key, Absent absent, Block failed) {
  Reg slot = locate(key, absent, failed);
  if (map_.is_hash()) return slot;
  Reg present = map_.storage == Storage::task ? key_word(key) + 1 : 1;
  if (absent == Absent::skip) {
    ir_.jump_if(map_.storage == Storage::task ? ir_.load(slot) != present : ir_.load(slot) == 0,
                failed);
    return slot + 8;
  }
  if (map_.storage == Storage::task) {
    ir_.when(ir_.load(slot) != present, [&] { unit_.zero(slot + 8, value_size_); });
  }
  ir_.store(slot, present);
  return slot + 8;
}

Reg MapAccess::read(Reg key) {
  // An absent slot of the shared memory holds zeros.
  if (map_.storage == Storage::mapped && map_.is_keyless()) {
    Reg value = unit_.shared(map_.slots_offset + 8) + generation() * map_.slot_stride;
    return is_word(map_.value) ? ir_.load_afresh(value) : value;
  }
  Reg result = ir_.local();
  Block absent = ir_.block();
  Block done = ir_.block();
  Reg address = map_.storage == Storage::mapped ? locate(key, Absent::skip, absent) + 8
                                                : find(key, Absent::skip, absent);
  Reg value = load_value(ir_, map_.value, address);
  ir_.store(result, value);
  ir_.jump(done);
  ir_.resume(absent);
  ir_.store(result, is_word(map_.value) ? Reg(0) : unit_.zeros(value_size_));
  ir_.resume(done);
  return ir_.load(result);
}

void MapAccess::set(Reg key, Reg value) {
  Block done = ir_.block();
  if (!map_.is_hash()) {
    store_value(unit_, map_.value, find(key, Absent::create, done), value);
    return ir_.resume(done);
  }
  key = hash_key(key);
  with_hash([&](const HashTable& table) {
    // A word is stored in place, since replacing its element would free it under other CPUs.
    const auto store_in_place = [&] {
      Reg old = table.look_up(key);
      ir_.when(old != 0, [&] {
        ir_.store(old, value);
        ir_.jump(done);
      });
    };
    if (is_word(map_.value)) store_in_place();
    Reg status = is_word(map_.value) ? table.insert(key, frame_.word(value))
                                     : table.insert_or_replace(key, value);
    ir_.rarely(status != 0, [&] {
      if (is_word(map_.value)) store_in_place();  // another CPU may have inserted it first
      count_failure(unit_, status, site_);
    });
    return 0;
  });
  ir_.resume(done);
}

Reg MapAccess::erase(Reg key) {
  if (map_.is_hash()) {
    key = hash_key(key);
    Reg status = with_hash([&](const HashTable& table) { return table.remove(key); });
    ir_.when(status != 0, [&] {
      ir_.rarely(!is_errno(status, ENOENT), [&] { count_failure(unit_, status, site_); });
    });
    return widen(status == 0);
  }
  Reg erased = ir_.local();
  ir_.store(erased, 0);
  Block done = ir_.block();
  Reg value = find(key, Absent::skip, done);
  if (map_.storage == Storage::task) {
    // Keeping the storage for the thread's next use is much cheaper than freeing it.
    ir_.store(value + static_cast<uint64_t>(-8), 0);
    ir_.store(erased, 1);
  } else {
    unit_.zero(value, value_size_);
    ir_.store(erased, widen(ir_.exchange(value + static_cast<uint64_t>(-8), 0) != 0));
  }
  ir_.resume(done);
  return ir_.load(erased);
}

Reg MapAccess::change(MapOp op, Reg address, Reg value) {
  if (op == MapOp::set) {
    store_value(unit_, map_.value, address, value);
    return 0;
  }
  if (op == MapOp::update) {
    return update_cells(frame_, map_.value.aggregation(), address, value, site_);
  }
  return ir_.atomic_add(address, value);
}

Reg MapAccess::perform_guarded(const HashTable& table, MapOp op, Reg key, Reg value) {
  GuardedHash hash(frame_, table, site_);
  if (op == MapOp::erase) return hash.erase(key);
  Reg result = ir_.local();
  ir_.store(result, 0);
  Block absent = ir_.block();
  Block done = ir_.block();
  if (op == MapOp::has) {
    hash.require(key, absent);
    ir_.store(result, 1);
  } else if (op == MapOp::get) {
    if (gets_word()) {
      ir_.store(result, hash.read_word(key, word_offset_.value_or(0), absent));
    } else {
      hash.read(key, value, absent);
    }
  } else if (op == MapOp::find) {
    if (gets_word()) {
      ir_.store(value, hash.read_word(key, 0, absent));
    } else {
      hash.read(key, value, absent);
    }
    ir_.store(value + value_size_, 1);
  } else if (op == MapOp::zero) {
    hash.zero(key);
  } else {
    hash.write(key, [&](Reg address) { ir_.store(result, change(op, address, value)); });
  }
  ir_.jump(done);
  ir_.resume(absent);
  if (copies_result(op)) unit_.zero(value, value_size_ + (op == MapOp::find ? 8 : 0));
  ir_.resume(done);
  return ir_.load(result);
}

Reg MapAccess::perform_inline(MapOp op, Reg key, Reg value) {
  Frame::Mark mark(frame_);
  if (map_.guarded) {
    key = hash_key(key);
    Reg result =
        with_hash([&](const HashTable& table) { return perform_guarded(table, op, key, value); });
    return copies_result(op) ? value : result;
  }
  if (op == MapOp::get) return read(key);
  if (op == MapOp::erase) return erase(key);
  if (op == MapOp::set) {
    set(key, value);
    return 0;
  }
  Reg result = ir_.local();
  ir_.store(result, 0);
  Block done = ir_.block();
  Reg found = find(key, op == MapOp::has ? Absent::skip : Absent::create, done);
  if (op == MapOp::has) {
    ir_.store(result, 1);
  } else {
    ir_.store(result, change(op, map_.sharded ? own_share(frame_, index_, found) : found, value));
  }
  ir_.resume(done);
  return ir_.load(result);
}

Reg MapAccess::change_field(MapOp op, Reg key, uint32_t offset, const Type& type, Reg value) {
  Frame::Mark mark(frame_);
  Reg before = ir_.local();
  ir_.store(before, 0);
  const auto change_at = [&](Reg address) {
    if (op == MapOp::set) return store_value(unit_, type, address + offset, value);
    ir_.store(before, ir_.atomic_add(address + offset, value));
  };
  if (map_.guarded) {
    key = hash_key(key);
    with_hash([&](const HashTable& table) {
      GuardedHash(frame_, table, site_).amend(key, change_at);
      return 0;
    });
  } else {
    Block done = ir_.block();
    change_at(find(key, Absent::create, done));
    ir_.resume(done);
  }
  return ir_.load(before);
}

Reg MapAccess::perform_by_call(MapOp op, Reg key, Reg value) {
  bool is_short = map_.storage == Storage::mapped && ir_.is_constant(key) && op != MapOp::update;
  bool moves_memory = op == MapOp::find || ((op == MapOp::get || op == MapOp::set) && !gets_word());
  if (is_short || (moves_memory && (!map_.guarded || value_size_ == 0)) ||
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
  if (!map_.guarded || unit_.frugal) return perform_inline(op, key, value);
  const HashTable table(unit_, index_, 0);
  GuardedHash hash(frame_, table, site_);
  const bool reads = op == MapOp::get || op == MapOp::has;
  const bool writes = op == MapOp::set || op == MapOp::add || op == MapOp::update;
  if (!(reads || writes) || !hash.remembers_reads()) return perform_by_call(op, key, value);
  if (reads && (!hash.may_be_stable() || copies_result(op))) return perform_inline(op, key, value);

  Frame::Mark mark(frame_);
  Reg result = ir_.local();
  ir_.store(result, 0);
  Block elsewhere = ir_.block();
  Block done = ir_.block();
  if (reads) {
    Reg address = hash.read_stable(hash_key(key), done, elsewhere);
    ir_.store(result, op == MapOp::has ? 1 : ir_.load_afresh(address + word_offset_.value_or(0)));
  } else {
    hash.write_last_read(
        hash_key(key), [&](Reg address) { ir_.store(result, change(op, address, value)); },
        elsewhere);
  }
  ir_.jump(done);
  ir_.resume(elsewhere);
  ir_.store(result, perform_by_call(op, key, value));
  ir_.resume(done);
  return ir_.load(result);
}

void MapAccess::each(const std::function<void(Reg key, Reg value)>& body) {
  Frame::Mark mark(frame_);
  if (map_.listed) {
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

void MapAccess::clear() {
  if (map_.is_keyless()) {
    perform_inline(MapOp::erase, 0, 0);
    return;
  }
  with_hash([&](const HashTable& table) {
    GuardedHash(frame_, table, site_).clear();
    return 0;
  });
}

}  // namespace corescope
