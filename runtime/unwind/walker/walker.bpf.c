// Walks a thread's user stack inside the probe, so that `ustack` is a value like any other. This is
// compiled to BPF at build time, and linked only into scripts that use `ustack`.
//
// The walk starts from the registers that the kernel saved when the thread entered it. For each
// frame it finds the rule of the program counter (tables.h), and the rule gives the caller's
// registers. A return address becomes a frame only if it lies in executable memory. Wherever the
// walk cannot go on, the stack ends in `incomplete_frame`.
#include "runtime/unwind/walker/interpreters.h"
#include "runtime/unwind/walker/outer_frames.h"
#include "runtime/unwind/walker/tables.h"

// Stands for a register or a return address that cannot be recovered. No code and no
// stack is at this address, so the walk fails where it uses the value.
constexpr uint64_t lost = 1;

static __noinline uint64_t stack_word(const struct Walker* walker, uint64_t address) {
  constexpr uint64_t page = 4096;  // the page after this one may not be mapped
  struct Walk* walk = walker->walk;
  if (address % 8 != 0) return lost;
  if (address - walk->window_start >= walk->window_bytes) {
    const uint64_t bytes = at_most(page - address % page, sizeof walk->window);
    walk->window_bytes = 0;
    if (!read_user(walker, walk->window, bytes, address)) return lost;
    walk->window_start = address;
    walk->window_bytes = bytes;
  }
  return walk->window[wrap((address - walk->window_start) / 8, window_words)];
}

static __always_inline uint64_t register_value(const struct Walker* walker, uint64_t number) {
  const struct Walk* walk = walker->walk;
  number = wrap(number, register_count);
  if (!(walk->known >> number & 1)) return lost;
  const uint64_t value = walk->registers[number];
  return walk->on_stack >> number & 1 ? stack_word(walker, value) : value;
}

// `order` says which word of `buffer` holds each register.
static __always_inline void take_all_registers(struct Walk* walk, const uint8_t* order) {
#pragma unroll
  for (uint32_t i = 0; i < register_count; ++i) walk->registers[i] = walk->buffer[order[i]];
  walk->pc = walk->buffer[order[register_count]];
  walk->known = UINT32_MAX;
  walk->on_stack = 0;
  walk->is_interrupted = true;
}

// Gives the register the value that it has in the caller. `base` is what the CFA was computed from.
static __always_inline void recover(struct Walk* walk, uint32_t number, struct SavedRegister saved,
                                    uint64_t cfa, uint64_t base) {
  if (saved.place == place_unchanged) return;
  const bool base_is_frame_pointer = walk->rule.base == frame_pointer_register;
  if (saved.place == place_near_cfa) {
    walk->registers[number] = cfa + 8 * saved.where;
  } else if (saved.place == place_near_frame_pointer && base_is_frame_pointer) {
    walk->registers[number] = base + 8 * saved.where;
  } else {
    walk->registers[number] = lost;
  }
  walk->known |= 1U << number;
  walk->on_stack |= 1U << number;
}

// Follows a rule that has a CFA.
static __always_inline long return_to_caller(const struct Walker* walker) {
  constexpr uint64_t largest_guessed_frame = 1 << 20;
  struct Walk* walk = walker->walk;
  const struct FrameRule* rule = &walk->rule;
  const uint64_t base = register_value(walker, rule->base);
  if (base == lost) return stop;
  // Code that keeps no frame pointer may have anything in that register.
  const uint64_t frame_bytes = base - walk->registers[stack_pointer_register];
  if (rule->kind == frame_guessed && frame_bytes > largest_guessed_frame) return stop;
  uint64_t cfa = base + rule->offset;
  if (rule->kind == frame_indirect) cfa = stack_word(walker, cfa) + rule->addend;

  const struct SavedRegister link = rule->return_address;
  if (link.place == place_near_cfa) {
    walk->pc = stack_word(walker, cfa + 8 * link.where);
  } else if (link.place == place_register) {
    walk->pc = register_value(walker, link.where);
  } else {
    return stop;
  }
  walk->pc &= code_address_mask;
  walk->is_interrupted = rule->kind == frame_injected;
  recover(walk, frame_pointer_register, rule->frame_pointer, cfa, base);
  recover(walk, second_base_register, rule->second_base, cfa, base);
  walk->known &=
      1U << stack_pointer_register | 1U << frame_pointer_register | 1U << second_base_register;
  if (injection_pushes_bytes != 0 && rule->kind == frame_injected) {
    // An interrupted function that has no frame returns through the link register.
    const uint32_t link_register = wrap(function_entry_rule.return_address.where, register_count);
    recover(walk, link_register, (struct SavedRegister){place_near_cfa, 0}, cfa, base);
    cfa += injection_pushes_bytes;
  }
  walk->registers[stack_pointer_register] = cfa;
  *bound(walk, walk->request.count) = cfa;
  // Some runtimes mark the bottom of a stack with a return address of zero.
  return walk->pc == 0 && rule->kind != frame_guessed ? end_with(walk, stack_whole) : go_on;
}

