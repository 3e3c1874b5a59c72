// The `thread:` events, which follow each thread of the target through the scheduler.
//
//           woken            on_cpu
//   asleep -------> queued ---------> on a CPU
//      ^               ^----------------' |
//      '----------------------------------'  off_cpu
//
// scheduler_probes.cs and recorded_scheduler.cs tell this file what the kernel has reported. It keeps each
// thread's place in the picture, and so knows which reports change nothing, and when one has gone missing.

enum ThreadState {
  Running, Preempted, WaitingAfterWakeup, Throttled, OverBudget, DiskIO, Reclaim, Uninterruptible, Stopped, Sleeping
}
enum Waker { ByThread, ByTimer, ByInterrupt }

/// A thread is seen for the first time: it was there before the run, is new, or has joined the target's
/// cgroup. `thread` stands for it in all events, even if its tid changes or goes to another thread.
/// Example: thread:found { @threads[args.state] = count(); }
event thread:found(thread: uint64, tid: uint32, pid: uint32, name: string, state: ThreadState, cpu: uint32,
                   is_on_cpu: bool, is_runnable: bool);

/// A thread that was asleep, or is new, joins the run queue of `cpu`. It has `slept` so many nanoseconds,
/// or 0 if the start of that was not seen.
/// Example: thread:woken { @wakeups[args.name] = count(); }
event thread:woken(thread: uint64, tid: uint32, pid: uint32, name: string, state: ThreadState, cpu: uint32,
                   slept: int64);

/// A thread gets a CPU. It has `waited` for one so many nanoseconds, or 0 if the start of that was not
/// seen. `comm`, `tid` and the stacks are still those of the thread that leaves.
/// Example: thread:on_cpu { @[args.name] = count(); }
event thread:on_cpu(thread: uint64, tid: uint32, pid: uint32, name: string, state: ThreadState, cpu: uint32,
                    waited: int64);

/// A thread leaves its CPU and lives on, and `state` says why. It `ran` so many nanoseconds, or 0 if the
/// start of that was not seen. The stacks are its own.
/// Example: thread:off_cpu { @[args.name, args.state] = count(); }
event thread:off_cpu(thread: uint64, tid: uint32, pid: uint32, name: string, state: ThreadState, cpu: uint32,
                     is_runnable: bool, ran: int64);

/// Its cgroup's CPU quota stops a thread that is queued, or lets it go on. `state` is `Throttled` or `Preempted`.
/// Example: thread:throttled /args.state == Throttled/ { @[args.name] = count(); }
event thread:throttled(thread: uint64, tid: uint32, pid: uint32, name: string, state: ThreadState, cpu: uint32);

/// A thread leaves its CPU for the last time, or leaves the target's cgroup. `ran` is as in `thread:off_cpu`.
/// Example: thread:ended { @[args.name] = count(); }
event thread:ended(thread: uint64, tid: uint32, pid: uint32, name: string, ran: int64);

/// Something starts to wake a thread. Unlike `thread:woken`, this fires in the waker, so if `by` is
/// `ByThread`, then `comm`, `tid` and the stacks are the waker's. `waker` is then its `thread`, and otherwise 0.
/// Example: thread:waking /args.by == ByThread/ { @[comm, args.name] = count(); }
event thread:waking(thread: uint64, tid: uint32, pid: uint32, name: string, by: Waker, waker: uint64);

/// A thread moves from the run queue of `from` to that of `cpu`.
/// Example: thread:migrated { @[args.from, args.cpu] = count(); }
event thread:migrated(thread: uint64, tid: uint32, pid: uint32, name: string, from: uint32, cpu: uint32);

/// A thread gets a new name. If that is by exec, it may have a new tid as well.
/// Example: thread:renamed { printf("%d is now %s\n", args.tid, args.name); }
event thread:renamed(thread: uint64, tid: uint32, pid: uint32, name: string);

// Whether the script needs to know each thread's place. The last three events do not.
const __follows_threads = is_handled("thread:found") || is_handled("thread:woken") || is_handled("thread:o*_cpu") ||
                          is_handled("thread:throttled") || is_handled("thread:ended");

// A thread's record is one word: its place in the low three bits, and above them one more than the time at
// which it got there, or 0 if it was found there. A thread that has not been found has the record 0.
const __ON_CPU = 1;
const __QUEUED = 2;
const __HELD = 3;  // queued, and throttled
const __ASLEEP = 4;

