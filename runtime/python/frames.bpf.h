// Reads a thread's Python frames from CPython's own structs, as part of the stack walker.
#pragma once

#include "runtime/python/layout.h"
#include "runtime/unwind/walker/interpreters.h"
#include "runtime/unwind/walker/tables.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 256);
  __type(key, uint32_t);
  __type(value, struct PythonLayout);
} python_layouts __weak SEC(".maps");

// The ids of code objects that the runtime has been told of, each in the slot of its low bits.
constexpr uint32_t python_described_slots = 65536;
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, python_described_slots);
  __type(key, uint32_t);
  __type(value, uint64_t);
} python_described __weak SEC(".maps");

struct PythonWalk {
  struct PythonLayout layout;
  uint64_t thread_pointer;
  uint64_t interpreter, thread, cframe, frame;
  uint64_t group, last_anchor;
  uint64_t id;                                // of the code object in `Walk::buffer`
  uint64_t digest, digest_from, digest_left;  // see `digest_memory`
  uint64_t last_file, last_file_digest;       // most callers are in the same file as their callee
  bool is_done;
};
static_assert(sizeof(struct PythonWalk) <= sizeof((struct Walk*)0)->interpreter_state);

static __always_inline struct PythonWalk* python_of(struct Walk* walk) {
  return (struct PythonWalk*)walk->interpreter_state;
}

// A field of the struct that was last read into `buffer`, in the result's low bytes.
static __always_inline uint64_t buffered(const struct Walk* walk, uint64_t offset) {
  return walk->buffer[wrap(offset / 8, 32)] >> offset % 8 * 8;
}

// Looks at one thread state, or moves on to the next interpreter's. A state's `thread_id` is
// pthread_self(), which the C library keeps at the thread pointer, or on arm64 just below it.
static long find_python_thread(uint64_t round [[maybe_unused]], const struct Walker* walker) {
  constexpr uint64_t largest_pthread = 4096;
  struct PythonWalk* python = python_of(walker->walk);
  const struct PythonLayout* layout = &python->layout;
  if (python->thread == 0) {
    if (python->interpreter == 0) {
      python->is_done = true;  // this thread runs no Python code
      return stop;
    }
    python->thread = user_word(walker, python->interpreter + layout->interpreter_threads);
    python->interpreter = user_word(walker, python->interpreter + layout->interpreter_next);
    return go_on;
  }
  const uint64_t id = user_word(walker, python->thread + layout->thread_id);
  if (python->thread_pointer - id < largest_pthread) {
    python->frame = python->cframe = user_word(walker, python->thread + layout->thread_frame);
    if (layout->has_cframes)
      python->frame = user_word(walker, python->cframe + layout->cframe_frame);
    if (python->frame != 0) return stop;
  }
  python->thread = user_word(walker, python->thread + layout->thread_next);
  return go_on;
}

struct PythonCharacters {
  uint64_t address, size, width;
};

// Of a string that is too long, this gives the end, which says more of a path or a nested name.
static __always_inline struct PythonCharacters python_characters(const struct Walker* walker,
                                                                 uint64_t string) {
  const struct PythonLayout* layout = &python_of(walker->walk)->layout;
  const uint64_t state =
      user_word(walker, string + layout->string_state) >> layout->string_kind_shift;
  const bool is_ascii = state >> 4 & 1;
  const uint64_t width = state & 7;
  const uint64_t whole = user_word(walker, string + layout->string_length) * width;
  const uint64_t end = string + (is_ascii ? layout->ascii_data : layout->unicode_data) + whole;
  const uint64_t size = at_most(whole, python_text_bytes);
  return (struct PythonCharacters){end - size, size, width};
}

static __noinline bool copy_python_text(const struct Walker* walker, uint64_t string,
                                        struct PythonText* text) {
  const struct PythonCharacters characters = python_characters(walker, string);
  text->width = characters.width;
  text->size = characters.size;
  return read_user(walker, text->bytes, at_most(characters.size, python_text_bytes),
                   characters.address);
}

