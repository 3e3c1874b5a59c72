// The state of one walk, and how the walker reads memory.
//
// The state is in a map's value and not on the BPF stack. The verifier does not track what a map
// holds, so it checks the body of each loop once rather than once for each frame. It checks a
// global function only once too, which is why the larger steps are global and test their pointer
// for null.
#pragma once

#include <linux/bpf.h>
#include <stddef.h>
// libbpf's header needs the kernel's types first.
#include <bpf/bpf_helpers.h>

#include "frontend/program/unwind_abi.h"
#include "runtime/symbols/stack_frames.h"
#include "runtime/unwind/shared_maps.h"

enum CodeKind : uint32_t {
  code_none,       // the address is in no executable mapping
  code_file,       // `table` describes it
  code_late,       // a file whose table is not loaded yet
  code_generated,  // anonymous memory, as a JIT compiler uses
  code_kernel,     // a page that the kernel made for uprobes
};

struct Mapping {
  uint64_t start, end;
  uint64_t origin;  // the address at which the file's offset 0 would be
  uint64_t mark;    // of its file, to be put above each address
  enum CodeKind kind;
  struct FileTable table;
};

constexpr uint32_t window_words = 64;

struct Walk {
  struct WalkRequest request;

  // The thread. Its structs are plain addresses here, which only `kernel_word` reads through.
  struct KernelLayout layout;
  uint64_t task, mm;

  // The frame at hand. A register's bit in `known` says that `registers` has its value, and its bit
  // in `on_stack` that it has only the address of the value. Most saved values are never needed.
  uint64_t pc;
  uint64_t registers[register_count];
  uint32_t known, on_stack;
  bool is_interrupted;  // so `pc` is the next instruction to run, and not a return address
  bool is_generated;    // the last frame that was recorded is in a JIT compiler's code
  struct FrameRule rule;
  struct Mapping mapping, last_mapping;
  struct FileIdentity file;

  // Native frame n takes up the stack from bounds[n] to bounds[n + 1].
  enum StackEnd end;
  uint64_t bounds[walk_slots + 1];

  // See interpreters.h.
  struct Mapping interpreter;
  uint64_t native_count;
  uint64_t native[walk_slots];
  uint64_t interpreted_count, interpreted_taken, native_taken;
  uint64_t interpreted[walk_slots];
  uint16_t group_of[walk_slots];
  uint64_t anchors[walk_slots];
  uint64_t interpreter_state[28];

  uint64_t outer_digest;  // see outer_frames.h

  // A copy of a piece of the stack. One read of it costs little more than the read of a word.
  uint64_t window_start, window_bytes;
  uint64_t window[window_words];
  uint64_t buffer[34];  // for a struct that is being read
};
static_assert(sizeof(struct Walk) <= walk_bytes);

// What a loop's callback gets. Pointers keep their meaning to the verifier only on the BPF stack.
struct Walker {
  struct Walk* walk;
  struct task_struct* task;
};

constexpr long go_on = 0;  // what a callback tells bpf_loop
constexpr long stop = 1;

static __always_inline long end_with(struct Walk* walk, enum StackEnd end) {
  walk->end = end;
  return stop;
}

// `index` modulo a power of two. LLVM would drop a mask that it can prove needless, but the
// verifier cannot follow that proof.
static __always_inline uint64_t wrap(uint64_t index, uint64_t count) {
  asm volatile("" : "+r"(index));
  return index & (count - 1);
}

static __always_inline uint64_t at_most(uint64_t value, const uint32_t limit) {
  asm volatile("if %0 <= %1 goto +1; %0 = %1" : "+r"(value) : "i"(limit));
  return value;
}

static __always_inline uint64_t* bound(struct Walk* walk, uint64_t frame) {
  return &walk->bounds[at_most(frame, walk_slots)];
}

// One step of a digest.
static __always_inline uint64_t stir(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

// 0 if the address cannot be read. A walk reads dozens of words, and the helper would take half of
// its time, so this is a plain load where the kernel allows one. See codegen/reads.cpp.
static __always_inline uint64_t kernel_word(uint64_t address) {
  constexpr uint64_t call_cast =
      BPF_JMP | BPF_CALL | BPF_PSEUDO_KFUNC_CALL << 12 | (uint64_t)cast_function_mark << 32;
  uint64_t record;
  asm volatile("%0 = %1" : "=r"(record) : "i"(cast_record_mark));
  if (record == 0) {
    uint64_t word;
    bpf_probe_read_kernel(&word, sizeof word, (void*)address);
    return word;
  }
  register uint64_t word asm("r0");
  register uint64_t first asm("r1") = address;
  register uint64_t second asm("r2") = record;
  asm volatile(".quad %3\n%0 = *(u64 *)(%0 + 0)"
               : "=r"(word), "+r"(first), "+r"(second)
               : "i"(call_cast)
               : "r3", "r4", "r5");
  return word;
}

// Reading another task's memory may sleep, and the verifier allows that only in some programs. So
// the walker is compiled twice, and this is the difference. A script may link both, so the maps and
// global functions that they have in common are weak.
static __always_inline bool read_user(const struct Walker* walker, void* to, uint64_t size,
                                      uint64_t address) {
#ifdef OF_ANOTHER_TASK
  return bpf_copy_from_user_task(to, size, (void*)address, walker->task, 0) == 0;
#else
  (void)walker;
  return bpf_probe_read_user(to, size, (void*)address) == 0;
#endif
}

// 0 if the address cannot be read.
static __always_inline uint64_t user_word(const struct Walker* walker, uint64_t address) {
  uint64_t word;
  read_user(walker, &word, sizeof word, address);
  return word;
}
