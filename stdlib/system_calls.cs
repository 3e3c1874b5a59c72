// The system call that a thread is in. The kernel saves a thread's registers as it enters, so the call
// can be read at any time until it has returned, with no probe on its entry.

macro __calling_task() { probetype == "iter" ? ctx.task : curtask }

macro __entry_registers() { (struct pt_regs *)__task_registers(__calling_task) }

/// The number of the system call that the current thread is in, or -1 if it is in none. In `iter:task`
/// the thread is `ctx.task`.
/// Example: rawtracepoint:sched_switch { @[current_syscall] = count(); }
fn current_syscall() {
  $saved = __entry_registers;
  return (int32)(__defined($saved.orig_ax) ? $saved.orig_ax : $saved.syscallno);
}

/// An argument of that system call, counted from 0. It can still be read at the call's exit.
/// Example: tracepoint:syscalls:sys_exit_read { @bytes_by_descriptor[syscall_argument(0)] = sum(args.ret); }
fn syscall_argument($index) {
  $saved = __entry_registers;
  $is_narrow = __in_32_bit_call(__calling_task);
  return __argument_in($saved, $index, $is_narrow);
}

macro __argument_in(saved, index, $is_narrow) {
  if (!__defined(saved.orig_ax)) {
    let $value = (uint64)(index == 0 ? saved.orig_x0 : saved.regs[index]);  // arm64 puts the result in regs[0]
    $is_narrow ? $value & 0xffffffff : $value
  } else if ($is_narrow) {
    (uint64)(uint32)(index == 0 ? saved.bx : index == 1 ? saved.cx : index == 2 ? saved.dx :
                     index == 3 ? saved.si : index == 4 ? saved.di : saved.bp)
  } else {
    (uint64)(index == 0 ? saved.di : index == 1 ? saved.si : index == 2 ? saved.dx :
             index == 3 ? saved.r10 : index == 4 ? saved.r8 : saved.r9)
  }
}

// All six, as a tuple.
macro __arguments_in(saved, task) {
  let $is_narrow = __in_32_bit_call(task);
  (__argument_in(saved, 0, $is_narrow), __argument_in(saved, 1, $is_narrow), __argument_in(saved, 2, $is_narrow),
   __argument_in(saved, 3, $is_narrow), __argument_in(saved, 4, $is_narrow), __argument_in(saved, 5, $is_narrow))
}

/// Whether the current system call is a 32-bit one, whose number `syscall_name` would misread.
/// Example: tracepoint:raw_syscalls:sys_enter /!in_32_bit_call()/ { @[syscall_name(args.id)] = count(); }
fn in_32_bit_call() { return __in_32_bit_call(curtask); }

macro __in_32_bit_call(task) {
  // The first is x86's flag, and the second arm64's.
  __defined(task.thread_info.status) ? (task.thread_info.status & 2) != 0 : (task.thread_info.flags & 1 << 22) != 0
}