// A lookup in a hash would add a third to the cost of a switch. So most records are in an array, where a
// thread owns the slot that its tid picks. Only a thread that finds its slot taken uses the hash.
global @__slot_claims, @__slot_owners, @__slot_records, @__other_records;
// How many threads are __HELD, and the CPUs on which any has been.
global @__held_threads, @__has_held;

// The factor keeps the threads of one process, whose tids are close, out of each other's cache lines.
// What runs at every switch takes bare parameters, since each copy costs instructions that guide the verifier.
macro __slot(thread) { thread * 73 & 1023 }
macro __lacks_slot(thread) { @__slot_owners[__slot(thread)] != thread }

macro __record_of(thread) {
  __unlikely(__lacks_slot(thread)) ? (uint64)@__other_records[thread] : (uint64)@__slot_records[__slot(thread)]
}

fn __set_record(thread, record) {
  if (__unlikely(__lacks_slot(thread))) {
    @__other_records[thread] = (uint64)record;
  } else {
    @__slot_records[__slot(thread)] = (uint64)record;
  }
}

// Of two CPUs that want one slot, only one sees the count at 0.
fn __claim_slot($thread) {
  if (@__slot_claims[__slot($thread)]++ == 0) {
    @__slot_records[__slot($thread)] = (uint64)0;
    @__slot_owners[__slot($thread)] = $thread;
  }
}

fn __delete_record($thread) {
  delete(@__other_records, $thread);
  if (!__lacks_slot($thread)) {
    @__slot_owners[__slot($thread)] = (uint64)0;
    @__slot_claims[__slot($thread)] = 0;
  }
}

macro __place(record) { record & 7 }
macro __is_queued(record) { (record & 6) == __QUEUED }  // or __HELD
fn __age(record) { return record >> 3 != 0 ? (int64)(firing_time + 1 - (record >> 3)) : 0; }
fn __time_in(place, record) { return __place(record) == place ? __age(record) : 0; }

fn __place_for($state) {
  if ($state == Running) { return __ON_CPU; }
  if ($state == Throttled) { return __HELD; }
  return $state == Preempted || $state == OverBudget ? __QUEUED : __ASLEEP;
}

// Only `thread:throttled` needs the two kinds of queued thread told apart.
const __tells_held = !replaying && is_handled("thread:throttled");
macro __place_in_queue(task) { __tells_held && is_throttled(task) ? __HELD : __QUEUED }

fn __count_held($was, $place, queue) {
  if (__place($was) == __HELD) { @__held_threads--; }
  if ($place == __HELD) {
    @__held_threads++;
    @__has_held[__cpu_index(queue)] = true;
  }
}

fn __may_hold_threads($cpu) { return @__held_threads > 0 && @__has_held[__cpu_index($cpu)]; }

fn __move(thread, was, place, queue) {
  if (__tells_held) {
    $now_in = place;
    __count_held(was, $now_in, queue);
    __set_record(thread, (firing_time + 1) << 3 | (uint64)$now_in);
  } else {
    __set_record(thread, (firing_time + 1) << 3 | (uint64)place);
  }
}

fn __count_miss($doubt) {
  lose("transition_missed", "a thread's switch or wakeup was missed, so its times are not exact", $doubt);
}

// A thread that was only found may have moved on at that very moment, so its place proves nothing.
fn __lose_track($record) {
  if ($record >> 3 != 0) { __count_miss(__age($record)); }
}

// The processes outside the target that a span has waited for, by the kernel's own pid. See spans.cs.
// The array spares most other processes a lookup in the hash.
global @__awaited_processes, @__may_be_awaited;

fn __start_watching($process) {
  @__awaited_processes[(uint32)$process] = true;
  @__may_be_awaited[(uint64)$process & 1023] = true;
}

fn __stop_watching($process) { delete(@__awaited_processes, (uint32)$process); }
macro __is_awaited(process) {
  @__may_be_awaited[(uint64)process & 1023] && has_key(@__awaited_processes, (uint32)process)
}
macro __is_watched(task) { is_target(task) || (__keeps_history && __is_awaited(task.tgid)) }

// The idle tasks, whose tid is 0, are never followed.
macro __is_followed(task) { task.pid != 0 && __is_watched(task) }
fn __pid_of($task) { return replaying ? __recorded_process($task.pid) : task_pid($task); }

fn __introduce($task, $thread, $place, state, queue) {
  __claim_slot($thread);
  fire thread:found($thread, task_tid($task), __pid_of($task), $task.comm, state, queue, $place == __ON_CPU,
                    $place != __ASLEEP);
}

