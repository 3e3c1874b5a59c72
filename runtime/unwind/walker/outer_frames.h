// Makes a deep stack fit in a value, as runtime/symbols/stack_frames.h describes.
#pragma once

#include "runtime/unwind/walker/tables.h"

// The frames that stand for others which the runtime has been sent, each in the slot of its low
// bits.
constexpr uint32_t outer_frames_slots = 16384;
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, outer_frames_slots);
  __type(key, uint32_t);
  __type(value, uint64_t);
} unwind_outer __weak SEC(".maps");

constexpr uint32_t first_outer_frame = frames_in_value - 1;
constexpr uint32_t outer_notice_header = 2;  // words

// The merging of frames is done by now, so `native` is free to hold the notice.
static long take_outer_frame(uint64_t index, const struct Walker* walker) {
  struct Walk* walk = walker->walk;
  const uint64_t frame = walk->request.frames[wrap(first_outer_frame + index, walk_slots)];
  walk->native[wrap(outer_notice_header + index, walk_slots)] = frame;
  walk->outer_digest = stir(walk->outer_digest, frame);
  return go_on;
}

// False if the runtime could not be told, and the stack was cut instead.
static __always_inline bool set_outer_frames_aside(struct Walker* walker) {
  struct Walk* walk = walker->walk;
  const uint64_t count = walk->request.count - first_outer_frame;
  walk->outer_digest = 0;
  bpf_loop(count, take_outer_frame, walker, 0);
  const uint64_t stand_in = outer_frames_tag << outer_frames_tag_shift |
                            count << outer_frames_count_shift |
                            walk->outer_digest >> (64 - outer_frames_count_shift);
  walk->request.count = frames_in_value;
  walk->request.frames[first_outer_frame] = incomplete_frame;

  const uint32_t slot = stand_in % outer_frames_slots;
  uint64_t* sent = bpf_map_lookup_elem(&unwind_outer, &slot);
  if (!sent) return false;
  if (*sent != stand_in) {
    walk->native[0] = notice_outer_frames;
    walk->native[1] = stand_in;
    const uint64_t bytes = at_most(8 * (outer_notice_header + count), sizeof walk->native);
    if (bpf_ringbuf_output(&unwind_notices, walk->native, bytes, 0) != 0) return false;
    *sent = stand_in;
  }
  walk->request.frames[first_outer_frame] = stand_in;
  return true;
}
