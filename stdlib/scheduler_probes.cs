// Fires the `thread:` and `cpu:` events from the running kernel. recorded_scheduler.cs does it in a replay.

const __TASK_INTERRUPTIBLE = 1;
const __TASK_UNINTERRUPTIBLE = 2;
const __TASK_DEAD = 0x80;       // the state of a thread in its last switch
const __TASK_NOLOAD = 0x400;    // an idle kernel thread, which only ignores signals
const __TASK_STOPPED = 0x800c;  // by a signal, by a debugger or by the freezer

// A deadline task has a priority below 0, and a real-time task one below 100.
fn __is_over_budget($task) {
  if ($task.prio < 0) { return $task.dl.dl_throttled != 0; }
  if (!__defined($task.se.cfs_rq.rq.rt.rt_throttled)) { return false; }
  return $task.prio < 100 && $task.se.cfs_rq.rq.rt.rt_throttled != 0;
}

fn __queued_state($task, $otherwise) {
  if (is_throttled($task)) { return Throttled; }
  return __is_over_budget($task) ? OverBudget : $otherwise;
}

// The kernel marks a task that frees memory, or waits for a page that was evicted while still in use.
fn __lacks_memory($task) {
  return $task.reclaim_state != 0 || (__defined($task.in_memstall) && $task.in_memstall != 0);
}

// Why a task that is off its CPU is not running. `$bits` is the kernel's state, where 0 means runnable.
fn __state_off_cpu($task, $bits) {
  if ($bits == 0) { return __queued_state($task, Preempted); }
  // A task in a frozen cgroup is in an interruptible sleep. One that waits in vfork is `frozen` too.
  if (($bits & __TASK_STOPPED) != 0 || ($task.frozen && ($bits & __TASK_INTERRUPTIBLE) != 0)) { return Stopped; }
  if (__lacks_memory($task)) { return Reclaim; }
  // io_uring sets `in_iowait` whatever it waits for, but its wait can be interrupted and a disk's cannot.
  if (($bits & (__TASK_UNINTERRUPTIBLE | __TASK_NOLOAD)) != __TASK_UNINTERRUPTIBLE) { return Sleeping; }
  return $task.in_iowait ? DiskIO : Uninterruptible;
}

fn __find_task($task) {
  if ($task.exit_state != 0) { return; }
  __find_thread($task, $task.on_cpu ? Running : __state_off_cpu($task, $task.__state), task_cpu($task));
}

begin /is_handled("cpu:online") || __follows_cpus/ {
  for ($cpu : cpus()) { __set_online((uint32)$cpu, true); }
}

// A thread may stay asleep, or on its CPU, for the whole run.
iter:task /!replaying && __follows_switches/ {
  $task = ctx.task;
  if (__follows_cpus && $task.on_cpu && !__has_seen_cpu(task_cpu($task))) {
    __find_on_cpu(task_cpu($task), $task, $task.comm, false);
  }
  if (__follows_threads && is_target($task)) { __find_task($task); }
}

// A pending signal can call off a sleep after `prev_state` was read, and then only the task shows it.
rawtracepoint:sched_switch /!replaying && __follows_switches/ {
  $prev = args.prev;
  $is_runnable = args.preempt || $prev.__state == 0;
  __switch($prev, $prev.__state == __TASK_DEAD, $is_runnable,
           __state_off_cpu($prev, $is_runnable ? 0 : args.prev_state), args.next);
}

rawtracepoint:sched_wakeup, rawtracepoint:sched_wakeup_new /!replaying && __follows_threads && __is_watched(args.p)/ {
  __wake_thread(args.p, args.p.on_cpu, __queued_state(args.p, WaitingAfterWakeup), task_cpu(args.p));
}

// After a missed switch, this keeps the wrong thread from counting as running for more than 2 ms.
profile:hz:499 /!replaying && __follows_switches/ { __check_cpu(curtask); }

rawtracepoint:sched_migrate_task /!replaying && __follows_migrations/ {
  __migrate(args.p, task_cpu(args.p), (uint32)args.dest_cpu);
}

// A process that is moved to another cgroup may join or leave the target.
rawtracepoint:cgroup_attach_task /!replaying && __follows_threads && __target_cgroup != 0/ {
  $task = args.task.group_leader;
  while ($task != 0) {
    if (is_target($task)) { __find_task($task); } else { __end_thread($task, thread_key($task)); }
    $task = next_thread($task);
  }
}

// The task still has its old name here. Exec comes here too, after it has swapped the tids.
rawtracepoint:task_rename /!replaying && (is_handled("thread:renamed") || is_handled("cpu:found"))/ {
  $task = args.task;
  if (is_handled("thread:renamed") && is_target($task)) {
    fire thread:renamed(thread_key($task), task_tid($task), task_pid($task), str(args.comm, 15));
  }
  if ($task == curtask) { __find_on_cpu(cpu, $task, str(args.comm, 15), false); }
}

// At this step of CPU hotplug, which runs on the CPU itself, the scheduler starts or stops using it.
rawtracepoint:cpuhp_enter /!replaying && (is_handled("cpu:o*line") || __follows_cpus) && args.idx == CPUHP_AP_ACTIVE/ {
  __set_online(cpu, args.target >= CPUHP_AP_ACTIVE);
  __find_on_cpu(cpu, curtask, comm, false);
}

rawtracepoint:sched_switch /!replaying && is_handled("thread:throttled") && is_throttled(args.prev)/ {
  __review_queue(first_queued(args.prev));
}

rawtracepoint:sched_update_nr_running_tp /!replaying && is_handled("thread:throttled")/ {
  if (__may_hold_threads((uint32)args.rq.cpu)) { __review_queue(first_queued(args.rq)); }
}

macro __is_woken_by_other(task) { __is_watched(task) && task != curtask }

rawtracepoint:sched_waking /!replaying && is_handled("thread:waking") && __is_woken_by_other(args.p)/ {
  __announce_waking(args.p, curtask);
}

const __tells_wakers = __keeps_history || (!replaying && is_handled("thread:waking"));

rawtracepoint:hrtimer_expire_entry, rawtracepoint:timer_expire_entry /__tells_wakers/ {
  __note_timer(true);
}

rawtracepoint:hrtimer_expire_exit, rawtracepoint:timer_expire_exit /__tells_wakers/ {
  __note_timer(false);
}
