// Helps one script run both on the live kernel and under --replay, where there are no tasks to point
// to and the recorder has chosen the events.

/// Whether this is a replay, and the recording has events of this tracepoint. A constant.
/// Example: tracepoint:sched:sched_wakeup /is_recorded("sched:sched_wakeup")/ { @ = count(); }
fn is_recorded($event) {
  // A file may describe events that it does not hold. A wildcard matches only those that it holds.
  return replaying && has_probe(concat("tracepoint:*", $event));
}

/// A stand-in for a task in a replay, made from the fields of an event. It has the fields `pid` and
/// `comm`, and `thread_key` and `task_tid` accept it.
/// Example: tracepoint:sched:sched_switch /replaying/ { @[thread_key(recorded_task(args.next_pid, args.next_comm))] = count(); }
fn recorded_task($tid, $name) { return (pid = (uint32)$tid, comm = substr($name, 0, 15)); }

// How many new threads have had each tid.
global @__births;
// By tid, the keys of the threads that were born in the recording, or have swapped tids by exec. Any other
// thread's key is its tid.
global @__recorded_keys;
global @__tid_on_cpu;
global @__cpu_of_tid;
global @__vanished;

fn __recorded_thread_key($tid) { return (uint64)@__recorded_keys[(uint32)$tid] ?: (uint64)$tid; }

fn __swap_recorded_tids($one, $other) {
  $key = __recorded_thread_key($one);
  @__recorded_keys[(uint32)$one] = __recorded_thread_key($other);
  @__recorded_keys[(uint32)$other] = $key;
}

/// In a replayed `sched_switch`, the tid of a thread that has left this CPU with no recorded switch,
/// or else 0. That happens if an event was lost, or if the thread got another tid by calling exec.
/// Example: tracepoint:sched:sched_switch /replaying && vanished_tid != 0/ { @missed = count(); }
fn vanished_tid() { return (uint32)@__vanished; }

tracepoint:sched:sched_wakeup_new /is_recorded("sched:sched_wakeup_new")/ {
  $tid = (uint32)args.pid;
  @__births[$tid]++;
  @__recorded_keys[$tid] = (uint64)@__births[$tid] << 22 | $tid;
}

tracepoint:sched:sched_switch /is_recorded("sched:sched_switch")/ {
  $expected = @__tid_on_cpu[cpu];
  @__vanished = $expected != (uint32)args.prev_pid && @__cpu_of_tid[$expected] == cpu ? $expected : 0;
  @__tid_on_cpu[cpu] = (uint32)args.next_pid;
  @__cpu_of_tid[(uint32)args.next_pid] = cpu;
}
