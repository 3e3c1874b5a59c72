#!/usr/bin/env corescope
// Explains why a process or a service is not running: what it waits for, and because of whom.
//
//   schedwhy.cs -p 5290 --duration 10
//   schedwhy.cs --cgroup nginx.service
//   schedwhy.cs --replay perf.data -p 5290
//
// Each thread is a state machine, as in schedule.cs, with a state for each reason to be off the CPU.
// Each CPU counts the target's threads that wait for it. Whenever that count or the task on the CPU
// changes, the task is charged with the time that they have waited since the last change.

/// How many holders of the CPU and how many wakers to show.
option(-n) top = 5;

enum State { Running, Preempted, WaitingAfterWakeup, Throttled, DiskIO, Stopped, Sleeping }
const STATES = 7;
const TASK_INTERRUPTIBLE = 1;
const TASK_DEAD = 0x80;       // the state of a thread in its last switch
const TASK_STOPPED = 0x800c;  // by a signal, by a debugger or by the freezer
const by_cgroup = target_name ~ "/*";
// A recording may have only one of sched_waking and sched_wakeup, which then stands in for the other.
const has_waking = is_recorded("sched:sched_waking");
const waking = has_waking ? "waking" : "wakeup";
const wakeup = has_waking && !is_recorded("sched:sched_wakeup") ? "waking" : "wakeup";

// By thread_key():
global @time;
global @queue_of;  // the CPU that a runnable thread is queued on
// By CPU:
global @waiting;    // how many of the target's threads could run there
global @throttled;  // how many could but for their quota
global @holder;     // the name of the task that runs there
global @charged_at;
global @in_timer;   // one more than the tid of the task that a timer has interrupted
// The results:
global @total;
global @held;
global @wakeups;
global @impossible;

fn is_waiting($state) { return $state == Preempted || $state == WaitingAfterWakeup; }
fn is_queued($state) { return is_waiting($state) || $state == Throttled; }
fn is_blocked($state) { return $state == DiskIO || $state == Stopped || $state == Sleeping; }
fn is_off_cpu($state) { return is_queued($state) || is_blocked($state); }
fn state_of($task) { return @time[thread_key($task)].state; }
fn is_traced($task) { return $task.pid != 0 && is_target($task); }  // 0 is the idle task
fn name_of($task) { return $task.pid == 0 ? "(idle)" : $task.comm; }
fn name_thread($task, $name) { name_track(@time[thread_key($task)], sprintf("%s %d", $name, task_tid($task))); }

fn charge($cpu) {
  $waited = (int64)(nsecs - @charged_at[$cpu]);
  if (@waiting[$cpu] > 0 && $waited > 0) { @held[@holder[$cpu]] = sum(@waiting[$cpu] * $waited); }
  @charged_at[$cpu] += $waited;
}

fn hand_over($cpu, $task) {
  if (@waiting[$cpu] > 0) { charge($cpu); }
  @holder[$cpu] = name_of($task);
}

fn count_queued($cpu, $state, $change) {
  if ($state == Throttled) { @throttled[$cpu] += $change; }
  if (is_waiting($state)) {
    charge($cpu);
    @waiting[$cpu] += $change;
  }
}

fn move($task, $state, $cpu) {
  $thread = thread_key($task);
  if (has_timeline && !has_key(@time, $thread)) { name_thread($task, $task.comm); }
  count_queued(@queue_of[$thread], @time[$thread].state, -1);
  count_queued($cpu, $state, 1);
  if (is_queued($state)) { @queue_of[$thread] = $cpu; }
  @time[$thread] = dwell($state);
}

// Why a task that is off its CPU is not running. `$state` is the kernel's, where 0 means runnable.
fn reason($task, $state) {
  if ($state == 0) { return is_throttled($task) ? Throttled : Preempted; }
  // A task in a frozen cgroup is in an interruptible sleep. One that waits in vfork is `frozen` too.
  if (($state & TASK_STOPPED) != 0 || ($task.frozen && ($state & TASK_INTERRUPTIBLE) != 0)) { return Stopped; }
  return $task.in_iowait ? DiskIO : Sleeping;
}

// Gives a state to a thread of the target that no event has touched yet.
fn adopt($task) {
  if ($task.exit_state != 0 || has_key(@time, thread_key($task))) { return; }
  move($task, $task.on_cpu ? Running : reason($task, $task.__state), task_cpu($task));
}

fn add_to_total($time) {
  for ($i : 0..STATES) { @total[(State)$i] += $time[(State)$i]; }
}

fn forget($task) {
  $thread = thread_key($task);
  if (!has_key(@time, $thread)) { return; }
  move($task, Sleeping, 0);
  add_to_total(@time[$thread]);
  delete(@time, $thread);
  delete(@queue_of, $thread);
}

