#include "codegen/maps/guarded_hash.h"

#include <fmt/core.h>

#include <cerrno>

#include "codegen/maps/access.h"
#include "codegen/maps/cells.h"
#include "codegen/maps/digests.h"
#include "codegen/maps/key_list.h"
#include "system/arch/processor.h"

namespace corescope {
namespace {

// A round takes some tens of nanoseconds, so these outlast an interrupt on the other CPU.
constexpr uint32_t patient_rounds = 16384;
// After so many keys in a row that were all used lately, eviction takes the next one anyway.
constexpr uint32_t merciful_rounds = patient_rounds / 2;
// A compare-and-exchange that fails leaves its cache line with this CPU, so the next one usually
// succeeds.
constexpr uint32_t quick_tries = 3;

constexpr size_t state_field = offsetof(EntryHeader, state);
constexpr size_t version_field = offsetof(EntryHeader, version);
constexpr size_t position_field = offsetof(EntryHeader, position);
constexpr size_t was_used_field = offsetof(EntryHeader, was_used);

// What an operation shares with the callback that retries it.
struct EntryRequest {
  uint64_t key;
  uint64_t buffer;  // for the value that is read or the key that is evicted, or a new element
  uint64_t entry;   // the answer: the element that is now pinned, or null
  uint64_t status;  // 0, or a negative errno. It stays EAGAIN if the rounds run out
};

Reg new_request(Frame& frame, Reg key, Reg buffer) {
  const Reg request = frame.stack(sizeof(EntryRequest));
  frame.ir.store(request + offsetof(EntryRequest, key), key);
  frame.ir.store(request + offsetof(EntryRequest, buffer), buffer);
  frame.ir.store(request + offsetof(EntryRequest, entry), 0);
  frame.ir.store(request + offsetof(EntryRequest, status), -EAGAIN);
  return request;
}

void answer_request(Ir& ir, Reg request, Reg status) {
  ir.store(request + offsetof(EntryRequest, status), status);
  ir.finish(1);
}

// Whether an element whose state was `before` has died or been reused by `now`. An element that had
// no id yet cannot be recognised, so that counts as a change too.
Reg has_changed(Reg before, Reg now) {
  const uint32_t dead_bit = EntryHeader::id_shift - 1;
  return (now >> dead_bit) != ((before >> EntryHeader::id_shift | 1) << 1);
}

}  // namespace

bool has_one_writer(const Map& map) {
  return map.stored_in<storage::GuardedHash>() && (has_two_copies(map) || keeps_states(map.value));
}

GuardedHash::GuardedHash(Frame& frame, const HashTable& table, Reg site,
                         std::optional<Reg> digested)
    : frame_(frame),
      unit_(frame.unit),
      ir_(frame.ir),
      table_(table),
      map_(table.map),
      site_(site),
      digested_(digested) {}

// A load that no other load passes, in either direction. BPF has no fence, but an atomic operation
// is one.
Reg GuardedHash::ordered_field(Reg entry, size_t offset) {
  if (!native_processor.keeps_memory_order) return ir_.atomic_add(entry + offset, 0);
  ir_.barrier();
  const Reg word = field(entry, offset);
  ir_.barrier();
  return word;
}

Reg GuardedHash::value_of(Reg entry, Reg version) {
  const Reg first = entry + hash_header_size(map_);
  return has_two_copies(map_) ? first + (version & 1) * hash_copy_size(map_) : first;
}

// Jumps to `other` unless the element, which has a value, is this key's. A short key stands in the
// header. For a longer one, a second lookup must find the same element.
void GuardedHash::check_key(Reg entry, Reg key, Block other) {
  if (header_key_size(map_) != 0) {
    Reg differences = ir_.number(0);
    for (uint32_t at = 0; at < header_key_size(map_); at += 8) {
      differences = differences | (field(entry, header_key_offset(map_) + at) ^ ir_.load(key + at));
    }
    ir_.jump_if(differences != 0, other);
  } else {
    ir_.jump_if(ir_.launder(table_.look_up(key)) != ir_.launder(entry), other);
  }
}

// The element may already be another key's, which then merely stays a little longer.
void GuardedHash::note_use(Reg entry) {
  if (!map_.evicts()) return;
  ir_.when(field(entry, was_used_field) == 0, [&] { ir_.store(entry + was_used_field, 1); });
}

// A firing often reads a key and then writes it. This local remembers the element in between.
std::optional<Reg> GuardedHash::last_entry() {
  if (header_key_size(map_) == 0 || is_digested(map_) || map_.has_windows() || has_two_copies(map_))
    return std::nullopt;
  return frame_.last_found(table_.index);
}

Reg GuardedHash::try_to_read(Reg key, const Reading& reading, Block absent, Block torn) {
  const Reg entry = table_.look_up(key);
  ir_.jump_if(entry == 0, absent);
  const Reg state = ordered_field(entry, state_field);
  const Reg version = ordered_field(entry, version_field);
  ir_.jump_if(version == 0, absent);
  check_key(entry, key, absent);
  if (reading.position) {
    ir_.jump_if(field(entry, position_field) != *reading.position + 1, absent);
  }

  Reg value = reading.to;
  if (reading.word_offset || (reading.wants_value && is_word(map_.value))) {
    value = ir_.load_afresh(value_of(entry, version) + reading.word_offset.value_or(0));
  } else if (reading.wants_value) {
    unit_.copy(reading.to, value_of(entry, version), hash_copy_size(map_));
    if (has_two_copies(map_)) ir_.jump_if(ordered_field(entry, version_field) != version, torn);
  }
  ir_.jump_if(has_changed(state, ordered_field(entry, state_field)), absent);
  if (!reading.position) note_use(entry);
  if (const std::optional<Reg> last = last_entry()) ir_.store(*last, entry);
  return value;
}

Reg GuardedHash::read_consistently(Reg key, const Reading& reading, Block absent) {
  if (!has_two_copies(map_) || !reading.wants_value) {
    return try_to_read(key, reading, absent, absent);
  }
  const Frame::Mark mark(frame_);
  const Reg request = new_request(frame_, key, reading.to);
  // A read pins nothing, so the word for the element is free to carry the position.
  if (reading.position) ir_.store(request + offsetof(EntryRequest, entry), *reading.position);
  const auto attempt = [&](Reg /*round*/, Reg own) {
    Reading own_reading{true, ir_.load_pointer(own + offsetof(EntryRequest, buffer))};
    if (reading.position) own_reading.position = ir_.load(own + offsetof(EntryRequest, entry));
    Block not_there = ir_.block();
    Block next_round = ir_.block();
    try_to_read(ir_.load_pointer(own + offsetof(EntryRequest, key)), own_reading, not_there,
                next_round);
    answer_request(ir_, own, 0);
    ir_.resume(not_there);
    answer_request(ir_, own, -ENOENT);
    ir_.resume(next_round);
  };
  retry(unit_, table_.name + (reading.position ? "_read_position" : "_read"), patient_rounds,
        request, attempt);
  const Reg status = ir_.load(request + offsetof(EntryRequest, status));
  ir_.rarely(is_errno(status, EAGAIN), [&] { unit_.lose(site_, Loss::contention); });
  ir_.jump_if(status != 0, absent);
  return reading.to;
}

void GuardedHash::require(Reg key, Block absent) { read_consistently(key, {}, absent); }

void GuardedHash::read(Reg key, Reg to, Block absent) {
  read_consistently(key, {.wants_value = true, .to = to}, absent);
}

Reg GuardedHash::read_word(Reg key, uint32_t offset, Block absent) {
  return read_consistently(key, {.word_offset = offset}, absent);
}

// What a pin for this purpose adds to the state.
uint64_t GuardedHash::claim_of(Purpose purpose) const {
  if (purpose == Purpose::erase) return EntryHeader::one_pin + EntryHeader::dead;
  return EntryHeader::one_pin + (has_one_writer(map_) ? EntryHeader::writing : 0);
}

// Pins the element if it still has the id that is in `state`.
void GuardedHash::try_to_claim(Reg entry, Reg state, Purpose purpose, uint32_t tries,
                               Block failed) {
  const uint64_t claim = claim_of(purpose);
  Block claimed = ir_.block();
  Reg expected = state;
  for (uint32_t i = 0; i < tries; ++i) {
    ir_.jump_if(has_changed(state, expected), failed);
    if ((claim & EntryHeader::writing) != 0) {
      ir_.jump_if((expected & EntryHeader::writing) != 0, failed);
    }
    const Reg seen = ir_.compare_exchange(entry + state_field, expected, expected + claim);
    ir_.jump_if(seen == expected, claimed);
    expected = seen;
  }
  ir_.jump(failed);
  ir_.resume(claimed);
}

// The CLOCK algorithm: a hand goes round the keys, and takes the first that nothing has used since
// the hand last passed it. `key` is a buffer.
void GuardedHash::try_to_evict(Reg round, Reg key) {
  const KeyList list(table_);
  Block done = ir_.block();
  const Reg position = list.advance_clock_hand();
  const Reg position_address = ir_.local();
  ir_.store(position_address, position);
  list.copy_key(position_address, key, done);
  const Reg entry = table_.look_up(key);
  ir_.jump_if(entry == 0, done);
  const Reg state = ordered_field(entry, state_field);
  ir_.jump_if(ordered_field(entry, version_field) == 0, done);
  check_key(entry, key, done);
  ir_.jump_if(field(entry, position_field) != position + 1, done);
  ir_.when(field(entry, was_used_field) != 0, [&] {
    ir_.store(entry + was_used_field, 0);
    ir_.jump_if(round < merciful_rounds, done);
  });
  try_to_claim(entry, state, Purpose::erase, 1, done);
  unpin(entry, key, Purpose::erase, std::nullopt);
  ir_.resume(done);
}

// The next round finds the new element, or the one that another CPU has inserted first.
void GuardedHash::try_to_insert(Reg round, Reg request) {
  const Reg status =
      table_.insert(ir_.load_pointer(request + offsetof(EntryRequest, key)),
                    is_digested(map_) ? ir_.load_pointer(request + offsetof(EntryRequest, buffer))
                                      : unit_.zeros(hash_value_size(map_)));
  Block next_round = ir_.block();
  ir_.jump_if(status == 0, next_round);
  ir_.jump_if(is_errno(status, EEXIST), next_round);
  if (map_.evicts()) {
    ir_.when(is_errno(status, E2BIG), [&] {
      try_to_evict(round, ir_.load_pointer(request + offsetof(EntryRequest, buffer)));
      ir_.jump(next_round);
    });
  }
  answer_request(ir_, request, status);
  ir_.resume(next_round);
}

void GuardedHash::try_to_pin(Purpose purpose, Reg round, Reg request) {
  Block not_there = ir_.block();
  Block next_round = ir_.block();
  const Reg key = ir_.load_pointer(request + offsetof(EntryRequest, key));
  const Reg entry = table_.look_up(key);
  ir_.jump_if(entry == 0, not_there);
  const Reg state = ordered_field(entry, state_field);
  const Reg version = ordered_field(entry, version_field);
  const Reg known = ir_.local();
  ir_.store(known, state);
  if (purpose == Purpose::write) {
    const auto check_new_element = [&] {
      // The kernel may still be filling this memory, and for another key. An id does no harm even
      // then. Only a lookup after it shows that the element is complete, and that it is this key's.
      ir_.when(state == 0, [&] {
        const Reg id = (ir_.helper(BPF_FUNC_get_prandom_u32) | 1) << EntryHeader::id_shift;
        const Reg other = ir_.compare_exchange(entry + state_field, 0, id);
        ir_.store(known, ir_.select(other == 0, id, other));
      });
      ir_.jump_if(ir_.launder(table_.look_up(key)) != ir_.launder(entry), next_round);
    };
    ir_.either(version == 0, check_new_element, [&] { check_key(entry, key, next_round); });
  } else {
    ir_.jump_if(version == 0, not_there);
    ir_.jump_if((state & EntryHeader::dead) != 0, not_there);
    check_key(entry, key, not_there);
  }
  try_to_claim(entry, ir_.load(known), purpose, quick_tries, next_round);
  ir_.store(request + offsetof(EntryRequest, entry), entry);
  ir_.finish(1);

  ir_.resume(not_there);
  if (purpose == Purpose::write) {
    try_to_insert(round, request);
  } else {
    answer_request(ir_, request, -ENOENT);
  }
  ir_.resume(next_round);
}

// Gives the key's element, pinned. Otherwise it jumps to `failed`, and counts a loss unless the key
// is simply absent.
Reg GuardedHash::pin(Reg key, Purpose purpose, Block failed) {
  const Frame::Mark mark(frame_);
  Reg buffer = 0;
  if (purpose == Purpose::write && map_.evicts()) buffer = frame_.temporary(hash_key_size(map_));
  if (purpose == Purpose::write && digested_) buffer = digested_element(frame_, map_, *digested_);
  const Reg request = new_request(frame_, key, buffer);
  retry(unit_, fmt::format("{}_pin_{}", table_.name, static_cast<int>(purpose)), patient_rounds,
        request, [&](Reg round, Reg own) { try_to_pin(purpose, round, own); });
  const Reg entry = ir_.load_pointer(request + offsetof(EntryRequest, entry));
  ir_.when(entry == 0, [&] {
    const Reg status = ir_.load(request + offsetof(EntryRequest, status));
    ir_.jump_if(is_errno(status, ENOENT), failed);
    ir_.either(
        is_errno(status, EAGAIN), [&] { unit_.lose(site_, Loss::contention); },
        [&] { count_failure(unit_, status, site_); });
    ir_.jump(failed);
  });
  return entry;
}

void GuardedHash::unpin(Reg entry, Reg key, Purpose purpose, const std::optional<Reg>& site) {
  const uint64_t claim = claim_of(purpose) & ~EntryHeader::dead;
  const Reg left = ir_.atomic_add(entry + state_field, 0 - claim) - claim;
  ir_.when(extend(left, 4, false) == EntryHeader::dead, [&] { remove(entry, key, site); });
}

// The element is dead and has no pins, so nothing else writes it. Its version goes first, because a
// reader must not take what is left in the memory for the value of the next key.
void GuardedHash::remove(Reg entry, Reg key, const std::optional<Reg>& site) {
  const Reg version = field(entry, version_field);
  ir_.store(entry + version_field, 0);
  if (is_listed(map_)) {
    const Reg position = field(entry, position_field);
    ir_.store(entry + position_field, 0);
    ir_.when(position != 0, [&] { KeyList(table_).remove(position - 1); });
  }
  ir_.rarely(table_.remove(key) != 0, [&] {
    // The bucket was busy. A dead element would block its key for ever, so it comes back to life.
    ir_.store(entry + version_field, version);
    ir_.atomic_add(entry + state_field, 0 - EntryHeader::dead);
    if (site) unit_.lose(*site, Loss::map_no_memory);
  });
}

void GuardedHash::change_value(Reg key, Purpose purpose,
                               const std::function<void(Reg value)>& change, bool keeps_rest) {
  Block done = ir_.block();
  const Reg entry = pin(key, purpose, done);
  if (is_listed(map_)) {
    ir_.rarely(field(entry, position_field) == 0, [&] {
      // Of several writers, the one that puts a stand-in here lists the key.
      ir_.when(ir_.compare_exchange(entry + position_field, 0, UINT32_MAX) == 0, [&] {
        const Reg position = KeyList(table_).add(frame_, key);
        ir_.store(entry + position_field, position);
        ir_.when(position == 0, [&] { unit_.lose(site_, Loss::map_no_memory); });
      });
    });
  }
  const Reg version = field(entry, version_field);
  if (keeps_rest)
    unit_.copy(value_of(entry, version + 1), value_of(entry, version), hash_copy_size(map_));
  change(value_of(entry, version + 1));
  const auto publish = [&] {
    unit_.copy(entry + header_key_offset(map_), key, header_key_size(map_));
    ir_.barrier();
    if (native_processor.keeps_memory_order) {
      ir_.store(entry + version_field, version + 1);
    } else {
      ir_.exchange(entry + version_field, version + 1);
    }
  };
  if (map_.evicts()) ir_.when(version != 0, [&] { note_use(entry); });
  if (has_two_copies(map_)) {
    publish();
  } else {
    ir_.when(version == 0, publish);
  }
  unpin(entry, key, purpose, site_);
  ir_.resume(done);
}

// The element has a value, and so its place in the key list, and its value has one copy.
void GuardedHash::make_last_read(Reg key, Block absent) {
  Block other = ir_.block();
  Block done = ir_.block();
  const Reg entry = ir_.load(*last_entry());
  ir_.jump_if(entry == 0, other);
  check_key(entry, key, other);
  ir_.jump(done);
  ir_.resume(other);
  // A reader's checks are left out, since `write_last_read` makes them all.
  const Reg found = table_.look_up(key);
  ir_.jump_if(found == 0, absent);
  note_use(found);
  ir_.store(*last_entry(), found);
  ir_.resume(done);
}

void GuardedHash::write_last_read(Reg key, const std::function<void(Reg value)>& change,
                                  Block elsewhere) {
  const Reg entry = ir_.load(*last_entry());
  ir_.jump_if(entry == 0, elsewhere);
  const Reg state = ordered_field(entry, state_field);
  ir_.jump_if(ordered_field(entry, version_field) == 0, elsewhere);
  check_key(entry, key, elsewhere);
  try_to_claim(entry, state, Purpose::write, 1, elsewhere);
  change(value_of(entry, 0));
  unpin(entry, key, Purpose::write, site_);
}

void GuardedHash::zero(Reg key) {
  if (keeps_states(map_.value)) {
    return change_value(key, Purpose::overwrite, [&](Reg cells) {
      restart_dwell(frame_, map_.value.aggregation(), cells, site_);
    });
  }
  if (!has_several_cells(map_.value)) {
    return change_value(key, Purpose::overwrite,
                        [&](Reg value) { unit_.zero(value, hash_copy_size(map_)); });
  }
  // Zeroing in place could wipe half of another CPU's update. A delete waits for all of it.
  ir_.when(erase(key) != 0, [&] { write(key, [](Reg /*value*/) {}); });
}

Reg GuardedHash::erase(Reg key) {
  const Reg erased = ir_.local();
  ir_.store(erased, 0);
  Block done = ir_.block();
  unpin(pin(key, Purpose::erase, done), key, Purpose::erase, site_);
  ir_.store(erased, 1);
  ir_.resume(done);
  return ir_.load(erased);
}

void GuardedHash::each_key(const std::function<void(Reg key, Reg position, Block skip)>& body) {
  const KeyList list(table_);
  list.each_position(frame_, site_, [&](Reg position) {
    Block skip = ir_.block();
    // The body may loop too, so these stay off the stack.
    const Reg key = frame_.scratch(frame_.reserve_scratch(hash_key_size(map_)));
    ir_.store(key, position);
    list.copy_key(key, key, skip);
    body(key, position, skip);
    ir_.resume(skip);
  });
}

void GuardedHash::each(const std::function<void(Reg key, Reg value)>& body) {
  each_key([&](Reg key, Reg position, Block skip) {
    const Reg to =
        is_word(map_.value) ? 0 : frame_.scratch(frame_.reserve_scratch(hash_copy_size(map_)));
    body(key, read_consistently(key, {.wants_value = true, .to = to, .position = position}, skip));
  });
}

void GuardedHash::perform_on_all(MapOp op) {
  each_key([&](Reg key, Reg /*position*/, Block /*skip*/) {
    if (op == MapOp::zero) return zero(key);
    erase(key);
  });
}

Reg MapAccess::perform_on(const storage::GuardedHash& /*hash*/, MapOp op, Reg key, Reg value) {
  const std::optional<Reg> digested = is_digested(map_) ? std::optional(key) : std::nullopt;
  key = digested ? digest_of(frame_, index_, key) : key_address(key);
  const Reg answer = with_hash([&](const HashTable& table) {
    GuardedHash hash(frame_, table, site_, digested);
    if (op == MapOp::erase) return hash.erase(key);
    Reg result = ir_.local();
    ir_.store(result, 0);
    Block absent = ir_.block();
    Block done = ir_.block();
    if (op == MapOp::has) {
      hash.require(key, absent);
      ir_.store(result, 1);
    } else if (op == MapOp::get || op == MapOp::find) {
      if (gets_word()) {
        ir_.store(op == MapOp::get ? result : value,
                  hash.read_word(key, word_offset_.value_or(0), absent));
      } else {
        hash.read(key, value, absent);
      }
      if (op == MapOp::find) ir_.store(value + value_size_, 1);
    } else if (op == MapOp::zero) {
      hash.zero(key);
    } else {
      const auto apply = [&](Reg address) { ir_.store(result, change(op, address, value)); };
      hash.write(key, apply, field_.has_value());
    }
    ir_.jump(done);
    ir_.resume(absent);
    if (copies_result(op)) unit_.zero(value, value_size_ + (op == MapOp::find ? 8 : 0));
    ir_.resume(done);
    return ir_.load(result);
  });
  return copies_result(op) ? value : answer;
}

}  // namespace corescope
