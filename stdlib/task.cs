// Functions about the current task and other tasks. A task is the kernel's record of one thread. In a task,
// the field `pid` is the thread's id, and `tgid` is the id of its process.

// How deeply corescope's PID namespace is nested; the host's is level 0. Only the kernel knows this.
global @__pid_level = curtask.thread_pid.level;

// A `struct pid` holds a task's number in each of the nested namespaces that can see it. This returns the
// number in corescope's namespace, or 0 if the task cannot be seen from there.
fn __local_number($pid) {
  if ($pid == 0 || $pid.level < @__pid_level) { return (uint32)0; }
  $number = $pid.numbers[@__pid_level];
  return $number.ns.ns.inum == __pid_namespace ? (uint32)$number.nr : (uint32)0;
}

fn __current_number($is_thread, $is_initial) {
  if ($is_initial) { return (uint32)($is_thread ? curtask.pid : curtask.tgid); }
  return $is_thread ? task_tid(curtask) : task_pid(curtask);
}

/// The id of a task's process, in corescope's PID namespace.
/// Example: rawtracepoint:sched_switch { @[task_pid(args.next)] = count(); }
fn task_pid($task) {
  if (__pid_namespace == 0) { return (uint32)$task.tgid; }
  return __local_number($task.signal.pids[PIDTYPE_TGID]);
}

// What a user address needs beside it to be named later, when the process may have run another program
// or given its pid to another process. runtime/symbols/process_id.h describes the parts.
fn __process_of($task) {
  $program = (uint64)0;
  $memory = $task.mm;
  if ($memory != 0) {
    $program = (uint64)$memory.context.vdso >> 12 << 32;
    $file = $memory.exe_file;
    if ($file != 0) { $program |= (uint32)$file.f_inode.i_ino; }
  }
  return (task_pid($task), (uint64)$task.group_leader.start_time, $program);
}
fn __current_process() { return __process_of(curtask); }

// The same, for a process of which we may know only the pid.
fn __process($pid) { return ((uint32)$pid, (uint64)0, (uint64)0); }
fn __process_in_probe($pid) { return $pid == pid ? __process_of(curtask) : __process($pid); }

// The kernel's addresses mean the same in every process, so they make one key and not one for each.
fn __process_at($address) { return (int64)$address < 0 ? __process(0) : __process_of(curtask); }

// An iterator reads a thread's stack from the registers that were saved when it last entered the kernel or
// left its CPU. A thread that is running has moved on since.
fn __count_if_running($task) {
  if ($task.on_cpu && $task != curtask) { __lose(stack_running); }
}

/// The id of a task's thread, in corescope's PID namespace.
/// Example: rawtracepoint:sched_switch { @[task_tid(args.next)] = count(); }
fn task_tid($task) {
  if (replaying || __pid_namespace == 0) { return (uint32)$task.pid; }
  return __local_number($task.thread_pid);
}

/// The process id of the current task's parent, or of the given task's parent.
/// Example: profile:hz:99 { @[ppid] = count(); }
fn ppid() { return ppid(curtask); }
fn ppid($task) { return task_pid($task.real_parent); }

/// The name of the current process, or of the given task's process. That is the name of its first thread,
/// whereas `comm` is the name of one thread.
/// Example: profile:hz:99 { @[pcomm] = count(); }
fn pcomm() { return pcomm(curtask); }
fn pcomm($task) { return $task.group_leader.comm; }

/// The id of the first thread of the current process, or of the given task's process.
/// Example: profile:hz:99 { @[leader_tid] = count(); }
fn leader_tid() { return leader_tid(curtask); }
fn leader_tid($task) { return task_tid($task.group_leader); }

/// The name of the first thread of the current process, or of the given task's process. It equals `pcomm`.
/// Example: profile:hz:99 { @[leader_comm] = count(); }
fn leader_comm() { return pcomm(curtask); }
fn leader_comm($task) { return pcomm($task); }

/// A pointer to the task that has this id in corescope's PID namespace, or 0 if there is none.
/// Example: begin { print(find_task(pid).comm); }
fn find_task($id) { return __find_task_at_level($id, __pid_namespace == 0 ? 0 : @__pid_level); }

// The namespace at level 0 is the machine's own.
fn __find_task_at_level($id, $level) {
  // The namespace keeps its ids in an XArray, which is a tree with 64 slots in each node. An entry whose low
  // two bits are 2 points to another node, and any other to the `struct pid`.
  $entry = (uint64)curtask.thread_pid.numbers[$level].ns.idr.idr_rt.xa_head;
  $rest = (uint64)$id;
  while (($entry & 3) == 2 && $entry > 4096) {
    $node = (struct xa_node *)($entry - 2);
    $slot = $rest >> $node.shift;
    $entry = $slot < len($node.slots) ? (uint64)$node.slots[$slot] : 0;
    $rest -= $slot << $node.shift;
  }
  $link = $entry > 4096 && $rest == 0 ? (uint64)((struct pid *)$entry).tasks[0].first : 0;
  return (struct task_struct *)($link != 0 ? $link - offsetof(struct task_struct, pid_links) : 0);
}

/// The next thread of a task's process, or 0 after the last. The first is `$task.group_leader`.
/// Example: begin { $task = curtask.group_leader; while ($task != 0) { print($task.comm); $task = next_thread($task); } }
fn next_thread($task) {
  $node = (uint64)$task.thread_node.next;
  $is_head = $node == (uint64)$task.signal + offsetof(struct signal_struct, thread_head);
  return (struct task_struct *)($is_head || $node == 0 ? 0 : $node - offsetof(struct task_struct, thread_node));
}

fn comm($id) {
  $task = find_task($id);
  return $task != 0 ? $task.comm : "";
}

/// The id of the current task's cgroup, in the unified hierarchy.
/// Example: profile:hz:99 { @[cgroup] = count(); }
fn cgroup() { return __helper(BPF_FUNC_get_current_cgroup_id); }

/// The NUMA node of the current CPU.
/// Example: profile:hz:99 { @[numaid] = count(); }
fn numaid() { return (uint32)__helper(BPF_FUNC_get_numa_node_id); }

/// The kernel's count of timer ticks.
/// Example: begin { print(jiffies); }
fn jiffies() { return __helper(BPF_FUNC_jiffies64); }

/// 1 if the probe interrupted user space, else 0.
/// Example: profile:hz:99 { @[usermode] = count(); }
fn usermode() {
  if (__defined(reg("cs"))) { return (uint8)((reg("cs") & 3) != 0); }
  return (uint8)(__defined(reg("ip")) && (int64)reg("ip") >= 0);
}
