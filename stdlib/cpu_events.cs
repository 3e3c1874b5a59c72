// The `cpu:` events, which say what each CPU runs. They fire for every task, whatever the target is.
//
// A switch names the task that leaves, which should be the one that the CPU's last switch brought in. This
// file checks that, for the `thread:` events too, and so notices the switches that were missed.

/// A CPU goes from one thread to the next. `thread`, `tid`, `name` and `is_target` describe the next one,
/// as in the `thread:` events. The idle task has the thread 0.
/// Example: cpu:switch /args.thread == 0/ { @goes_idle[args.cpu] = count(); }
event cpu:switch(cpu: uint32, thread: uint64, tid: uint32, name: string, is_target: bool,
                 prev_thread: uint64, prev_tid: uint32, prev_name: string, prev_has_ended: bool);

/// Says what a CPU runs where no switch does: when the run starts, when the CPU comes online, when the
/// thread gets a new name or tid, and, with `is_late` set, after a switch was missed.
/// Example: cpu:found, cpu:switch { @runs[args.cpu] = args.name; }
event cpu:found(cpu: uint32, thread: uint64, tid: uint32, name: string, is_target: bool, is_late: bool);

/// A thread moves from the run queue of `from` to that of `cpu`.
/// Example: cpu:migration { @arrivals[args.cpu] = count(); }
event cpu:migration(cpu: uint32, thread: uint64, tid: uint32, name: string, is_target: bool, from: uint32);

/// The scheduler starts to use a CPU. When the run starts, this fires for each CPU that is online.
/// Example: cpu:online { printf("CPU %d is online\n", args.cpu); }
event cpu:online(cpu: uint32);

/// The scheduler stops using a CPU. Until `cpu:online`, no `cpu:switch` or `cpu:found` fires for it.
/// Example: cpu:offline { printf("CPU %d is offline\n", args.cpu); }
event cpu:offline(cpu: uint32);

const __follows_cpus = is_handled("cpu:switch") || is_handled("cpu:found");
const __follows_switches = __follows_cpus || __follows_threads;
const __follows_migrations = is_handled("*:migrat*") || is_handled("thread:throttled");

// By CPU:
global @__is_online;
global @__task_on;      // what the last switch brought in
global @__thread_on;    // its thread, if `thread:` follows it, and otherwise 0
global @__mark_on;      // its __mark(), or 0 before the CPU's first event
global @__checked_at;   // a time at which those were still true

// This form of a key lets the compiler see that an array will do for the map.
macro __cpu_index(number) { (uint64)(uint32)number % ncpus }

fn __thread_or_idle($task) { return $task.pid != 0 ? thread_key($task) : 0; }
fn __is_cpu_online($cpu) { return replaying || @__is_online[__cpu_index($cpu)]; }

fn __set_online($cpu, $is_online) {
  if (__follows_cpus && !replaying) { @__is_online[__cpu_index($cpu)] = $is_online; }
  if ($is_online) { fire cpu:online($cpu); } else { fire cpu:offline($cpu); }
}

// Tells one turn of a task on a CPU from any other. The kernel counts each task's switches, so this even
// shows that a task has left and come back. In a switch, the count of the task that leaves is already up.
macro __mark(task, is_leaving) { replaying ? thread_key(task) + 1 : (uint64)task + task.nvcsw + task.nivcsw - is_leaving }

fn __note_task(task, thread) {
  @__task_on[cpu] = task;
  @__thread_on[cpu] = thread;
  @__mark_on[cpu] = __mark(task, false);
  if (__follows_cpus || replaying) { @__checked_at[cpu] = firing_time; }
}

fn __last_task() { return @__task_on[cpu]; }
fn __is_last_task($task) { return @__mark_on[cpu] == __mark($task, false); }
fn __has_seen_cpu($cpu) { return @__mark_on[replaying ? $cpu : __cpu_index($cpu)] != 0; }