// Finds a thread that no event has touched yet.
fn __find_thread($task, $state, $cpu) {
  $thread = thread_key($task);
  if (__record_of($thread) != 0) { return; }
  $place = __place_for($state);
  __introduce($task, $thread, $place, $state, $cpu);
  // One of its own events may have come meanwhile.
  if (__record_of($thread) != 0) { return; }
  if (__tells_held) { __count_held(0, $place, $cpu); }
  __set_record($thread, $place);
}

// The kernel also reports a wakeup that comes before the thread has left its CPU or its queue.
fn __wake_thread($task, is_on_cpu, state, queue) {
  $thread = thread_key($task);
  $was = __record_of($thread);
  if (__unlikely(__place($was) != __ASLEEP)) {
    if (is_on_cpu || __is_queued($was)) { return; }
    // A recording does not say whether the thread is still on another CPU.
    if (replaying && $was != 0) { return; }
    if ($was == 0) { __introduce($task, $thread, __ASLEEP, Sleeping, queue); }
    __lose_track($was);
  }
  __move($thread, $was, __place_in_queue($task), queue);
  fire thread:woken($thread, task_tid($task), __pid_of($task), $task.comm, state, queue, __time_in(__ASLEEP, $was));
}

fn __start_thread($task, thread) {
  $was = __record_of(thread);
  if (__unlikely(!__is_queued($was))) {
    if ($was == 0) { __introduce($task, thread, __QUEUED, Preempted, cpu); }
    // A recorder stops one CPU after another. If the thread's old CPU is still recorded, its next switch tells.
    if (__place($was) == __ON_CPU ? !replaying : !__may_lack_wakeups) { __lose_track($was); }
  }
  __enter_cpu($task, thread, $was);
}

fn __enter_cpu($task, thread, was) {
  __move(thread, was, __ON_CPU, cpu);
  fire thread:on_cpu(thread, task_tid($task), __pid_of($task), $task.comm, Running, cpu,
                     __is_queued(was) ? __age(was) : 0);
}

fn __stop_thread($task, $thread, is_runnable, state) {
  $was = __record_of($thread);
  if (__unlikely(__place($was) != __ON_CPU)) {
    if ($was == 0) { __introduce($task, $thread, __ON_CPU, Running, cpu); }
    // A recorder starts one CPU after another, so this CPU may not have been recorded when the thread came.
    if (!replaying || __has_seen_cpu(cpu)) { __lose_track($was); }
  }
  __leave_cpu($task, $thread, $was, is_runnable, state);
}

fn __leave_cpu($task, thread, was, is_runnable, state) {
  __move(thread, was, is_runnable ? __place_in_queue($task) : __ASLEEP, cpu);
  fire thread:off_cpu(thread, task_tid($task), __pid_of($task), $task.comm, state, cpu, is_runnable,
                      __time_in(__ON_CPU, was));
}

fn __end_thread($task, $thread) {
  $was = __record_of($thread);
  if ($was == 0) { return; }
  if (__tells_held) { __count_held($was, 0, 0); }
  __delete_record($thread);
  fire thread:ended($thread, task_tid($task), __pid_of($task), $task.comm, __time_in(__ON_CPU, $was));
}

// A quota stops and restarts all of a cgroup's threads in a run queue, with no report for each.
fn __review_queue($first) {
  $task = $first;
  while ($task != 0) {
    if (__is_watched($task)) { __review_thread($task, thread_key($task)); }
    $task = next_queued($task);
  }
}

fn __review_thread($task, $thread) {
  $was = __record_of($thread);
  $place = __place_in_queue($task);
  if (!__is_queued($was) || __place($was) == $place) { return; }
  __count_held($was, $place, task_cpu($task));
  __set_record($thread, $was - __place($was) + (uint64)$place);
  fire thread:throttled($thread, task_tid($task), task_pid($task), $task.comm,
                        $place == __HELD ? Throttled : Preempted, task_cpu($task));
}

// One more than the tid of the task that a timer has interrupted, by CPU.
global @__in_timer;

fn __note_timer($is_running) { @__in_timer[cpu] = $is_running ? tid(init) + 1 : 0; }

fn __waker_kind() {
  if (@__in_timer[cpu] == tid(init) + 1) { return ByTimer; }
  return in_interrupt || tid(init) == 0 ? ByInterrupt : ByThread;
}

fn __announce_waking($task, waker) {
  $by = __waker_kind();
  fire thread:waking(thread_key($task), task_tid($task), __pid_of($task), $task.comm, $by,
                     $by == ByThread ? thread_key(waker) : 0);
}
