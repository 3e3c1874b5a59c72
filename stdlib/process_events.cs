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

/// The last thread of a process exits. `signal` is the one that has killed it, or else 0, and then
/// `status` is what it has passed to exit.
/// Example: process:ended /args.status != 0/ { printf("%s failed with %d\n", args.name, args.status); }
event process:ended(pid: uint32, name: string, status: int32, signal: int32);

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

// How many threads of a process have found that none is left, by the task of its first thread.
global @__last_threads;

// The code is what wait() gives: the status in the second byte, or the signal in the low seven bits.
fn __exit_code() {
  $whole_process_exits = (curtask.signal.flags & 4) != 0;  // SIGNAL_GROUP_EXIT
  return $whole_process_exits ? curtask.signal.group_exit_code : curtask.group_leader.exit_code;
}

// Threads that exit together may all see the count at 0.
rawtracepoint:sched_process_exit /!replaying && curtask.signal.live.counter == 0 && is_target(curtask)/ {
  if (@__last_threads[(uint64)curtask.group_leader]++ != 0) { return; }
  fire process:ended(pid, pcomm, __exit_code() >> 8 & 0xff, __exit_code() & 0x7f);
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

fn __unrecorded_exit_code() {
  fail("a recording of trace-cmd or perf does not say how a process ended");
  return 0;
}

// Before Linux 6.16 the tracepoint does not say which thread is the last, so the first stands in for it.
tracepoint:sched:sched_process_exit /replaying && is_target(tid)/ {
  if (__defined(args.group_dead) ? args.group_dead : tid == pid) {
    fire process:ended(pid, comm, __unrecorded_exit_code(), __unrecorded_exit_code());
  }
}
