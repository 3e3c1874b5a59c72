#include "codegen/maps/cells.h"

#include <algorithm>
#include <optional>

#include "codegen/maps/guarded_hash.h"

namespace corescope {
namespace {

// How often a compare-and-exchange is tried. It fails only if another CPU has just succeeded.
constexpr uint32_t tries = 16;

Reg log_bucket(Ir& ir, const Aggregation& aggregation, Reg value) {
  uint32_t bits = aggregation.bits;
  Reg level = floor_log2(value | (uint64_t{1} << bits)) - bits;
  Reg bucket = (level << bits) + (value >> level) + 1;
  if (!aggregation.is_signed) return bucket;
  return bucket & (signed_shift(value, 63) ^ ir.number(~uint64_t{0}));
}

Reg linear_bucket(Ir& ir, const Aggregation& aggregation, Reg value) {
  auto is_below = [&](int64_t bound) {
    if (aggregation.is_signed) return signed_less(value, static_cast<uint64_t>(bound));
    return value < static_cast<uint64_t>(std::max<int64_t>(bound, 0));
  };
  Reg inner = (value - aggregation.low) / aggregation.step + 1;
  return ir.select(is_below(aggregation.low), 0,
                   ir.select(is_below(aggregation.high), inner, aggregation.bucket_count() - 1));
}

class Updater {
 public:
  Updater(Frame& frame, const Map& map, Reg site)
      : unit_(frame.unit),
        ir_(frame.ir),
        aggregation_(map.value.aggregation()),
        is_only_writer_(has_one_writer(map)),
        site_(site) {}

  void update(const Cell& cell, Reg word, Reg value) {
    switch (cell.kind) {
      case CellKind::count:
        ir_.atomic_add(word, 1);
        return;
      case CellKind::total:
        return add_to_total(word, value);
      case CellKind::minimum:
      case CellKind::maximum:
        return raise(word, value ^ aggregation_.order_mask(cell.kind));
      case CellKind::log_buckets:
        return count_in(cell, word, log_bucket(ir_, aggregation_, value));
      case CellKind::linear_buckets:
        return count_in(cell, word, linear_bucket(ir_, aggregation_, value));
      case CellKind::series:
        return update_series(word, value);
      case CellKind::dwell:
        return update_dwell(word, value, cell.words - 3);
    }
  }

  Reg result() { return replaced_ ? ir_.load(*replaced_) : ir_.number(0); }

 private:
  // What adding `value` to the first word of a total carries into the second: -1, 0 or 1.
  Reg carry_of(Reg before, Reg value) {
    Reg after = before + value;
    if (!aggregation_.total_is_signed()) return widen(after < before);
    return signed_shift((before ^ after) & (value ^ after), 63) & (signed_shift(value, 63) | 1);
  }

  void add_to_total(Reg words, Reg value) {
    Reg carry = carry_of(ir_.atomic_add(words, value), value);
    ir_.rarely(carry != 0, [&] { ir_.atomic_add(words + 8, carry); });
  }

  void count_in(const Cell& cell, Reg buckets, Reg bucket) {
    ir_.atomic_add(buckets + (ir_.clamp(bucket, cell.words - 1) << 3), 1);
  }

  // Atomically replaces the word with what `next` makes of it. `next` may jump away. If other CPUs
  // win every try, this counts a loss and jumps to `failed`.
  void replace(Reg word, Block failed, const std::function<Reg(Reg)>& next) {
    if (is_only_writer_) return ir_.store(word, next(ir_.load_afresh(word)));
    Block replaced = ir_.block();
    ir_.repeat(tries, [&](Reg) {
      Reg old = ir_.load_afresh(word);
      ir_.jump_if(ir_.compare_exchange(word, old, next(old)) == old, replaced);
    });
    unit_.lose(site_, Loss::contention);
    ir_.jump(failed);
    ir_.resume(replaced);
  }

  void raise(Reg word, Reg value) {
    Block done = ir_.block();
    replace(word, done, [&](Reg old) {
      ir_.jump_if(value <= old, done);
      return value;
    });
    ir_.resume(done);
  }

