// With -p, the kernel confines uprobes to the target by its first thread. When that thread ends,
// corescope attaches them afresh. These probes report the moment in between as a loss.

global @__first_thread_has_ended;

// Whether a uprobe's block runs, which it always does. Naming the map brings in the probes below.
fn __uprobe_fires($block) {
  if (__confines_uprobes) { $unused = @__first_thread_has_ended; }
  return true;
}

fn __lose_first_thread() {
  if (@__first_thread_has_ended++ == 0) { __lose(first_thread_ended); }
}

// Another thread has called exec, and has taken over the first one's id. `arg1` is its old id.
rawtracepoint:sched_process_exec /pid == target && (uint32)arg1 != tid(init)/ { __lose_first_thread(); }

// Since Linux 6.12, which added this field, the other threads keep their probes until an exec.
rawtracepoint:sched_process_exit /!__defined(((struct uprobe_consumer *)0).cons_node)/ {
  $whole_process_exits = (curtask.signal.flags & 4) != 0;  // SIGNAL_GROUP_EXIT
  if (tid == target && !$whole_process_exits && curtask.signal.live.counter > 0 &&
      curtask.signal.group_exec_task == 0) {
    __lose_first_thread();
  }
}