static __always_inline long return_from_signal(const struct Walker* walker) {
  struct Walk* walk = walker->walk;
  const uint64_t context = walk->registers[stack_pointer_register] + sigcontext_offset;
  if (!read_user(walker, walk->buffer, 8 * (register_count + 1), context)) return stop;
  take_all_registers(walk, sigcontext_order);
  *bound(walk, walk->request.count) = walk->registers[stack_pointer_register];
  return go_on;
}

// The kernel's return probes replace a return address with that of a trampoline, and keep the real
// one in a list in the task, with the stack pointer that the probed function started with.
__weak __noinline int undo_return_probe(struct Walk* walk) {
  constexpr uint32_t most_pending = 64;  // the kernel's MAX_URETPROBE_DEPTH
  if (!walk) return false;
  const struct KernelLayout* layout = &walk->layout;
  const uint64_t on_entry = walk->registers[stack_pointer_register] - call_pushes_bytes;
  uint64_t pending =
      kernel_word(kernel_word(walk->task + layout->task_utask) + layout->utask_returns);
#pragma nounroll
  for (uint32_t i = 0; i < most_pending && pending != 0; ++i) {
    if (kernel_word(pending + layout->return_stack) == on_entry) {
      walk->pc = kernel_word(pending + layout->return_address);
      return true;
    }
    pending = kernel_word(pending + layout->return_next);
  }
  return false;
}

// A uprobe replaces an instruction with a breakpoint, and has the thread step through a copy of it
// in a page of the kernel's. This moves `pc` from the copy back to the original.
static __always_inline bool undo_single_step(struct Walk* walk) {
  constexpr uint64_t longest_instruction = 15;
  const struct KernelLayout* layout = &walk->layout;
  const uint64_t utask = kernel_word(walk->task + layout->task_utask);
  const uint64_t distance = walk->pc - kernel_word(utask + layout->utask_copy_address);
  if (distance > longest_instruction) return false;
  walk->pc = kernel_word(utask + layout->utask_probed_address) + distance;
  return true;
}

static __always_inline bool holds(const struct Mapping* mapping, uint64_t address) {
  return address - mapping->start < mapping->end - mapping->start;
}

// Most stacks go back and forth between a program and one library, so two mappings are kept.
__weak __noinline int enter_mapping(struct Walk* walk) {
  if (!walk) return 0;
  const struct Mapping before = walk->last_mapping;
  walk->last_mapping = walk->mapping;
  walk->mapping = before;
  if (!holds(&walk->mapping, walk->pc)) find_mapping(walk);
  if (walk->mapping.kind == code_kernel &&
      (walk->is_interrupted ? undo_single_step(walk) : undo_return_probe(walk))) {
    find_mapping(walk);
  }
  return 0;
}

// Records the frame at hand, and sets `rule` to its rule.
static __always_inline long record_frame(struct Walk* walk) {
  if (!holds(&walk->mapping, walk->pc) || walk->mapping.kind == code_kernel) enter_mapping(walk);
  const bool is_code = walk->mapping.kind != code_none && walk->mapping.kind != code_kernel;
  if (walk->pc == 0 || (!is_code && !walk->is_interrupted)) return stop;
  if (walk->request.count == walk->request.depth) return end_with(walk, stack_full);
  walk->request.frames[wrap(walk->request.count++, walk_slots)] = walk->pc | walk->mapping.mark;
  *bound(walk, walk->request.count) = 0;
  walk->is_generated = walk->mapping.kind == code_generated;

  if (walk->mapping.kind == code_file) {
    find_rule(walk);
  } else if (walk->mapping.kind == code_generated) {
    walk->rule = frame_pointer_rule;
  } else {
    return end_with(walk, walk->mapping.kind == code_late ? stack_table_late : stack_broken);
  }
  return go_on;
}