fn __find_on_cpu($cpu, $task, name, $is_late) {
  if (!__follows_cpus || !__is_cpu_online($cpu)) { return; }
  fire cpu:found($cpu, __thread_or_idle($task), task_tid($task), name, is_target($task), $is_late);
}

// The CPU turns out to be running another task than the one that was noted.
fn __catch_up($task) {
  $is_late = @__mark_on[cpu] != 0;
  $doubt = (int64)(firing_time - @__checked_at[cpu]);
  if (__follows_cpus && $is_late) {
    lose("switch_missed", "a CPU's switch was missed, so its times are not exact", $doubt);
  }
  if (__follows_threads && @__thread_on[cpu] != 0) { __follow_up(@__task_on[cpu], @__thread_on[cpu], $doubt); }
  __find_on_cpu(cpu, $task, $task.comm, $is_late);
}

// A thread has left this CPU unseen. Unless it has turned up since, it still counts as running.
fn __follow_up($task, $thread, $doubt) {
  $was = __record_of($thread);
  $is_elsewhere = replaying ? vanished_tid == 0 : $task.on_cpu && task_cpu($task) != cpu;
  if (__place($was) != __ON_CPU || $is_elsewhere) {
    if (replaying) { __count_miss($doubt); }
    return;
  }
  __count_miss($doubt);
  // A recording does not say what has become of it, so it is found anew at its next event.
  if (replaying || $task.exit_state != 0) {
    __end_thread($task, $thread);
  } else if (!$task.on_cpu) {
    __leave_cpu($task, $thread, $was, $task.__state == 0, __state_off_cpu($task, $task.__state));
  }
}

// `state` is what becomes of `$prev`. It is worked out only if a block reads it.
fn __switch($prev, has_ended, is_runnable, state, $next) {
  // The last switch has worked out the thread that now leaves. But a task can leave a cgroup as it runs.
  $leaving = __follows_threads && !replaying && __target_cgroup == 0 ? (uint64)@__thread_on[cpu] : 0;
  if (__unlikely(@__mark_on[cpu] != __mark($prev, true))) {
    __catch_up($prev);
    $leaving = 0;
  }
  if (__follows_threads) {
    if ($leaving == 0 && __is_followed($prev)) { $leaving = thread_key($prev); }
    if (__unlikely(has_ended)) {
      __end_thread($prev, thread_key($prev));
    } else if ($leaving != 0) {
      __stop_thread($prev, $leaving, is_runnable, state);
    }
  }
  if (is_handled("cpu:switch") && __is_cpu_online(cpu)) {
    fire cpu:switch(cpu, __thread_or_idle($next), task_tid($next), $next.comm, is_target($next),
                    __thread_or_idle($prev), task_tid($prev), $prev.comm, has_ended);
  }
  $thread = __follows_threads && __is_followed($next) ? thread_key($next) : 0;
  __note_task($next, $thread);
  if (__follows_threads && $thread != 0) { __start_thread($next, $thread); }
}

// Makes sure that the task which a timer has interrupted is known to be running.
fn __check_cpu($task) {
  $thread = __follows_threads && __is_followed($task) ? thread_key($task) : 0;
  if (!__is_last_task($task)) { __catch_up($task); }
  __note_task($task, $thread);
  @__checked_at[cpu] = firing_time;
  if (!__follows_threads || $thread == 0) { return; }
  $was = __record_of($thread);
  if ($was == 0 || __place($was) == __ON_CPU) { return; }
  if (!__is_queued($was)) { __lose_track($was); }
  __enter_cpu($task, $thread, $was);
}

fn __migrate($task, $from, $cpu) {
  fire cpu:migration($cpu, thread_key($task), task_tid($task), $task.comm, is_target($task), $from);
  if (!(is_handled("thread:migrated") || __tells_held) || !__is_watched($task)) { return; }
  if (__tells_held && @__has_held[__cpu_index($from)]) { @__has_held[__cpu_index($cpu)] = true; }
  fire thread:migrated(thread_key($task), task_tid($task), __pid_of($task), $task.comm, $from, $cpu);
}
