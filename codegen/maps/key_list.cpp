#include "codegen/maps/key_list.h"

#include <algorithm>

#include "codegen/maps/cells.h"
#include "frontend/program/hash_layout.h"

namespace corescope {
namespace {

struct PositionRequest {
  uint64_t first_word;
  uint64_t taken;  // the position plus one
};

Reg lowest_bit(Reg word) { return word & (0 - word); }

}  // namespace

KeyList::KeyList(const HashTable& table)
    : table_(table),
      unit_(table.unit),
      ir_(unit_.ir),
      words_(key_list_words(table.map, unit_.program.possible_cpus)) {}

Reg KeyList::bitmap_word(Reg index) const {
  return table_.census(sizeof(Census)) + (ir_.clamp(index, words_ - 1) << 3);
}

// Each round tries one word of the bitmap. A CPU that loses a race goes on to the next word.
void KeyList::try_to_take_position(Reg round, Reg request) const {
  const Reg index = (ir_.load(request + offsetof(PositionRequest, first_word)) + round) % words_;
  const Reg word = bitmap_word(index);
  const Reg taken = ir_.load_afresh(word);
  const Reg bit = lowest_bit(taken ^ ~uint64_t{0});
  Block next_round = ir_.block();
  ir_.jump_if(bit == 0, next_round);

  const Reg end = (index << 6) + floor_log2(bit) + 1;
  const Reg positions_used = table_.census(offsetof(Census, positions_used));
  const Reg used = ir_.load_afresh(positions_used);
  ir_.when(used < end, [&] {
    ir_.jump_if(ir_.compare_exchange(positions_used, used, end) != used, next_round);
  });
  ir_.jump_if(ir_.compare_exchange(word, taken, taken | bit) != taken, next_round);
  ir_.store(table_.census(offsetof(Census, search_from)), index);
  ir_.store(request + offsetof(PositionRequest, taken), end);
  ir_.finish(1);
  ir_.resume(next_round);
}

Reg KeyList::add(Frame& frame, Reg key) const {
  constexpr uint32_t rounds_for_races = 1024;
  const Frame::Mark mark(frame);
  const Reg request = frame.stack(sizeof(PositionRequest));
  const Reg answer = request + offsetof(PositionRequest, taken);
  ir_.store(request + offsetof(PositionRequest, first_word),
            ir_.load_afresh(table_.census(offsetof(Census, search_from))));
  ir_.store(answer, 0);
  retry(unit_, table_.name + "_take_position", 2 * words_ + rounds_for_races, request,
        [&](Reg round, Reg own_request) { try_to_take_position(round, own_request); });

  const Reg result = ir_.local();
  const Reg taken = ir_.load(answer);
  ir_.store(result, taken);
  ir_.when(taken != 0, [&] {
    ir_.store(answer, taken - 1);
    ir_.rarely(update_element(ir_, keys(), answer, key, BPF_ANY) != 0, [&] {
      remove(taken - 1);
      ir_.store(result, 0);
    });
  });
  return ir_.load(result);
}

void KeyList::remove(Reg position) const {
  ir_.atomic_add(bitmap_word(position >> 6), 0 - (ir_.number(1) << (position & 63)));
  const Reg search_from = table_.census(offsetof(Census, search_from));
  ir_.when((position >> 6) < ir_.load_afresh(search_from),
           [&] { ir_.store(search_from, position >> 6); });
}

void KeyList::copy_key(Reg position_address, Reg to, Block none) const {
  const Reg key = ir_.pointer_helper(BPF_FUNC_map_lookup_elem, {keys(), position_address});
  ir_.jump_if(key == 0, none);
  unit_.copy(to, key, hash_key_size(table_.map));
}

void KeyList::each_position(Frame& frame, Reg site,
                            const std::function<void(Reg position)>& body) const {
  const Frame::Mark mark(frame);
  const uint32_t next = frame.reserve_scratch(8);
  const uint32_t end = frame.reserve_scratch(8);
  ir_.store(frame.scratch(next), 0);
  ir_.store(frame.scratch(end), ir_.load_afresh(table_.census(offsetof(Census, positions_used))));
  frame.loop(site, [&](Block stop) {
    const Reg from = ir_.load(frame.scratch(next));
    ir_.jump_if(ir_.load(frame.scratch(end)) <= from, stop);
    const Reg ahead = ir_.load_afresh(bitmap_word(from >> 6)) >> (from & 63);
    const auto skip_word = [&] { ir_.store(frame.scratch(next), (from | 63) + 1); };
    ir_.either(ahead == 0, skip_word, [&] {
      const Reg position = from + floor_log2(lowest_bit(ahead));
      ir_.store(frame.scratch(next), position + 1);
      body(position);
    });
  });
}

Reg KeyList::advance_clock_hand() const {
  const Reg used = ir_.load_afresh(table_.census(offsetof(Census, positions_used)));
  return ir_.atomic_add(table_.census(offsetof(Census, clock_hand)), 1) %
         ir_.select(used == 0, 1, used);
}

}  // namespace corescope
