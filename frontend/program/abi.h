// What the code generator and the runtime agree on.
//
// The object is a standard BPF ELF file. Its programs are `entry_N` for Program::kernel_entries[N]
// and `service_N`, which are raw_tp programs run on demand. Its maps:
//
//   .bss        the shared memory: Control, the loss counters, then what Program gives offsets for
//   ring        the outputs
//   map_N       Program::maps[N]; `map_N_next` is the second generation of a windowed hash
//               hash_layout.h describes the hashes, and `map_N_keys` and `map_N_shards` beside them
//   counter_N   a perf event array for Program::counters[N], which the runtime fills
//
// Any other map is the code generator's own. A service finds its inputs at the mailbox, and leaves
// its result there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace corescope {

struct Control {
  uint64_t gate_open;
  uint64_t start_time;    // CLOCK_BOOTTIME
  uint64_t stop_time;     // the same clock; set by the probe that calls exit
  uint64_t exit_request;  // 0, or the status plus one
  // Set by the reader before it sleeps. A program that finds it set, and the ring an eighth full or
  // an exit requested, clears it and wakes the reader. Nothing else does.
  uint64_t reader_asleep;
};

enum class Loss : uint32_t {
  ring_full,
  map_full,
  map_no_memory,  // the kernel had no memory at hand for a new key, or the map was busy
  unreadable,
  string_cut,
  stack_lost,
  loop_bound,
  division_by_zero,
  out_of_bounds,
  counter_lost,
  scratch_busy,  // too many firings were nested on one CPU
  contention,    // other CPUs kept changing or deleting the value that was to be used
  stack_cut,
  return_depth,
  file_cut,
  tick_missed,
  interrupted,
};
constexpr uint32_t loss_causes = static_cast<uint32_t>(Loss::interrupted) + 1;

constexpr size_t loss_offset(uint32_t site, Loss cause) {
  return sizeof(Control) + 8 * (size_t{site} * loss_causes + static_cast<uint32_t>(cause));
}

// An item of the ring holds all the outputs of one firing: each a header, then the output's inputs.
// A firing with more than fits one item sends several, and the reader holds them back until the
// last.
struct OutputHeader {
  uint32_t output;
  // In an item's first header: 0 for a whole firing. Else (stream + 1) << 1, plus 1 if more
  // follows, where no two firings that are under way have the same stream.
  uint32_t part;
};

constexpr std::string_view unreadable_mark = "<unreadable>";

}  // namespace corescope