  void update_series(Reg bins, Reg value) {
    Reg interval = ir_.helper(BPF_FUNC_ktime_get_boot_ns) / aggregation_.step;
    Reg bin = bins + ir_.clamp(interval % aggregation_.steps, aggregation_.steps - 1) *
                         (8 * uint64_t{series_bin_words});
    Reg count = bin + 8;
    Reg combined = bin + 16;
    CellKind kind = aggregation_.series_cell;
    Block done = ir_.block();
    Reg owner = ir_.load_afresh(bin);
    ir_.jump_if(interval + 1 < owner, done);
    ir_.rarely(owner <= interval, [&] {
      // The bin belongs to an older interval. Other CPUs add to it as soon as it is taken over, so
      // the old values are subtracted and not overwritten.
      Reg old_count = ir_.load_afresh(count);
      Reg old_value = ir_.load_afresh(combined);
      Reg old_carries = ir_.load_afresh(combined + 8);
      ir_.when(ir_.compare_exchange(bin, owner, interval + 1) == owner, [&] {
        if (kind == CellKind::total) {
          Reg rest = ir_.atomic_add(combined, 0 - old_value) - old_value;
          ir_.atomic_add(combined + 8, 0 - old_carries - carry_of(rest, old_value));
        } else {
          ir_.compare_exchange(combined, old_value, 0);
        }
        Reg raced = ir_.atomic_add(count, 0 - old_count) != old_count;
        if (kind == CellKind::minimum || kind == CellKind::maximum) {
          ir_.when(raced, [&] { unit_.lose(site_, Loss::contention); });
        }
      });
    });
    ir_.atomic_add(count, 1);
    if (kind == CellKind::count) {
      ir_.store(combined, value);
    } else {
      update({.kind = kind}, combined, value);
    }
    ir_.resume(done);
  }

  // `change` has the new state in its low byte, and the time above that.
  void update_dwell(Reg words, Reg change, uint32_t states) {
    Reg now = change >> 8;
    Reg state = change & 0xff;
    if (aggregation_.is_given_time) ir_.store(replaced_.emplace(ir_.local()), 0);
    state = ir_.select(state <= states, state, 0);
    Reg before = ir_.local();
    Reg slice = ir_.local();
    Block done = ir_.block();
    replace(words, done, [&](Reg old) {
      // Another CPU may have read the clock after this one and yet written first. Its time then
      // stands, so that no slice is negative.
      Reg since = old >> 8;
      Reg until = ir_.select(now < since, since, now);
      ir_.store(before, old);
      ir_.store(slice, until - since);
      return until << 8 | state;
    });
    if (replaced_) ir_.store(*replaced_, ir_.load(before) + 1);
    Block is_known = ir_.block();
    ir_.jump_if(ir_.load(before) != 0, is_known);
    ir_.store(words + 8 * uint64_t{2 + states}, now);
    ir_.resume(is_known);
    Reg time = words + 8 + (ir_.clamp(ir_.load(before) & 0xff, states) << 3);
    if (is_only_writer_) {
      ir_.store(time, ir_.load_afresh(time) + ir_.load(slice));
    } else {
      ir_.atomic_add(time, ir_.load(slice));
    }
    ir_.resume(done);
  }

  Unit& unit_;
  Ir& ir_;
  const Aggregation& aggregation_;
  bool is_only_writer_;
  Reg site_;
  std::optional<Reg> replaced_;  // a local that holds the update's result
};

}  // namespace

// This has no branches, because the verifier would follow all 64 paths through them, and the
// processor would often guess them wrong.
Reg floor_log2(Reg value) {
  Reg result = 0;
  for (uint32_t power = 6; power-- > 0;) {
    Reg shift = (0 - (value >> (1U << power))) >> 63 << power;
    value = value >> shift;
    result = result | shift;
  }
  return result;
}

// The times must still add up to word 0, so they move to the time of "stopped". The open slice is
// not in the cells yet, so its state starts below zero by as much as that slice has lasted.
void restart_dwell(Frame& frame, const Aggregation& dwell, Reg cells, Reg site) {
  Ir& ir = frame.ir;
  const uint32_t states = dwell.states->values.size();
  const Reg now = frame.instant();
  const Reg last_change = ir.load_afresh(cells);
  const Reg stopped = cells + 8;
  ir.repeat(states,
            [&](Reg state) { ir.atomic_add(stopped, ir.exchange(stopped + 8 + (state << 3), 0)); });
  const Reg since = last_change >> 8;
  ir.rarely(ir.load_afresh(stopped) != since, [&] { frame.unit.lose(site, Loss::contention); });
  const Reg open_slice = ir.select(now < since, 0, now - since);
  ir.atomic_add(stopped, open_slice);
  ir.atomic_add(stopped + (ir.clamp(last_change & 0xff, states) << 3), 0 - open_slice);
  ir.store(cells + 8 * uint64_t{2 + states}, now);  // user space then drops its own baseline
}

Reg update_cells(Frame& frame, const Map& map, Reg cells, Reg value, Reg site) {
  Updater updater(frame, map, site);
  // The count goes last, because a reader trusts a minimum or maximum once the count is not 0.
  std::vector<Cell> row = map.value.aggregation().cells();
  for (auto cell = row.rbegin(); cell != row.rend(); ++cell) {
    updater.update(*cell, cells + 8 * uint64_t{cell->word}, value);
  }
  return updater.result();
}

}  // namespace corescope
