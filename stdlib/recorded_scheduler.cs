// Fires the `thread:` and `cpu:` events from a recording of trace-cmd or perf. There are no tasks to point
// to, only their ids and names, and the recorder has chosen the tracepoints.

// A recording may have only one of sched_waking and sched_wakeup, which then stands in for the other.
const __has_waking = is_recorded("sched:sched_waking");
const __waking = __has_waking ? "waking" : "wakeup";
// sched_waking can come just before a thread goes to sleep, which then runs again with no wakeup.
const __may_lack_wakeups = __has_waking && !is_recorded("sched:sched_wakeup");
const __wakeup = __may_lack_wakeups ? "waking" : "wakeup";

global @__recorded_names;  // the tid and name that each thread was last seen with
global @__zombies;         // by tid, the first threads of processes that have ended

// The low byte of `prev_state` has a bit for each letter that ps shows, and none for a runnable thread.
fn __has_ended($letters) { return ($letters & 0x30) != 0; }  // X or Z

fn __recorded_state($letters) {
  if (($letters & 0xff) == 0) { return Preempted; }
  if (($letters & 0xc) != 0) { return Stopped; }            // T or t
  return ($letters & 2) != 0 ? Uninterruptible : Sleeping;  // D
}

// Not every recording has task_rename, so a new name shows when the thread next comes or goes.
fn __notice_name($task) {
  if (!is_handled("thread:renamed") || !__is_followed($task)) { return; }
  $thread = thread_key($task);
  if (@__recorded_names[$thread] == $task) { return; }
  if (has_key(@__recorded_names, $thread)) { fire thread:renamed($thread, $task.pid, __pid_of($task), $task.comm); }
  @__recorded_names[$thread] = $task;
}

// A thread that calls exec waits for its process's first thread to end, and swaps tids with it. Either of
// the two may then leave its CPU, under the other's tid, before sched_process_exec says why.
fn __notice_exec($prev, $has_ended) {
  if ($prev.pid == 0 || __is_last_task($prev)) { return; }
  $noted = __last_task().pid;
  if ($noted == 0) { return; }
  if (@__zombies[$prev.pid] == thread_key($prev) || ($has_ended && __recorded_process($prev.pid) == $noted)) {
    __swap_recorded_tids($noted, $prev.pid);
  }
}

tracepoint:sched:sched_switch /replaying && (__follows_switches || is_handled("thread:renamed"))/ {
  $prev = recorded_task(args.prev_pid, args.prev_comm);
  $next = recorded_task(args.next_pid, args.next_comm);
  $has_ended = __has_ended(args.prev_state);
  __notice_exec($prev, $has_ended);
  __notice_name($prev);
  if (__follows_cpus && __is_last_task($prev) && __last_task() != $prev) {
    __find_on_cpu(cpu, $prev, $prev.comm, false);
  }
  __switch($prev, $has_ended, (args.prev_state & 0xff) == 0, __recorded_state(args.prev_state), $next);
  __notice_name($next);
  if ($has_ended) { delete(@__recorded_names, thread_key($prev)); }
  if ((args.prev_state & 0x20) != 0) { @__zombies[$prev.pid] = thread_key($prev); }
}

tracepoint:sched:sched_process_exec /__follows_switches && is_recorded("sched:sched_process_exec")/ {
  if (args.old_pid == args.pid) { return; }
  if (__is_last_task(recorded_task(args.old_pid, comm))) { __swap_recorded_tids(args.old_pid, args.pid); }
  __find_on_cpu(cpu, recorded_task(args.pid, comm), comm, false);
}

tracepoint:sched:sched_${__wakeup}, tracepoint:sched:sched_wakeup_new /replaying && __follows_threads/ {
  $task = recorded_task(args.pid, args.comm);
  if (!is_target($task)) { return; }
  __notice_name($task);
  __wake_thread($task, args.pid == tid, WaitingAfterWakeup, (uint32)args.target_cpu);
}

tracepoint:sched:sched_migrate_task /replaying && __follows_migrations/ {
  __migrate(recorded_task(args.pid, args.comm), (uint32)args.orig_cpu, (uint32)args.dest_cpu);
}

tracepoint:sched:sched_${__waking} /replaying && is_handled("thread:waking") && is_target(args.pid) && args.pid != tid/ {
  __announce_waking(recorded_task(args.pid, args.comm), recorded_task(tid, comm));
}

const __has_timers = is_handled("thread:waking") && is_recorded("timer:hrtimer_expire_exit");
tracepoint:timer:hrtimer_expire_entry /__has_timers/ { __note_timer(true); }
tracepoint:timer:hrtimer_expire_exit /__has_timers/ { __note_timer(false); }