// Moves from the frame at hand to its caller. A plain `stop` leaves the stack broken.
static long step(uint64_t round, const struct Walker* walker) {
  struct Walk* walk = walker->walk;
  if (round == 0 && walk->request.is_returning) {
    walk->rule = function_entry_rule;  // a function leaves the stack as it found it
  } else if (record_frame(walk) == stop) {
    return stop;
  }
  switch (walk->rule.kind) {
    case frame_unknown:
      return stop;
    case frame_outermost:
      return end_with(walk, stack_whole);
    case frame_signal:
      return return_from_signal(walker);
    case frame_cloning:
      if (walk->registers[result_register] == 0) return end_with(walk, stack_whole);
      break;
    case frame_plain:
    case frame_indirect:
    case frame_guessed:
    case frame_injected:
      break;
  }
  return return_to_caller(walker);
}

// False if the task has no user stack: it is a kernel thread or one of io_uring's workers, it has
// given up its memory in exit, or exec has not yet set up the new program.
static __always_inline bool start_walk(struct Walk* walk, struct task_struct* task) {
  constexpr uint64_t pf_io_worker = 0x10;
  constexpr uint64_t pf_kthread = 0x200000;
  const struct WalkerShared* state = shared();
  if (!state) return false;
  const struct KernelLayout* layout = &walk->layout;
  bpf_probe_read_kernel(&walk->layout, sizeof walk->layout, &state->layout);
  // The verifier allows no arithmetic on this pointer, and forgets that it is one in a map.
  *(volatile uint64_t*)&walk->task = (uint64_t)task;
  const uint64_t address = *(volatile uint64_t*)&walk->task;
  walk->mm = kernel_word(address + layout->task_mm);
  if (walk->mm == 0 || kernel_word(address + layout->task_flags) & (pf_io_worker | pf_kthread) ||
      kernel_word(walk->mm + layout->mm_start_code) == 0) {
    return false;
  }
  bpf_probe_read_kernel(walk->buffer, 8 * pt_regs_words, (void*)bpf_task_pt_regs(task));
  take_all_registers(walk, pt_regs_order);
  walk->mapping = walk->last_mapping = walk->interpreter = (struct Mapping){};
  walk->window_bytes = 0;
  walk->is_generated = false;
  walk->bounds[0] = walk->registers[stack_pointer_register];
  walk->end = stack_broken;
  return true;
}

// The dynamic loader's entry point has no rule, but its frame is where the process's stack began.
// An entry point pushes at most two words.
static __always_inline bool has_reached_start_of_stack(struct Walk* walk) {
  const uint64_t start = kernel_word(walk->mm + walk->layout.mm_start_stack);
  return start - *bound(walk, walk->request.count - 1) <= 16;
}

// Marks a stack that is not whole. One that has all the frames that were asked for needs no mark.
static __always_inline enum StackEnd finish_walk(struct Walk* walk) {
  struct WalkRequest* request = &walk->request;
  if (walk->end == stack_whole) return stack_whole;
  if (request->count == request->depth) {
    if (!request->marks_full) return stack_whole;
    walk->end = stack_full;
    --request->count;
  }
  request->frames[wrap(request->count++, walk_slots)] = incomplete_frame;
  return walk->end;
}

static __always_inline enum StackEnd walk_stack(struct Walk* walk, struct task_struct* task) {
  struct Walker walker = {walk, task};
  struct WalkRequest* request = &walk->request;
  request->count = 0;
  if (!start_walk(walk, task)) return stack_whole;
  // Only a stack that is printed with names can do with a frame that stands for others.
  if (request->adds_interpreted && request->depth == frames_in_value) request->depth = walk_slots;
  if ((walk->buffer[mode_word] & mode_mask) == mode_32_bit) {
    walk->request.frames[0] = walk->pc;
    walk->request.count = 1;
  } else {
    bpf_loop(walk_slots + 2, step, &walker, 0);
  }
  if (walk->end == stack_broken && has_reached_start_of_stack(walk)) walk->end = stack_whole;
  if (walk->end == stack_broken && walk->is_generated) walk->end = stack_in_jit;
  if (request->adds_interpreted && walk->interpreter.kind != code_none) {
    merge_interpreted_frames(&walker);
  }
  const enum StackEnd end = finish_walk(walk);
  return request->count <= frames_in_value || set_outer_frames_aside(&walker) ? end : stack_full;
}

#ifdef OF_ANOTHER_TASK
// A global function cannot take a task. libbpf tells the verifier that a hidden one is static.
__hidden long walk_stack_of(struct Walk* walk, struct task_struct* task) {
  return walk_stack(walk, task);
}
#else
long walk_own_stack(struct Walk* walk) {
  return walk ? walk_stack(walk, bpf_get_current_task_btf()) : stack_broken;
}
#endif
