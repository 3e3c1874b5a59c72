// The contract between the code generator, which writes the BPF object, and the runtime, which
// loads it.
//
// The object is a standard BPF ELF file, or one for each ObjectPart of a large script. Its programs
// are `entry_N` for Program::kernel_entries[N] and `service_N`, which are raw_tp programs run on
// demand. Its maps:
//
//   .bss        the shared memory: Control, the loss counters, then what Program gives offsets for
//   ring        the outputs
//   map_N       Program::maps[N]; `map_N_next` is the second generation of a windowed hash
//               hash_layout.h describes the hashes, and `map_N_keys` and `map_N_shards` beside them
//   counter_N   a perf event array for Program::counters[N], which the runtime fills
//
// Any other map is private to one object file. User space passes a service its inputs, and gets
// its result back, through a part of the shared memory that is called the mailbox.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace corescope {

// The start of the memory that BPF programs and user space share.
struct Control {
  uint64_t gate_open;     // probes do nothing while this is 0, so they all start and stop together
  uint64_t digest_seed;   // a random number; see types/digest.h
  uint64_t start_time;    // CLOCK_BOOTTIME
  uint64_t stop_time;     // the same clock; set by the probe that calls exit
  uint64_t exit_request;  // 0, or the status plus one
  // Before it sleeps, user space sets this to the number of unread bytes in the ring at which it
  // wants to be woken. A BPF program that brings the ring to that, or calls exit(), clears it and
  // wakes user space. Wakeups are costly, so programs send none while it is 0.
  uint64_t wake_at;
};

// The causes of the loss report, which docs/guarantees.md explains. The shared memory has a counter
// for each cause at each site, a site being one line of the script.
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
  total_too_large,  // for the 64 bits in which a script read it
  percentile_outside,
  counter_lost,
  scratch_busy,  // too many firings were nested on one CPU
  contention,    // other CPUs kept changing or deleting the value that was to be used
  stack_cut,
  stack_incomplete,  // the unwinder had no rule for a frame
  stack_in_jit,      // or generated code kept no frame pointer
  stack_table_late,  // or the table with that rule was not loaded yet
  stack_running,     // an iterator asked for the stack of a thread that was on a CPU
  return_depth,
  return_unseen,
  first_thread_ended,
  file_cut,
  join_cut,
  tick_missed,
  interrupted,
};
constexpr uint32_t loss_causes = static_cast<uint32_t>(Loss::interrupted) + 1;

constexpr size_t loss_offset(uint32_t site, Loss cause) {
  return sizeof(Control) + 8 * (size_t{site} * loss_causes + static_cast<uint32_t>(cause));
}

// After those come two counters for each of Program::script_losses: how often it happened, and the
// nanoseconds that it has put in doubt.
constexpr size_t script_loss_offset(uint32_t sites, size_t index) {
  return loss_offset(sites, Loss{}) + 16 * index;
}

// One item of the ring holds all the outputs of one firing. Each output is this header, followed by
// its values. A firing that prints more than fits in one item sends several, and the reader holds
// them back until the last has come.
struct OutputHeader {
  uint32_t output;
  // Used only in an item's first header. It is 0 if the item is a whole firing. Otherwise it is
  // (stream + 1) << 1, plus 1 if more items follow. The stream number tells apart the firings that
  // are in progress at the same time.
  uint32_t part;
};

constexpr std::string_view unreadable_mark = "<unreadable>";

}  // namespace corescope