// `room`, for the table of lines, must be a constant.
static __always_inline bool send_python_notice(const struct Walker* walker, uint64_t lines_size,
                                               const uint32_t room) {
  struct Walk* walk = walker->walk;
  const struct PythonLayout* layout = &python_of(walk)->layout;
  struct PythonNotice* notice = bpf_ringbuf_reserve(&unwind_notices, sizeof *notice + room, 0);
  if (!notice) return false;
  notice->kind = notice_of_interpreter;
  notice->id = python_of(walk)->id;
  notice->first_line = buffered(walk, layout->code_first_line);
  lines_size = at_most(lines_size, room);
  notice->lines_size = lines_size;
  const uint64_t lines = buffered(walk, layout->code_lines) + layout->bytes_data;
  if (!read_user(walker, notice + 1, lines_size, lines)) notice->lines_size = 0;
  if (copy_python_text(walker, buffered(walk, layout->code_qualified_name), &notice->name) &&
      copy_python_text(walker, buffered(walk, layout->code_file), &notice->file)) {
    bpf_ringbuf_submit(notice, 0);
    return true;
  }
  bpf_ringbuf_discard(notice, 0);
  return false;
}

// The native frames are done by now, so the copy of the stack is free to hold a piece.
static long digest_piece(uint64_t round [[maybe_unused]], const struct Walker* walker) {
  constexpr uint32_t piece_words = 16;
  struct Walk* walk = walker->walk;
  struct PythonWalk* python = python_of(walk);
  if (python->digest_left == 0) return stop;
  const uint64_t size = at_most(python->digest_left, 8 * piece_words);
#pragma unroll
  for (uint32_t i = 0; i < piece_words; ++i) walk->window[i] = 0;
  read_user(walker, walk->window, size, python->digest_from);
  uint64_t digest = python->digest;
#pragma unroll
  for (uint32_t i = 0; i < piece_words; ++i) digest = stir(digest, walk->window[i]);
  python->digest = digest;
  python->digest_from += size;
  python->digest_left -= size;
  return go_on;
}

// Stirs so many bytes of the process's memory into `digest`.
static __always_inline void digest_memory(const struct Walker* walker, uint64_t address,
                                          uint64_t size) {
  constexpr uint32_t most_pieces = 512;
  struct PythonWalk* python = python_of(walker->walk);
  python->digest = stir(python->digest, size);
  python->digest_from = address;
  python->digest_left = size;
  bpf_loop(most_pieces, digest_piece, (void*)walker, 0);
}

static __always_inline void digest_python_text(const struct Walker* walker, uint64_t string) {
  const struct PythonCharacters characters = python_characters(walker, string);
  digest_memory(walker, characters.address, characters.size);
}

// Sets `id` for the code object in `buffer`, and describes it to the runtime if it is new. The id
// is a digest of all that the description holds. No address can be part of it: once a code object
// is freed, the next one often gets its address, and its strings get those of the old strings.
static __always_inline bool identify_python_code(const struct Walker* walker) {
  constexpr uint32_t usual_lines = 1024;
  constexpr uint32_t most_lines = 65536;
  struct Walk* walk = walker->walk;
  struct PythonWalk* python = python_of(walk);
  const struct PythonLayout* layout = &python->layout;
  if (python->last_file != buffered(walk, layout->code_file)) {
    python->last_file = buffered(walk, layout->code_file);
    python->digest = 0;
    digest_python_text(walker, python->last_file);
    python->last_file_digest = python->digest;
  }
  python->digest =
      stir(python->last_file_digest, (uint32_t)buffered(walk, layout->code_first_line));
  digest_python_text(walker, buffered(walk, layout->code_qualified_name));
  const uint64_t size = user_word(walker, buffered(walk, layout->code_lines) + layout->object_size);
  digest_memory(walker, buffered(walk, layout->code_lines) + layout->bytes_data, size);
  python->id = python->digest >> (64 - python_id_bits);

  const uint32_t slot = python->id % python_described_slots;
  uint64_t* described = bpf_map_lookup_elem(&python_described, &slot);
  if (!described) return false;
  if (*described == python->id) return true;
  const bool is_sent = size <= usual_lines ? send_python_notice(walker, size, usual_lines)
                                           : send_python_notice(walker, size, most_lines);
  if (is_sent) *described = python->id;
  return is_sent;
}

// Where the instructions start that a frame runs. The array of copies starts with its length.
static __always_inline uint64_t python_body(const struct Walker* walker, uint64_t code,
                                            uint32_t copy) {
  const struct PythonLayout* layout = &python_of(walker->walk)->layout;
  if (layout->code_copies == 0) return code + layout->code_body;
  return user_word(walker, user_word(walker, code + layout->code_copies) + 8 + 8ULL * copy);
}