// `state` is what becomes of `$prev`. It is worked out only for a thread of the target that lives on.
fn switch_tasks($prev, $has_ended, state, $next) {
  if (@waiting[cpu] > 0) { @holder[cpu] = name_of($prev); }  // it may have been renamed, or be unknown
  hand_over(cpu, $next);
  if ($has_ended) {
    forget($prev);
  } else if (is_traced($prev)) {
    if (is_off_cpu(state_of($prev))) { @impossible++; }
    move($prev, state, cpu);
  }
  if (is_traced($next)) {
    // sched_waking can come just before a thread goes to sleep, and then no wakeup follows.
    if (is_blocked(state_of($next)) && wakeup != "waking") { @impossible++; }
    move($next, Running, cpu);
  }
}

// A task can be woken before it has left its CPU or its queue, and then nothing changes.
fn is_woken($task, $is_on_cpu) {
  return is_blocked(state_of($task)) || (!has_key(@time, thread_key($task)) && !$is_on_cpu);
}

fn count_wakeup() {
  $is_timer = @in_timer[cpu] == tid(init) + 1;
  @wakeups[$is_timer ? "(timer)" : in_interrupt || tid(init) == 0 ? "(interrupt)" : comm] = count();
}

// A quota stops and restarts all of a cgroup's threads in a run queue, with no event for each.
fn review_queue($first) {
  $task = $first;
  while ($task != 0) {
    if (is_target($task) && is_queued(state_of($task)) && is_throttled($task) != (state_of($task) == Throttled)) {
      move($task, reason($task, 0), task_cpu($task));
    }
    $task = next_queued($task);
  }
}

begin {
  if (!has_target && !replaying) { usage("name a process with -p PID, a command with -c CMD, or a --cgroup"); }
  if (top < 1) { usage("-n must be at least 1"); }
  for ($i : 0..STATES) { @total[(State)$i] = 0; }
  for ($cpu : cpus()) { @holder[$cpu] = replaying ? "(unknown)" : "(idle)"; }
}

iter:task /!replaying/ {
  if (ctx.task.on_cpu) { hand_over(task_cpu(ctx.task), ctx.task); }
  if (is_target(ctx.task)) { adopt(ctx.task); }
}

rawtracepoint:sched_switch /!replaying/ {
  $prev = args.prev;
  $state = args.preempt || $prev.__state == 0 ? 0 : args.prev_state;
  switch_tasks($prev, $prev.__state == TASK_DEAD, reason($prev, $state), args.next);
  if (@waiting[cpu] > 0 && is_throttled($prev)) { review_queue(first_queued($prev)); }
}

rawtracepoint:sched_wakeup, rawtracepoint:sched_wakeup_new /!replaying && is_target(args.p)/ {
  if (is_woken(args.p, args.p.on_cpu)) {
    move(args.p, is_throttled(args.p) ? Throttled : WaitingAfterWakeup, task_cpu(args.p));
  }
}

rawtracepoint:sched_migrate_task /!replaying && is_target(args.p) && is_queued(state_of(args.p))/ {
  move(args.p, state_of(args.p), (uint32)args.dest_cpu);
}

rawtracepoint:sched_update_nr_running_tp /!replaying && @throttled[(uint32)args.rq.cpu] > 0/ {
  review_queue(first_queued(args.rq));
}

// This fires at each tick, for the running task. After a missed switch, it puts things right again.
rawtracepoint:sched_stat_runtime /!replaying && args.tsk == curtask && curtask.exit_state == 0/ {
  if (@waiting[cpu] > 0) { hand_over(cpu, curtask); }
  if (is_target(curtask) && is_off_cpu(state_of(curtask))) {
    @impossible++;
    move(curtask, Running, cpu);
  }
}

// A process that is moved to another cgroup may join or leave the target.
rawtracepoint:cgroup_attach_task /by_cgroup/ {
  $task = args.task.group_leader;
  while ($task != 0) {
    if (is_target($task)) { adopt($task); } else { forget($task); }
    $task = next_thread($task);
  }
}

rawtracepoint:hrtimer_expire_entry, rawtracepoint:timer_expire_entry /!replaying/ { @in_timer[cpu] = tid(init) + 1; }
rawtracepoint:hrtimer_expire_exit, rawtracepoint:timer_expire_exit /!replaying/ { @in_timer[cpu] = 0; }

// Unlike sched_wakeup, this always fires in the waker.
rawtracepoint:sched_waking /!replaying && is_target(args.p) && args.p != curtask/ { count_wakeup(); }

rawtracepoint:task_rename /!replaying && has_timeline && is_target(args.task)/ {
  name_thread(args.task, str(args.comm, 15));
}

