// The `memory:` events for page faults, reclaim and the OOM killer. Those of the page cache are in
// page_cache_events.cs.

/// A thread has touched a page that was not mapped, and the kernel has mapped it with no I/O.
/// Example: memory:minor_fault { @[args.name] = count(); }
event memory:minor_fault(pid: uint32, name: string, address: uint64);

/// A thread has touched a page that had to be read from a file or from swap, which `took` so many nanoseconds,
/// or 0 if the start of that was not seen.
/// Example: memory:major_fault { @usecs[args.name] = sum(args.took / 1us); }
event memory:major_fault(pid: uint32, name: string, address: uint64, took: int64);

/// A thread has had to free memory before it could go on, because its cgroup was at a limit (`is_cgroup`) or the
/// machine was short. It freed `bytes`, and that `took` so many nanoseconds, or 0 if the start was not seen.
/// Example: memory:reclaimed { @usecs[args.name] = sum(args.took / 1us); }
event memory:reclaimed(pid: uint32, name: string, is_cgroup: bool, bytes: int64, took: int64);

/// The OOM killer kills a process, which has `bytes` in memory and is in the memory cgroup `cgroup`. This fires
/// in the thread whose request for memory could not be met, so `comm`, `pid` and the stacks are that thread's.
/// Example: memory:oom_kill { printf("%s was killed for %s\n", args.name, comm); }
event memory:oom_kill(pid: uint32, name: string, bytes: int64, cgroup: string);

/// A process that the OOM killer has killed starts to exit. This fires in the victim, so `ustack` is its own.
/// Example: memory:oom_exit { printf("%s died at%s\n", args.name, ustack); }
event memory:oom_exit(pid: uint32, name: string);

// The header of a swap area fills one page.
macro __page_size() { __defined(sizeof(union swap_header)) ? (int64)sizeof(union swap_header) : 4096 }

fn __time_since($start) { return $start != 0 ? (int64)(firing_time - $start) : 0; }

// The first counter ticks when a fault begins, and one of the other two when it has been served. To delete a
// thread's entry after each fault would cost more than the rest, so old entries are left to be pushed out.
let @__fault_began = lruhash(8192);

software:page-faults:1 /is_target(curtask)/ { @__fault_began[tid(init)] = firing_time; }
software:minor-faults:1 /is_target(curtask)/ { fire memory:minor_fault(pid, comm, ctx.addr); }

software:major-faults:1 /is_target(curtask)/ {
  fire memory:major_fault(pid, comm, ctx.addr, __time_since(@__fault_began[tid(init)]));
}

global @__reclaim_began;

fn __end_reclaim($is_cgroup) {
  fire memory:reclaimed(pid, comm, $is_cgroup, (int64)arg0 * __page_size, __time_since(@__reclaim_began[tid(init)]));
  delete(@__reclaim_began, tid(init));
}

rawtracepoint:mm_vmscan_direct_reclaim_begin, rawtracepoint:mm_vmscan_memcg_reclaim_begin /is_target(curtask)/ {
  @__reclaim_began[tid(init)] = firing_time;
}
rawtracepoint:mm_vmscan_direct_reclaim_end /is_target(curtask)/ { __end_reclaim(false); }
rawtracepoint:mm_vmscan_memcg_reclaim_end /is_target(curtask)/ { __end_reclaim(true); }

// The OOM killer sends SIGKILL in the kernel's own name, and then marks its victim. Neither step alone proves a
// kill: the kernel has other reasons for that signal, and also marks a process that is dying already.
macro __is_kill_by_kernel() { args.sig == 9 && (uint64)args.info == 1 }  // SEND_SIG_PRIV

global @__killed_by;  // the task to which each thread has last sent that signal

rawtracepoint:signal_generate /__is_kill_by_kernel && is_target(args.task)/ { @__killed_by[tid(init)] = args.task; }

fn __pages_of($memory, $kind) {
  return __defined($memory.rss_stat.count) ? $memory.rss_stat.count[$kind].counter : $memory.rss_stat[$kind].count;
}

fn __resident_bytes($memory) {
  $pages = __pages_of($memory, MM_ANONPAGES) + __pages_of($memory, MM_FILEPAGES) + __pages_of($memory, MM_SHMEMPAGES);
  return max($pages, 0) * __page_size;
}

fn __memory_cgroup_name($task) { return str($task.cgroups.subsys[memory_cgrp_id].cgroup.kn.name, 128) ?: "/"; }

// Older kernels pass the victim's tid, and newer ones its task.
rawtracepoint:mark_victim /has_key(@__killed_by, tid(init))/ {
  $victim = @__killed_by[tid(init)];
  delete(@__killed_by, tid(init));
  if ((uint64)arg0 != (uint64)$victim && (uint64)arg0 != (uint64)$victim.pid) { return; }
  fire memory:oom_kill(task_pid($victim), pcomm($victim), __resident_bytes($victim.mm), __memory_cgroup_name($victim));
}

// A victim on another CPU can take the signal before it is marked. So here the OOM killer is told from the other
// senders by the victim's lock, which it holds throughout.
fn __is_task_locked($task) {
  if (__defined($task.alloc_lock.lock.owner)) { return $task.alloc_lock.lock.owner != 0; }  // PREEMPT_RT
  return __defined($task.alloc_lock.rlock.raw_lock.val) ? $task.alloc_lock.rlock.raw_lock.val.counter != 0 : true;
}

global @__doomed_threads;  // the start time of the thread that will speak for each victim, by its task

// Of the victim's threads, the one that asked for the memory has the most to tell.
rawtracepoint:signal_generate /__is_kill_by_kernel && is_target(args.task) && __is_task_locked(args.task)/ {
  $thread = args.task.tgid == curtask.tgid ? curtask : args.task;
  @__doomed_threads[$thread] = $thread.start_time;
}

rawtracepoint:signal_deliver /args.sig == 9 && has_key(@__doomed_threads, curtask)/ {
  if (@__doomed_threads[curtask] == curtask.start_time) { fire memory:oom_exit(pid, pcomm); }
  delete(@__doomed_threads, curtask);
}
