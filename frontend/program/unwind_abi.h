// How a probe calls the stack walker (runtime/unwind/walker). The walker is C, so this header is
// both C23 and C++.
#pragma once

#include "system/arch/call_frames.h"

enum StackEnd : uint32_t {
  stack_whole,
  stack_full,        // it has as many frames as were asked for, and there are more
  stack_broken,      // a frame has no rule, or its rule leads nowhere
  stack_in_jit,      // the same, in generated code
  stack_table_late,  // the runtime has not loaded a file's table yet
};

// The walker is compiled before the kernel is known. So its code has these numbers in place of the
// ids of Program::word_cast, and they are replaced before it is loaded, by 0 if there are none.
constexpr uint32_t cast_function_mark = 0x5ca1ab1e, cast_record_mark = 0x7e1eca57;

// A probe hands the walker `walk_bytes` of memory that start with this. The walker's functions
// return a StackEnd.
constexpr uint32_t walk_bytes = 24576;
constexpr uint32_t walk_slots = 512;  // the most frames of a stack; a power of two
struct WalkRequest {
  uint64_t depth;               // the most frames to give
  uint64_t marks_full;          // whether a stack that is cut at `depth` ends in `incomplete_frame`
  uint64_t adds_interpreted;    // whether to add the frames of interpreted code
  uint64_t is_returning;        // the thread is at a return instruction; start with the caller
  uint64_t count;               // of `frames`, on return
  uint64_t frames[walk_slots];  // see runtime/symbols/stack_frames.h
};
