// How to get from a function's frame to its caller's, and the facts about the processor that this
// needs. The stack walker is C, so this header is both C23 and C++.
//
// Registers have their DWARF numbers. The CFA (canonical frame address) is the value that the stack
// pointer had in the caller, just before the call.
#pragma once

#include <stdint.h>

enum FrameKind : uint8_t {
  frame_unknown,    // nothing describes this code, so the walk cannot go on
  frame_outermost,  // nothing called this code: `_start`, or the start of a thread
  frame_plain,      // CFA = base register + offset
  frame_indirect,   // CFA = the word at (base register + offset), plus `addend`
  frame_guessed,    // as plain, but the code only seems to keep a frame pointer
  frame_injected,   // as plain, but the caller was interrupted and made no call
  frame_cloning,    // as plain in the thread that called clone, and outermost in the new one
  frame_signal,     // the kernel saved all the interrupted registers on the stack
};

enum RegisterPlace : uint16_t {
  place_unchanged,
  place_lost,
  place_near_cfa,            // saved `where` words from the CFA
  place_near_frame_pointer,  // saved `where` words from this frame's frame pointer
  place_register,            // held in the register with the number `where`
};

// Where a function keeps the value that a register had in its caller.
struct SavedRegister {
  enum RegisterPlace place;
  int16_t where;
};

// Of the caller's registers, a walk recovers only those that later frames may compute a CFA from.
struct FrameRule {
  enum FrameKind kind;
  uint8_t base;
  int16_t addend;
  int32_t offset;
  struct SavedRegister return_address;
  struct SavedRegister frame_pointer;
  struct SavedRegister second_base;
};

#if defined(__x86_64__) || defined(__wasm__)  // a browser walks no stacks

constexpr uint32_t register_count = 16;
constexpr uint8_t stack_pointer_register = 7;
constexpr uint8_t frame_pointer_register = 6;
constexpr uint8_t second_base_register = 3;  // rbx, in the dynamic loader's lazy binding
constexpr uint8_t result_register = 0;
constexpr uint32_t call_pushes_bytes = 8;
constexpr uint32_t injection_pushes_bytes = 0;  // beyond what a call does
constexpr uint64_t code_address_mask = UINT64_MAX;
constexpr uint32_t plt_header_bytes = 16;

// Which word of the kernel's `struct pt_regs` holds each register. The program counter is last.
constexpr uint32_t pt_regs_words = 21;
constexpr uint8_t pt_regs_order[] = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16};
// The same for the `struct sigcontext` that lies this far above a signal trampoline's stack
// pointer.
constexpr uint32_t sigcontext_offset = 40;
constexpr uint8_t sigcontext_order[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};

// A thread runs 32-bit code if this word of `struct pt_regs`, masked, has this value.
constexpr uint32_t mode_word = 17;
constexpr uint64_t mode_mask = 0xffff;
constexpr uint64_t mode_32_bit = 0x23;

constexpr char thread_pointer_field[] = "thread.fsbase";  // of `struct task_struct`

constexpr struct FrameRule function_entry_rule = {.kind = frame_plain,
                                                  .base = stack_pointer_register,
                                                  .offset = 8,
                                                  .return_address = {place_near_cfa, -1}};

#elif defined(__aarch64__)

constexpr uint32_t register_count = 32;
constexpr uint8_t stack_pointer_register = 31;
constexpr uint8_t frame_pointer_register = 29;
constexpr uint8_t second_base_register = 19;
constexpr uint8_t result_register = 0;
constexpr uint32_t call_pushes_bytes = 0;
// To inject a call, Go's signal handler must overwrite the link register. So it first moves the
// stack pointer down by this much, and saves the register there (pushCall in signal_arm64.go).
constexpr uint32_t injection_pushes_bytes = 16;
constexpr uint64_t code_address_mask = UINT64_MAX >> 16;  // drops a return address's signature
constexpr uint32_t plt_header_bytes = 32;

constexpr uint32_t pt_regs_words = 34;
constexpr uint8_t pt_regs_order[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                     22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
constexpr uint32_t sigcontext_offset = 312;
#define sigcontext_order pt_regs_order

constexpr uint32_t mode_word = 33;
constexpr uint64_t mode_mask = 0x10;
constexpr uint64_t mode_32_bit = 0x10;

constexpr char thread_pointer_field[] = "thread.uw.tp_value";

constexpr struct FrameRule function_entry_rule = {
    .kind = frame_plain, .base = stack_pointer_register, .return_address = {place_register, 30}};

#else
#error "corescope knows the call frames of x86-64 and arm64"
#endif

// On both processors the frame pointer leads to two words: its old value, and the return address.
constexpr struct FrameRule frame_pointer_rule = {.kind = frame_guessed,
                                                 .base = frame_pointer_register,
                                                 .offset = 16,
                                                 .return_address = {place_near_cfa, -1},
                                                 .frame_pointer = {place_near_cfa, -2},
                                                 .second_base = {place_lost, 0}};
