// Which tasks belong to the target of -p, -L, -c or --cgroup.
//
// A task that the flags name directly can be recognised from its task_struct. Two questions need
// more: whether a bare tid, which is all that a tracepoint gives, is the target's, and whether a task
// descends from the target. For those, the probes below keep a list of the target's threads. They are
// attached only in a script that needs the list.

// The address of each thread's task, by the tid that the kernel itself uses.
global @__target_threads;
// With several pids the run outlives some of the processes, and their pids may go to strangers.
global @__reused_pids;

/// Whether -p, -L, -c or --cgroup was given. A constant. Like `is_target`, using it in a kernel probe
/// turns off the automatic filter.
/// Example: begin { print(has_target); }
fn has_target() { return __target_count != 0 || __target_cgroup != 0; }

/// Whether a task, given by its pointer or by a tracepoint's tid field, belongs to the target of -p,
/// -L, -c or --cgroup. It honours --follow-forks and PID namespaces. With no target, every task does.
/// Example: tracepoint:sched:sched_wakeup /is_target(args.pid)/ { @wakeups = count(); }
fn is_target($task) {
  if (!has_target) { return true; }
  if (replaying && __defined($task.comm)) { return __is_target_by_tid($task.pid); }  // a recorded_task
  if (!is_ptr($task)) { return __is_target_by_tid((uint32)$task); }
  if (!__follow_forks) { return __is_named_target($task); }
  return has_key(@__target_threads, (uint32)$task.pid) || __is_named_target($task);
}

fn __is_named_target($task) {
  if (__target_cgroup != 0) { return __is_in_cgroup($task, __target_cgroup); }
  if (__target_thread != 0) { return __is_target_thread($task); }
  $pid = task_pid($task);
  if (__target_count == 1) { return __is_target_pid($pid); }
  return __is_target_pid($pid) && !has_key(@__reused_pids, $pid);
}

fn __is_target_by_tid($tid) {
  if (replaying) {
    return __is_target_pid($tid) || has_key(@__target_threads, $tid) ||
           (__target_thread == 0 && __is_target_pid(__recorded_process($tid)));
  }
  if (__target_cgroup != 0) {
    // Tasks move between cgroups at any time, so no list would stay right. An exiting thread loses
    // its tid before its last switch, and is then found only as the current task.
    $task = $tid == curtask.pid ? curtask : __find_task_at_level($tid, 0);
    return $task != 0 && (__is_named_target($task) || (__follow_forks && has_key(@__target_threads, $tid)));
  }
  if (__target_thread != 0 && !__follow_forks) { return __is_target_tid($tid); }
  return has_key(@__target_threads, $tid);
}

// The filter that -p, -L and --cgroup put on every kernel probe.
fn __fires_for_target() {
  if (probetype == "iter") { return __defined(ctx.task) ? is_target(ctx.task) : true; }
  if (__target_count == 1 && __target_thread == 0 && !__follow_forks) { return __is_target_pid(pid); }
  return is_target(curtask);
}

// Whether the task is named or, with --follow-forks, one of its ancestors is. The chain of parents
// ends at the idle task, whose pid is 0.
fn __descends_from_target($task) {
  $ancestor = $task;
  while (__follow_forks && $ancestor.pid != 0 && !__is_named_target($ancestor)) {
    $ancestor = $ancestor.real_parent;
  }
  return __is_named_target($ancestor);
}

fn __list_thread($task, $belongs) {
  if ($belongs) {
    @__target_threads[(uint32)$task.pid] = (uint64)$task;
  } else {
    delete(@__target_threads, (uint32)$task.pid);
  }
}

iter:task /!replaying && __descends_from_target(ctx.task)/ { __list_thread(ctx.task, true); }

// A task may be born before the iterator has reached its parent, so the list alone cannot decide.
rawtracepoint:task_newtask /!replaying/ {
  $task = (struct task_struct *)arg0;
  if (__target_count > 1 && $task.pid == $task.tgid && __is_target_pid(task_pid($task))) {
    @__reused_pids[task_pid($task)] = true;
  }
  $is_inherited = __follow_forks && has_key(@__target_threads, tid(init));
  __list_thread($task, $is_inherited || __descends_from_target($task));
}

tracepoint:task:task_newtask /replaying/ {
  $is_thread = (args.clone_flags & 0x10000) != 0;  // CLONE_THREAD
  if (is_target(tid) && (__follow_forks || ($is_thread && __target_thread == 0))) {
    @__target_threads[(uint32)args.pid] = 1;
  } else {
    delete(@__target_threads, (uint32)args.pid);
  }
}

// `perf sched record` has this event and not the one above. It fires for new threads too.
tracepoint:sched:sched_process_fork /__follow_forks && is_recorded("sched:sched_process_fork")/ {
  if (is_target(tid)) {
    @__target_threads[(uint32)args.child_pid] = 1;
  } else {
    delete(@__target_threads, (uint32)args.child_pid);
  }
}

// A thread that calls exec has swapped tids with its process's first thread, which has ended.
rawtracepoint:sched_process_exec /!replaying && (uint32)arg1 != tid(init)/ {
  __list_thread(curtask, has_key(@__target_threads, (uint32)arg1) || __is_named_target(curtask));
  delete(@__target_threads, (uint32)arg1);
}

// A task is freed some time after it has ended, and by then its tid may be another's.
rawtracepoint:sched_process_free /!replaying/ {
  $task = (struct task_struct *)arg0;
  if (@__target_threads[(uint32)$task.pid] == (uint64)$task) { __list_thread($task, false); }
}
