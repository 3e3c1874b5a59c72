// The `process:` events, for the processes of the target.

/// A process is born, with its parent's name. This fires in the parent, and also if only that is the target.
/// Example: process:started { printf("%d has started %d\n", args.parent, args.pid); }
event process:started(pid: uint32, name: string, parent: uint32);

/// A process has begun to run the program at `path`, and has taken its name.
/// Example: process:exec { printf("%d runs %s\n", args.pid, args.path); }
event process:exec(pid: uint32, name: string, path: string);

/// A signal is sent to a process or to one of its threads. `sender` is the process that was running, which
/// for a fault is the receiver itself. It is 0 if the signal comes from an interrupt, as a timer's does.
/// Example: process:signalled { printf("%s gets %s from %d\n", args.name, signal_name(args.signal), args.sender); }
event process:signalled(pid: uint32, name: string, signal: int32, sender: uint32);

/// A process sends a signal, with kill, tgkill, sigqueue or a pidfd. This fires in the sender, if that or the `receiver`
/// is the target, and once for each process of a group. If `error` is an errno or the signal is 0, nothing was sent:
/// `receiver` is then the id that the sender gave, or 0 for a pidfd, and has no name.
/// Example: process:kill /args.signal == 9/ { printf("%s kills %s\n", args.name, args.receiver_name); }
event process:kill(pid: uint32, name: string, signal: int32, receiver: int32, receiver_name: string, error: int32);

/// The last thread of a process exits. `signal` is the one that has killed it, or else 0, and then
/// `status` is what it has passed to exit. It has `lived` so many nanoseconds since its fork.
/// Example: process:ended /args.status != 0/ { printf("%s failed with %d\n", args.name, args.status); }
event process:ended(pid: uint32, name: string, status: int32, signal: int32, has_dumped_core: bool, parent: uint32,
                    lived: uint64);

rawtracepoint:sched_process_fork /!replaying && args.child.pid == args.child.tgid/ {
  if (is_target(args.parent) || is_target(args.child)) {
    fire process:started(task_pid(args.child), args.child.comm, task_pid(args.parent));
  }
}

rawtracepoint:sched_process_exec /!replaying && is_target(curtask)/ {
  fire process:exec(pid, comm, str(args.bprm.filename));
}

fn __sender() { return in_interrupt ? (uint32)0 : pid; }

rawtracepoint:signal_generate /!replaying && is_target(args.task)/ {
  fire process:signalled(task_pid(args.task), pcomm(args.task), args.sig, __sender());
}

// The codes SI_USER, SI_QUEUE and SI_TKILL.
fn __is_sent_by_call($code) { return $code == 0 || $code == -1 || $code == -6; }

// In place of a pointer, `$info` is 1 for a signal of the kernel's own, and 0 for one that only names the current
// task as its sender. That is so for SIGPIPE, for those that an exit causes, and in newer kernels for kill too.
fn __is_sent_by_process($info) {
  if ((uint64)$info != 0) { return (uint64)$info != 1 && __is_sent_by_call($info.si_code); }
  $is_exiting = (curtask.flags & 4) != 0;  // PF_EXITING
  return !in_interrupt && !$is_exiting && current_syscall == (in_32_bit_call() ? 37 : syscall_number("kill"));
}

rawtracepoint:signal_generate /!replaying && __is_sent_by_process(args.info)/ {
  // A full queue fails the call, which the probes below report.
  if (args.result != TRACE_SIGNAL_OVERFLOW_FAIL && (is_target(curtask) || is_target(args.task))) {
    fire process:kill(pid, pcomm, args.sig, task_pid(args.task), pcomm(args.task), 0);
  }
}

fn __note_unsent_signal(receiver, $signal, $result) {
  if (($result < 0 || (int32)$signal == 0) && is_target(curtask)) {
    fire process:kill(pid, pcomm, (int32)$signal, (int32)receiver, "", -$result);
  }
}

tracepoint:syscalls:"sys_exit_{kill,tkill,rt_sigqueueinfo}" /!replaying/ {
  __note_unsent_signal(syscall_argument(0), syscall_argument(1), args.ret);
}

tracepoint:syscalls:"sys_exit_{tgkill,rt_tgsigqueueinfo}" /!replaying/ {
  __note_unsent_signal(syscall_argument(0), syscall_argument(2), args.ret);
}

tracepoint:syscalls:sys_exit_pidfd_send_signal /!replaying/ { __note_unsent_signal(0, syscall_argument(1), args.ret); }

// How many threads of a process have found that none is left, by the task of its first thread.
global @__last_threads;

// The code is what wait() gives: the status in the second byte, or the signal in the low seven bits
// and above them whether it has dumped core.
fn __exit_code() {
  $whole_process_exits = (curtask.signal.flags & 4) != 0;  // SIGNAL_GROUP_EXIT
  return $whole_process_exits ? curtask.signal.group_exit_code : curtask.group_leader.exit_code;
}

// Threads that exit together may all see the count at 0.
rawtracepoint:sched_process_exit /!replaying && curtask.signal.live.counter == 0 && is_target(curtask)/ {
  if (@__last_threads[(uint64)curtask.group_leader]++ != 0) { return; }
  fire process:ended(pid, pcomm, __exit_code() >> 8 & 0xff, __exit_code() & 0x7f, (__exit_code() & 0x80) != 0, ppid,
                     nsecs(monotonic) - curtask.group_leader.start_time);
}

rawtracepoint:sched_process_free /!replaying/ { delete(@__last_threads, (uint64)arg0); }

// This tracepoint fires for new threads too.
tracepoint:sched:sched_process_fork /replaying && __recorded_process(args.child_pid) == args.child_pid/ {
  if (is_target(tid) || is_target(args.child_pid)) { fire process:started(args.child_pid, comm, pid); }
}

tracepoint:sched:sched_process_exec /replaying && is_target(args.pid)/ {
  fire process:exec(args.pid, comm, args.filename);
}

tracepoint:signal:signal_generate /replaying && is_target(args.pid)/ {
  fire process:signalled(__recorded_process(args.pid), args.comm, args.sig, __sender());
}

tracepoint:signal:signal_generate /replaying && __is_sent_by_call(args.code) && (is_target(tid) || is_target(args.pid))/ {
  fire process:kill(pid, comm, args.sig, __recorded_process(args.pid), args.comm, 0);
}

fn __unrecorded_ending() {
  fail("a recording of trace-cmd or perf does not say how a process ended");
  return 0;
}

// Before Linux 6.16 the tracepoint does not say which thread is the last, so the first stands in for it.
tracepoint:sched:sched_process_exit /replaying && is_target(tid)/ {
  if (__defined(args.group_dead) ? args.group_dead : tid == pid) {
    fire process:ended(pid, comm, __unrecorded_ending(), __unrecorded_ending(), __unrecorded_ending() != 0,
                       __unrecorded_ending(), __unrecorded_ending());
  }
}
