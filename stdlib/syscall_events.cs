// The `syscall:` events, for the threads of the target.

/// A thread enters a system call. `arguments` is a tuple of six numbers, and `call` is text like
/// `read(3</etc/passwd>, 0x7ffd5000, 4096)`. A call of a 32-bit program has a number from 1 << 40 on.
/// Example: syscall:entered { @[args.name] = count(); }
event syscall:entered(number: int64, name: string, arguments, call);

/// A system call returns. `error` is its error number or 0, and `call` is text like `close(3</etc/passwd>) = 0`.
/// It `took` so many nanoseconds, or 0 if its entry was not seen: it began before the run, or seccomp denied it.
/// Example: syscall:returned /args.error != 0 && pid == cpid/ { print(args.call); }
event syscall:returned(number: int64, name: string, arguments, result: int64, error: int32, took: int64, call);

/// As the run starts, a thread is asleep in a system call. Its `call` has only numbers and flags, and `comm`, `pid`
/// and `tid` are not the thread's.
/// Example: syscall:found { printf("%d waits in %s\n", args.tid, args.name); }
event syscall:found(number: int64, name: string, tid: uint32, pid: uint32, comm: string, call);

global @__entered_call;
// A thread that calls exec takes over the tid of its process's first thread, so it is known by its task.
global @__entered_exec;

fn __call_name($number) { return $number >= __32_BIT_CALL / 2 ? "(32-bit call)" : syscall_name($number); }
fn __call_error($result) { return is_err($result) ? (int32)-$result : (int32)0; }
fn __is_exec($number) { return $number == syscall_number("execve") || $number == syscall_number("execveat"); }

// The 32-bit calls are fork, clone, vfork and clone3, which have the same numbers on x86 and on Arm. Only
// x86-64 also has a fork and a vfork, 57 and 58.
fn __is_fork($number) {
  $other = $number - __32_BIT_CALL;
  $is_x86 = syscall_number("clone") == 56;
  return $other == 2 || $other == 120 || $other == 190 || $other == 435 || $number == syscall_number("clone") ||
         $number == syscall_number("clone3") || ($is_x86 && ($number == 57 || $number == 58));
}

// Some of a call can be read only at its entry, such as the path of a descriptor that it closes.
macro __keeps_entries() { is_handled("syscall:returned", "call") }
macro __captures_entries() { __keeps_entries || is_handled("syscall:entered", "call") }

// A script that printed corescope's own calls would never stop printing.
global @__tracer;
begin /!replaying/ { @__tracer = pid; }
macro __is_traced() { is_target(curtask) && ((has_target && __target_cgroup == 0) || pid != @__tracer) }

rawtracepoint:sys_enter /!replaying && (is_handled("syscall:entered") || is_handled("syscall:returned")) && __is_traced/ {
  $number = (int64)(int32)args.id + (in_32_bit_call() ? __32_BIT_CALL : 0);
  if (@__is_skipped_call[__call_slot($number)]) { return; }
  $call = __captures_entries ? __empty_capture() : 0;
  $used = (int64)8 * __CAPTURE_WORDS;
  $is_complete = true;
  if (__captures_entries) {
    $occasions = __AT_ENTRY;
    __set_capture_words($call, 0, __CAPTURE_WORDS, __capture_words(__arguments_in(args.regs, curtask)));
    $is_complete = __follow_plan($call, $used, $number, $occasions);
  }
  fire syscall:entered($number, __call_name($number), __arguments_in(args.regs, curtask),
                       __syscall_text(__AS_ENTERED, $number, 0, __captured($call, $used)));
  if (!is_handled("syscall:returned")) { return; }
  @__entered_call[tid(init)] = (number = $number, since = nsecs(monotonic), is_complete = $is_complete, used = $used,
                                capture = __keeps_entries ? __captured($call, $used) : 0);
  if (tid(init) != pid(init) && __is_exec($number)) { @__entered_exec[curtask] = @__entered_call[tid(init)]; }
}

