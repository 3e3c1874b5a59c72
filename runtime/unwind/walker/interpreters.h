// Puts the frames of interpreted code in their places among the native ones.
//
// One native call of an interpreter's evaluator runs a group of interpreted frames. Each group has
// an anchor, the address of something that this call keeps on the native stack, and goes just
// before the native frame that holds its anchor:
//
//   read  <  parse (a.py:9)  <  main (a.py:20)  <  the evaluator  <  ...  <  _start
#pragma once

#include "runtime/unwind/walker/walk.h"

// The interpreter's own file defines this, and runtime/CMakeLists.txt names that file. It is called
// when a stack has a frame in a file that the runtime marked as an interpreter,
// `walk->interpreter`. It adds the thread's interpreted frames, innermost first, and gives false if
// it could not read them all.
static bool collect_interpreted_frames(struct Walker* walker);

// Groups are numbered from 0. `frame` must have `interpreted_frame_bit` set.
static __always_inline void add_interpreted_frame(struct Walk* walk, uint64_t frame,
                                                  uint64_t group) {
  const uint64_t slot = wrap(walk->interpreted_count++, walk_slots);
  walk->interpreted[slot] = frame;
  walk->group_of[slot] = group;
}

static __always_inline bool has_room_for_interpreted(const struct Walk* walk) {
  return walk->interpreted_count < walk->request.depth;
}

static __always_inline void set_anchor(struct Walk* walk, uint64_t group, uint64_t address) {
  if (group < walk_slots) walk->anchors[wrap(group, walk_slots)] = address;
}

static long take_next_frame(uint64_t round [[maybe_unused]], const struct Walker* walker) {
  struct Walk* walk = walker->walk;
  if (walk->native_taken == walk->native_count) return stop;
  if (walk->request.count == walk->request.depth) return end_with(walk, stack_full);
  uint64_t* frame = &walk->request.frames[wrap(walk->request.count++, walk_slots)];
  const uint64_t native = wrap(walk->native_taken, walk_slots);
  const uint64_t interpreted = wrap(walk->interpreted_taken, walk_slots);
  const uint64_t anchor = walk->anchors[wrap(walk->group_of[interpreted], walk_slots)];
  if (walk->interpreted_taken < walk->interpreted_count && anchor >= *bound(walk, native) &&
      anchor < *bound(walk, native + 1)) {
    *frame = walk->interpreted[interpreted];
    ++walk->interpreted_taken;
  } else {
    *frame = walk->native[native];
    ++walk->native_taken;
  }
  return go_on;
}

static __always_inline void merge_interpreted_frames(struct Walker* walker) {
  struct Walk* walk = walker->walk;
  walk->native_count = walk->request.count;
  bpf_probe_read_kernel(walk->native, 8 * at_most(walk->native_count, walk_slots),
                        walk->request.frames);
  walk->request.count = walk->interpreted_count = walk->interpreted_taken = walk->native_taken = 0;
  const bool has_all = collect_interpreted_frames(walker);
  bpf_loop(walk_slots + 1, take_next_frame, walker, 0);
  if (walk->end == stack_whole && (!has_all || walk->interpreted_taken < walk->interpreted_count)) {
    walk->end = stack_broken;
  }
}