// A recording has no tasks to point to, only their ids and names. The low byte of `prev_state` is 0
// for a thread that can run on, 4 or 8 for one that is stopped, and 0x10 or 0x20 for one that has ended.
tracepoint:sched:sched_switch /replaying/ {
  $prev = recorded_task(args.prev_pid, args.prev_comm);
  $state = args.prev_state & 0xff;
  if (vanished_tid != 0) { forget(recorded_task(vanished_tid, "")); }
  if (is_traced($prev)) { name_thread($prev, $prev.comm); }
  switch_tasks($prev, ($state & 0x30) != 0, $state == 0 ? Preempted : ($state & 0xc) != 0 ? Stopped : Sleeping,
               recorded_task(args.next_pid, args.next_comm));
}

tracepoint:sched:sched_${wakeup}, tracepoint:sched:sched_wakeup_new /replaying && is_target(args.pid)/ {
  $task = recorded_task(args.pid, args.comm);
  if (is_woken($task, args.pid == tid)) { move($task, WaitingAfterWakeup, (uint32)args.target_cpu); }
}

tracepoint:sched:sched_migrate_task /is_recorded("sched:sched_migrate_task")/ {
  $task = recorded_task(args.pid, args.comm);
  if (is_queued(state_of($task))) { move($task, state_of($task), (uint32)args.dest_cpu); }
}

tracepoint:sched:sched_${waking} /replaying && is_target(args.pid) && args.pid != tid/ { count_wakeup(); }
tracepoint:timer:hrtimer_expire_entry /is_recorded("timer:hrtimer_expire_exit")/ { @in_timer[cpu] = tid + 1; }
tracepoint:timer:hrtimer_expire_exit /is_recorded("timer:hrtimer_expire_exit")/ { @in_timer[cpu] = 0; }

fn duration($ns) {
  if ($ns >= 1s) { return sprintf("%7.3f s ", $ns / 1.0e9); }
  return $ns >= 1ms ? sprintf("%7.3f ms", $ns / 1.0e6) : sprintf("%7.3f us", $ns / 1.0e3);
}

fn percent($part, $whole) { return $whole > 0 ? 100.0 * $part / $whole : 0.0; }

fn largest(@map) {
  for ($each : @map by $each.1 desc limit 1) { return $each.0; }
  return "";
}

// Sleep is a thread's own choice, so it is named only if nothing else took a twentieth of the run.
fn conclude($all) {
  $queued = @total[Preempted] + @total[WaitingAfterWakeup];
  $most = $queued;
  $cause = concat("waiting for a CPU, which was held longest by ", largest(@held));
  if (@total[Throttled] > $most) { $most = @total[Throttled]; $cause = "being throttled by its cgroup's CPU quota"; }
  if (@total[DiskIO] > $most) { $most = @total[DiskIO]; $cause = "waiting for disk I/O"; }
  if (@total[Stopped] > $most) { $most = @total[Stopped]; $cause = "being stopped"; }
  if ($most < elapsed / 20 && @total[Sleeping] > $most) {
    $most = @total[Sleeping];
    $cause = len(@wakeups) > 0 ? concat("sleeping, most often until woken by ", largest(@wakeups)) : "sleeping";
  }
  if ($most == 0) {
    printf("\nNothing delayed the target.\n");
  } else {
    printf("\nThe largest cause of delay, at %.1f%% of the time, was %s.\n", percent($most, $all), $cause);
  }
}

end {
  for ($cpu : @waiting) { charge($cpu.0); }
  for ($each : @time) { add_to_total($each.1); }
  $all = 0;
  for ($each : @total) { $all += $each.1; }

  for ($i : 0..STATES) {
    $share = percent(@total[(State)$i], $all);
    printf("%-18s %11s %5.1f%% |%-52s|\n", (State)$i, duration(@total[(State)$i]), $share,
           substr("@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@", 0, (int64)($share * 0.52)));
  }

  if (len(@held) > 0) { printf("\nWho held the CPU while it waited:\n"); }
  for ($each : @held by $each.1 desc limit top) {
    printf("  %-16s %11s %5.1f%%\n", $each.0, duration($each.1),
           percent($each.1, @total[Preempted] + @total[WaitingAfterWakeup]));
  }

  if (len(@wakeups) > 0) { printf("\nWho woke it:\n"); }
  for ($each : @wakeups by $each.1 desc limit top) {
    printf("  %-16s %8d %s\n", $each.0, $each.1, $each.1 == 1 ? "time" : "times");
  }

  if (@impossible > 0) { notef("warning: events were missed (at least %d), so the times are not exact", @impossible); }
  conclude($all);
}