// Finishes the capture of the entry. A page that was not in memory then has been read by the kernel since.
macro __returned_call($entry, $result, registers) {
  let $call = __empty_capture();
  let $used = (int64)8 * __CAPTURE_WORDS;
  let $occasions = is_err($result) ? 0 : __AT_EXIT;
  if ($entry.since == 0) {
    __set_capture_words($call, 0, __CAPTURE_WORDS, __capture_words(__arguments_in(registers, curtask)));
  } else {
    $used = __read_into($call, 0, $entry.capture, $entry.used, __CAPTURE_ROOM);
  }
  __set_capture_words($call, __RESULT_WORD, 1, (result = $result));
  if ($entry.is_complete) {
  } else if ($result == 0 && __is_exec($entry.number)) {
    let $memory = curtask.mm;  // the path of the program follows its environment
    __set_capture_words($call, __LOADED_WORDS, 3, ($memory.env_end, $memory.arg_start, $memory.arg_end - $memory.arg_start));
    $occasions = __AFTER_EXEC;
  } else {
    $occasions |= __AT_ENTRY | ($entry.since != 0 ? __AGAIN_AT_EXIT : 0);
  }
  __follow_plan($call, $used, $entry.number, $occasions);
  __syscall_text(__AS_RETURNED, $entry.number, $result, __captured($call, $used))
}

// A call that was entered in the target is reported even if the thread has left the target's cgroup since.
macro __was_traced() { __target_cgroup != 0 && has_key(@__entered_call, tid(init)) }

rawtracepoint:sys_exit /!replaying && is_handled("syscall:returned") && (__is_traced || __was_traced)/ {
  $result = (int64)args.ret;
  $entry = @__entered_call[tid(init)];
  delete(@__entered_call, tid(init));
  if ($entry.since == 0) {
    $id = (int64)current_syscall;
    $number = $id + (in_32_bit_call() ? __32_BIT_CALL : 0);
    // A new thread returns from the call that its parent has entered.
    if ($id < 0 || @__is_skipped_call[__call_slot($number)] || ($result == 0 && __is_fork($number))) { return; }
    if (__is_exec($number)) { $entry = @__entered_exec[curtask]; }
    $entry.number = $number;
  }
  if (__is_exec($entry.number)) { delete(@__entered_exec, curtask); }
  $took = $entry.since != 0 ? max((int64)(nsecs(monotonic) - $entry.since), 1) : 0;
  fire syscall:returned($entry.number, __call_name($entry.number), __arguments_in(args.regs, curtask), $result,
                        __call_error($result), $took, __returned_call($entry, $result, args.regs));
}

macro __bare_call(form, number, result, arguments) {
  __syscall_text(form, number, result, __front(arguments, 48, 48))
}

// Kernel threads, the workers of io_uring and threads that are exiting are in no call, although they have registers.
macro __may_wait_in_call(task) { task.__state != 0 && (task.flags & (0x200000 | 0x10 | 0x4)) == 0 }

iter:task /!replaying && is_handled("syscall:found") && is_target(ctx.task) && __may_wait_in_call(ctx.task)/ {
  $number = current_syscall + (__in_32_bit_call(ctx.task) ? __32_BIT_CALL : 0);
  if (current_syscall < 0 || @__is_skipped_call[__call_slot($number)]) { return; }
  $arguments = __zeros(6, 8);
  __set_capture_words($arguments, 0, 6, __arguments_in(__entry_registers, ctx.task));
  fire syscall:found($number, __call_name($number), task_tid(ctx.task), task_pid(ctx.task), ctx.task.comm,
                     __bare_call(__AS_ENTERED, $number, 0, $arguments));
}

// A file of trace-cmd or perf has the numbers of a call, but nothing that they point to.
global @__recorded_call;

fn __six_words($words) { return ($words[0], $words[1], $words[2], $words[3], $words[4], $words[5]); }

tracepoint:raw_syscalls:sys_enter /replaying && is_target(tid)/ {
  if (is_handled("syscall:returned")) { @__recorded_call[tid] = (number = args.id, since = nsecs, arguments = args.args); }
  fire syscall:entered(args.id, syscall_name(args.id), __six_words(args.args),
                       __bare_call(__AS_ENTERED, args.id, 0, args.args));
}

tracepoint:raw_syscalls:sys_exit /replaying && is_handled("syscall:returned") && has_key(@__recorded_call, tid)/ {
  $entry = @__recorded_call[tid];
  delete(@__recorded_call, tid);
  fire syscall:returned($entry.number, syscall_name($entry.number), __six_words($entry.arguments), args.ret,
                        __call_error(args.ret), max((int64)(nsecs - $entry.since), 1),
                        __bare_call(__AS_RETURNED, $entry.number, args.ret, $entry.arguments));
}
