// A name for a thread that does not change while the thread lives.

// The key of each task that has been asked about, by the task's address.
global @__thread_keys;
// A cache that spares most lookups in that hash. It marks some of the tasks that are in the hash, and
// whose start time and tid are still those of their key.
global @__unchanged_keys;

/// A number that stands for one thread, given its task. A tid can be reused by a later thread, and a
/// thread that calls exec swaps tids with its process's first thread; this number does neither.
/// Example: rawtracepoint:sched_switch { @switches[thread_key(args.next)] = count(); }
fn thread_key($task) {
  if (replaying) { return __recorded_thread_key($task.pid); }
  $key = ($task.start_time + 1) << 22 | (uint64)$task.pid;  // a tid has at most 22 bits
  $mark = $key ^ (uint64)$task;
  if (__unlikely(@__unchanged_keys[$key & 1023] != $mark)) {
    // Exec changes the start time too, so the first answer is remembered. Two CPUs that both find
    // the task new work out the same number.
    $first = @__thread_keys[(uint64)$task];
    if ($first == 0) {
      @__thread_keys[(uint64)$task] = $key;
    } else if ($first != $key) {
      return $first;
    }
    @__unchanged_keys[$key & 1023] = $mark;
  }
  return $key;
}

rawtracepoint:sched_process_free /!replaying/ { delete(@__thread_keys, (uint64)arg0); }
