// What the scheduler and the processor know about a task.

/// Whether the probe fired in an interrupt, an NMI or a softirq. The current task is then only the
/// one that was interrupted, and is not the cause of the event.
/// Example: tracepoint:sched:sched_waking { @[in_interrupt ? "(interrupt)" : comm] = count(); }
fn in_interrupt() {
  if (replaying) { return (args.common_flags & 0x58) != 0; }  // TRACE_FLAG_HARDIRQ, SOFTIRQ and NMI
  // The preempt count has fields for the hard interrupts and NMIs under way. Kernels that also count
  // how often interrupts are disabled have moved those fields up by eight bits.
  $hard = __defined(__percpu_offset("local_interrupt_disable_state")) ? 0x7f000000 : 0xff0000;
  $serving_softirq = 0x100;
  if (__defined(curtask.softirq_disable_cnt)) {  // PREEMPT_RT keeps this bit in the task
    if ((curtask.softirq_disable_cnt & $serving_softirq) != 0) { return true; }
  }
  return (__preempt_count() & ($hard | $serving_softirq)) != 0;
}

fn __preempt_count() {
  if (__defined(curtask.thread_info.preempt.count)) { return curtask.thread_info.preempt.count; }  // arm64
  if (__defined(__percpu_offset("pcpu_hot"))) {  // x86, from Linux 6.2 to 6.14
    return (uint32)((struct pcpu_hot *)__this_cpu("pcpu_hot")).preempt_count;
  }
  return *(uint32 *)__this_cpu("__preempt_count");
}

// The address of this CPU's copy of a per-CPU variable. Some kernels do not list their variables in
// kallsyms, but the current task leads to one of them, the run queue, and BTF has their distances.
fn __this_cpu($name) {
  if (!__defined(curtask.se.cfs_rq.rq)) { return (uint64)percpu_kaddr($name); }
  return (uint64)curtask.se.cfs_rq.rq - __percpu_offset("runqueues") + __percpu_offset($name);
}

/// The CPU that a task is running or queued on, or that it last ran on.
/// Example: rawtracepoint:sched_wakeup { @[task_cpu(args.p)] = count(); }
fn task_cpu($task) { return (uint32)$task.thread_info.cpu; }

/// Whether a runnable task is kept off the CPU because its cgroup has used up its CPU quota.
/// Example: rawtracepoint:sched_switch /is_throttled(args.prev)/ { @[args.prev.comm] = count(); }
fn is_throttled($task) {
  // Before Linux 6.18 the cgroup's whole queue is taken off the CPU. Since then each task is throttled by
  // itself, when it next returns to user space. One that is still queued can get no further than that, so it
  // counts too. Real-time tasks, below priority 100, have no quota.
  if (__defined($task.throttled) && $task.throttled) { return true; }
  if (!__defined($task.se.cfs_rq.throttle_count)) { return false; }
  return $task.prio >= 100 && $task.se.cfs_rq.throttle_count > 0;
}

/// The first task in the run queue of a CPU, given as its `struct rq *` or by a task on it; 0 if the
/// queue is empty. Real-time tasks are left out. Use it in the scheduler's tracepoints, where the
/// queue cannot change.
/// Example: rawtracepoint:sched_switch /first_queued(args.next) != 0/ { @ = count(); }
fn first_queued($place) {
  if (__defined($place.cfs_tasks)) { return __queued_task($place, $place.cfs_tasks.next); }
  if (!__defined($place.se.cfs_rq.rq)) { return (struct task_struct *)0; }
  return __queued_task($place.se.cfs_rq.rq, $place.se.cfs_rq.rq.cfs_tasks.next);
}

/// The task after this one in its run queue, or 0. See `first_queued`.
/// Example: rawtracepoint:sched_switch { $task = first_queued(args.next); while ($task != 0) { @[$task.comm] = count(); $task = next_queued($task); } }
fn next_queued($task) {
  if (!__defined($task.se.cfs_rq.rq)) { return (struct task_struct *)0; }
  $node = $task.se.group_node.next;
  $next = __queued_task($task.se.cfs_rq.rq, $node);
  return $next != $task ? $next : (struct task_struct *)0;  // a task in no queue points to itself
}

fn __queued_task($rq, $node) {
  $is_head = (uint64)$node == (uint64)$rq + offsetof(struct rq, cfs_tasks);
  return (struct task_struct *)($is_head ? 0 : (uint64)$node - offsetof(struct task_struct, se.group_node));
}
