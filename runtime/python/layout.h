// What the two halves of Python's frames agree on: frames.bpf.h in the probe, and python.cpp in the
// runtime. This header is both C23 and C++.
#pragma once

#include "runtime/symbols/stack_frames.h"
#include "runtime/unwind/shared_maps.h"

// The probe reads so much of an interpreter frame and of a code object.
constexpr uint32_t python_frame_bytes = 80;
constexpr uint32_t python_code_bytes = 176;

// Where one build of CPython keeps things. The map `python_layouts` has one for each FileTable::id.
struct PythonLayout {
  uint64_t runtime, code_type;  // _PyRuntime and PyCode_Type, from the origin of the file's code

  // The rest are byte offsets in CPython's structs.
  uint16_t runtime_interpreters;
  uint16_t interpreter_next, interpreter_threads;
  uint16_t thread_next, thread_id, thread_frame;
  uint16_t frame_code, frame_previous, frame_instruction;
  // A frame ends a group, those of one call of the evaluator, if this byte has at least this value.
  uint16_t frame_mark, mark_of_entry;
  uint16_t object_type, object_size, bytes_data;
  uint16_t code_file, code_qualified_name, code_first_line, code_lines, code_body;
  uint16_t string_length, string_state, ascii_data, unicode_data;
  uint16_t string_kind_shift;  // of the bits `kind`, `compact` and `ascii` in the state
  // Without the GIL, 3.14 gives each thread a copy of a function's instructions. These lead to the
  // number of a frame's copy and to the array of copies. Both are 0 in other builds.
  uint16_t frame_copy, code_copies;

  // Until 3.12, `thread_frame` leads to a _PyCFrame on the native stack, which leads to the frame.
  uint16_t cframe_frame, cframe_previous;
  bool has_cframes;
  // From 3.12 on, the frame that ends a group runs no code, and is itself on the native stack.
  bool has_entry_frames;
};

// A Python frame is `interpreted_frame_bit`, a zero bit, the id of its code, and in the low bits
// one more than the index of its instruction.
constexpr uint32_t python_instruction_bits = 20;
constexpr uint32_t python_id_bits = 62 - python_instruction_bits;

constexpr uint32_t python_text_bytes = 512;
struct PythonText {
  uint32_t size;   // in bytes
  uint32_t width;  // of a character: 1, 2 or 4 bytes
  char bytes[python_text_bytes];
};

// Describes a code object the first time that a probe meets it, so that its frames have names after
// the process has ended. Its table of lines follows.
struct PythonNotice {
  enum NoticeKind kind;
  int32_t first_line;
  uint64_t id;
  uint64_t lines_size;
  struct PythonText name, file;
};
