// What the words of a user stack mean. The stack walker writes them, so this header is both C23 and
// C++. `__stack_depth` and `__frame_address` in stdlib/memory.cs read them too.
#pragma once

#include <stdint.h>

// A frame is a code address, unless it is one of these.
constexpr uint64_t incomplete_frame = UINT64_MAX;  // ends a stack that could not be finished
constexpr uint64_t interpreted_frame_bit = 1ULL << 63;
// Above its 48 bits, an address in a file may carry a mark of that file, which is made from its
// inode number. After dlclose, another file can have the same address.
constexpr uint32_t file_mark_shift = 48;
constexpr uint32_t file_marks = 16381;  // from 1, since 0 is no mark

// A value has room for 127 frames, so that a shallow stack is cheap to copy and to store. If a
// stack has more, the last of the 127 stands for all the outer ones, which the runtime gets in a
// notice. Its top three bits are these, the next nine count the frames, and the rest are a digest
// of them.
constexpr uint32_t frames_in_value = 127;
constexpr uint64_t outer_frames_tag = 6;
constexpr uint32_t outer_frames_tag_shift = 61;
constexpr uint32_t outer_frames_count_shift = 52;
