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
option(-n) top = 5, at_least(1);

const STATES = (int64)Sleeping + 1;  // the last of ThreadState

// By thread:
global @time;
global @queue_of;  // the CPU that it waits for
// By CPU:
global @waiting;  // how many of the target's threads wait for it
global @holder;   // the task that runs there
global @charged_at;
// The results:
global @total;    // by state
global @working;  // the same, without the idle threads
global @threads;  // how many there were, by whether they worked
global @held;
global @wakeups;

begin /!has_target && !replaying/ { usage("name a process with -p PID, a command with -c CMD, or a --cgroup"); }
begin /is_recorded("sched:sched_switch")/ { notef("This recording does not tell throttling from other waits for a CPU, nor why a sleep is uninterruptible."); }

// The kernel finds memory for only a few new keys in one switch.
begin { for ($i : 0..STATES) { @total[(ThreadState)$i] = 0; @working[(ThreadState)$i] = 0; } }

fn is_waiting($state) { return $state == Preempted || $state == WaitingAfterWakeup; }

fn charge($cpu) {
  $waited = (int64)firing_time - @charged_at[$cpu];
  if ($waited <= 0) { return; }
  @charged_at[$cpu] += $waited;
  if (@waiting[$cpu] > 0) { @held[@holder[$cpu].name] = sum(@waiting[$cpu] * $waited); }
}

fn leave_queue($thread) {
  if (!is_waiting(@time[$thread].state)) { return; }
  charge(@queue_of[$thread]);
  @waiting[@queue_of[$thread]]--;
}

// A thread cannot hold the CPU that it waits for, even if the switch that took it off was missed.
fn join_queue($thread, $cpu) {
  charge($cpu);
  @waiting[$cpu]++;
  @queue_of[$thread] = $cpu;
  if (@holder[$cpu].thread == $thread) { @holder[$cpu] = (thread = 0, name = "(unknown)"); }
}

thread:found, thread:woken, thread:on_cpu, thread:off_cpu, thread:throttled {
  leave_queue(args.thread);
  if (is_waiting(args.state)) { join_queue(args.thread, args.cpu); }
  @time[args.thread] = dwell(args.state);
}

thread:migrated /is_waiting(@time[args.thread].state)/ {
  leave_queue(args.thread);
  join_queue(args.thread, args.cpu);
}

thread:found, thread:renamed /has_timeline/ { name_track(@time[args.thread], sprintf("%s %d", args.name, args.tid)); }
thread:waking, thread:on_cpu, thread:off_cpu /has_timeline/ { draw_wakeup(@time, args); }

// A thread that slept for 99% of its time is idle, like the spare workers of a pool.
fn add_to_totals($time) {
  $all = 0;
  for ($i : 0..STATES) { $all += $time[(ThreadState)$i]; }
  $has_worked = $all - $time[Sleeping] >= $all / 100;
  @threads[$has_worked]++;
  for ($i : 0..STATES) {
    @total[(ThreadState)$i] += $time[(ThreadState)$i];
    if ($has_worked) { @working[(ThreadState)$i] += $time[(ThreadState)$i]; }
  }
}

thread:ended {
  leave_queue(args.thread);
  add_to_totals(@time[args.thread]);
  delete(@time, args.thread);
  delete(@queue_of, args.thread);
}

cpu:online { @holder[args.cpu] = (thread = 0, name = replaying ? "(unknown)" : "(idle)"); }
cpu:online { @charged_at[args.cpu] = (int64)firing_time; }
cpu:switch /@waiting[args.cpu] > 0/ { charge(args.cpu); }
cpu:found /args.is_late/ { charge(args.cpu); }
cpu:switch, cpu:found { @holder[args.cpu] = (thread = args.thread, name = args.thread != 0 ? args.name : "(idle)"); }

thread:waking { @wakeups[args.by == ByThread ? comm : args.by == ByTimer ? "(timer)" : "(interrupt)"] = count(); }

fn sum_of(@times) {
  $sum = 0;
  for ($state, $time : @times) { $sum += $time; }
  return $sum;
}

fn largest(@map) {
  for ($name, $value : @map by $value desc limit 1) { return $name; }
  return "";
}

fn delay(@times, $state) {
  return is_waiting($state) ? @times[Preempted] + @times[WaitingAfterWakeup] : @times[$state];
}

fn in_words($state) {
  if (is_waiting($state)) { return concat("waiting for a CPU, which was held longest by ", largest(@held)); }
  if ($state == Throttled) { return "being throttled by its cgroup's CPU quota"; }
  if ($state == OverBudget) { return "being throttled by its real-time budget"; }
  if ($state == DiskIO) { return "waiting for disk I/O"; }
  if ($state == Reclaim) { return "waiting for memory"; }
  if ($state == Uninterruptible) { return "an uninterruptible wait in the kernel, which offcputime.cs locates"; }
  if ($state == Stopped) { return "being stopped"; }
  return len(@wakeups) > 0 ? concat("sleeping, most often until woken by ", largest(@wakeups)) : "sleeping";
}

// Sleep is a thread's own choice, so it is named only if nothing else took a twentieth of the run.
fn conclude(@times, $whose) {
  $worst = Preempted;
  for ($i : (int64)Preempted..(int64)Sleeping) {
    if (delay(@times, (ThreadState)$i) > delay(@times, $worst)) { $worst = (ThreadState)$i; }
  }
  if (delay(@times, $worst) < min(elapsed / 20, @times[Sleeping])) { $worst = Sleeping; }
  if (delay(@times, $worst) == 0) {
    printf("\nNothing delayed the target.\n");
    return;
  }
  row("\nThe largest cause of delay, at {percent:%.1f}%% of the time%s, was {cause:%s}.",
      percent(delay(@times, $worst), sum_of(@times)), $whose, in_words($worst));
}

end {
  for ($cpu, $_ : @waiting) { charge($cpu); }
  for ($thread, $time : @time) { add_to_totals($time); }

  for ($i : 0..STATES) {
    $state = (ThreadState)$i;
    $is_rare = $state == OverBudget || $state == Reclaim || $state == Uninterruptible;
    if ($is_rare && @total[$state] == 0) { continue; }
    $share = percent(@total[$state], sum_of(@total));
    row("{state:%-18s} {ns}%s {percent:%5.1f}%% %s", $state, @total[$state], duration(@total[$state], 8), $share,
        histogram_bar($share));
  }

  if (len(@held) > 0) { printf("\nWho held the CPU while it waited:\n"); }
  for ($name, $ns : @held by $ns desc limit top) {
    row("  {holder:%-16s} {ns}%s {percent:%5.1f}%%", $name, $ns, duration($ns, 8), percent($ns, delay(@total, Preempted)));
  }

  if (len(@wakeups) > 0) { printf("\nWho woke it:\n"); }
  for ($name, $count : @wakeups by $count desc limit top) {
    row("  {waker:%-16s} {wakeups:%8d} %s", $name, $count, $count == 1 ? "time" : "times");
  }

  if (@threads[true] == 0 || @threads[false] == 0) {
    conclude(@total, "");
  } else {
    conclude(@working, sprintf(" of the threads that worked (%d of %d)", @threads[true], sum_of(@threads)));
  }
}