static __noinline bool add_python_frame(const struct Walker* walker, uint64_t code,
                                        uint64_t instruction, uint32_t copy) {
  constexpr uint64_t last_index = (1 << python_instruction_bits) - 1;
  struct Walk* walk = walker->walk;
  const struct PythonWalk* python = python_of(walk);
  const struct PythonLayout* layout = &python->layout;
  if (!read_user(walker, walk->buffer, python_code_bytes, code) ||
      buffered(walk, layout->object_type) != walk->interpreter.origin + layout->code_type) {
    return false;
  }
  // Code with no first line is one of the evaluator's own trampolines, which tracebacks omit too.
  if ((uint32_t)buffered(walk, layout->code_first_line) == 0) return true;
  if (!identify_python_code(walker)) return false;
  const uint64_t index =
      at_most((instruction + 2 - python_body(walker, code, copy)) / 2, last_index);
  add_interpreted_frame(walk, interpreted_frame_bit | python->id << python_instruction_bits | index,
                        python->group);
  return true;
}

static long read_python_frame(uint64_t round [[maybe_unused]], const struct Walker* walker) {
  constexpr uint64_t reference_tag = 3;  // 3.14 keeps flags in these bits of a reference
  struct Walk* walk = walker->walk;
  struct PythonWalk* python = python_of(walk);
  const struct PythonLayout* layout = &python->layout;
  const uint64_t frame = python->frame;
  if (!read_user(walker, walk->buffer, python_frame_bytes, frame)) return stop;
  python->frame = buffered(walk, layout->frame_previous);
  bool ends_group = (uint8_t)buffered(walk, layout->frame_mark) >= layout->mark_of_entry;
  // To throw into a generator that delegates, 3.11 links its frame in with no call of the
  // evaluator, and with the mark of its last run. A group really ends where the next one's frames
  // begin.
  if (ends_group && !layout->has_entry_frames) {
    const uint64_t outer = user_word(walker, python->cframe + layout->cframe_previous);
    ends_group = python->frame == user_word(walker, outer + layout->cframe_frame);
  }
  // With no room left, the loop goes on only to find the anchor of the last group.
  if (!(ends_group && layout->has_entry_frames) && has_room_for_interpreted(walk) &&
      !add_python_frame(walker, buffered(walk, layout->frame_code) & ~reference_tag,
                        buffered(walk, layout->frame_instruction),
                        buffered(walk, layout->frame_copy))) {
    return stop;
  }
  if (ends_group) {
    const uint64_t anchor = layout->has_entry_frames ? frame : python->cframe;
    // An evaluator that is just starting has not linked its frames yet. What its stack still holds
    // from an earlier call can lead in a circle, and then none of the frames can be trusted.
    if (anchor == python->last_anchor) {
      walk->interpreted_count = 0;
      return stop;
    }
    python->last_anchor = anchor;
    set_anchor(walk, python->group, anchor);
    set_anchor(walk, ++python->group, 0);
    if (!layout->has_entry_frames) {
      python->cframe = user_word(walker, python->cframe + layout->cframe_previous);
    }
  }
  python->is_done = python->frame == 0 || (ends_group && !has_room_for_interpreted(walk));
  return python->is_done ? stop : go_on;
}

static __always_inline bool collect_interpreted_frames(struct Walker* walker) {
  constexpr uint32_t most_threads = 4096;
  constexpr uint32_t most_frames = 4096;
  struct Walk* walk = walker->walk;
  struct PythonWalk* python = python_of(walk);
  const uint32_t table_id = walk->interpreter.table.id;
  const struct PythonLayout* layout = bpf_map_lookup_elem(&python_layouts, &table_id);
  if (!layout) return false;
  bpf_probe_read_kernel(&python->layout, sizeof python->layout, layout);
  python->thread_pointer = kernel_word(walk->task + walk->layout.task_thread_pointer);
  python->interpreter =
      user_word(walker, walk->interpreter.origin + layout->runtime + layout->runtime_interpreters);
  python->thread = python->frame = python->group = python->last_anchor = python->last_file = 0;
  python->is_done = false;
  set_anchor(walk, 0, 0);
  bpf_loop(most_threads, find_python_thread, walker, 0);
  if (python->frame != 0) bpf_loop(most_frames, read_python_frame, walker, 0);
  return python->is_done;
}
