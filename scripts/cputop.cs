#!/usr/bin/env corescope
// Shows each thread's and each CPU's share of the time, from the scheduler's own events.
//
//   cputop.cs -i 1 -n 5
//   cputop.cs -p 181
//   cputop.cs --replay trace.dat
//
// A thread's clock runs from the switch that puts it on a CPU to the one that takes it off.

/// Report every so many seconds, with the totals restarted; 0 reports once, at the end.
option(-i) interval = 0.0;
/// How many threads to show.
option(-n) top = 10;

enum State { Busy, Idle }
const period = (int64)(interval * 1e9);
const TASK_DEAD = 0x80;  // the state of a thread in its last switch
const ENDED = 0x30;      // the same in sched_switch's prev_state: X or Z

// A thread is its tid and the time it was first seen, since the tid may go to a new thread.
global @seen;
global @threads;
global @name;
global @migrations;
global @cpus;  // the clock of a CPU that is offline is stopped
global @on_cpu;
global @events;
global @missed;   // switches, by the pair of tids that did not match
global @swapped;  // the pairs of tids that an exec has swapped
global @start;

fn thread($tid, $name) {
  if (!has_key(@seen, $tid)) { @seen[$tid] = nsecs; }
  $thread = ($tid, @seen[$tid]);
  name_track(@threads[$thread], sprintf("%s %d", substr($name, 0, 15), $tid));
  // Only threads with a name are shown: those of the target, else all. -c is just a timer.
  if (has_cpid || is_target($tid)) { @name[$thread] = substr($name, 0, 15); }
  return $thread;
}

fn is_online($cpu) {
  $state = @cpus[$cpu].state;
  return $state == Busy || $state == Idle;
}

fn pair($a, $b) { return $a < $b ? ((uint32)$a, (uint32)$b) : ((uint32)$b, (uint32)$a); }

// The CPU turns out to be running this thread, which should be the one that it last switched to.
fn expect($tid) {
  $last = @on_cpu[cpu].0;
  if ($last != $tid && has_key(@on_cpu, cpu)) { @missed[pair($last, $tid)] = count(); }
}

fn stop_clock($cpu) {
  $thread = @on_cpu[$cpu];
  if ($thread.0 != 0) { @threads[$thread] = dwell(); }
}

// From now on the CPU runs this thread; tid 0 is the idle task.
fn run($cpu, $tid, $name) {
  stop_clock($cpu);
  $thread = $tid != 0 ? thread($tid, $name) : (0, 0);
  @on_cpu[$cpu] = $thread;
  if ($tid != 0) { @threads[$thread] = dwell(Busy); }
  @cpus[$cpu] = dwell($tid != 0 ? Busy : Idle);
}

// A thread that calls exec swaps tids with its process's first thread, and no switch says so.
fn take_over($old, $new, $name) {
  @swapped[pair($old, $new)] = true;
  delete(@seen, $old);
  if (@on_cpu[cpu].0 != $new) { delete(@seen, $new); }
  if (is_online(cpu)) { run(cpu, $new, $name); }
}

begin {
  if (interval != 0 && interval < 0.001) { usage("-i must be 0, or at least 0.001"); }
  if (top < 1) { usage("-n must be at least 1"); }
  @start = nsecs;
  for ($cpu : cpus()) {
    @cpus[$cpu] = dwell(Idle);
    name_track(@cpus[$cpu], sprintf("CPU %d", $cpu));
  }
}

fn switch_threads($prev, $prev_name, $has_ended, $next, $next_name) {
  @events = count();
  expect($prev);
  if ($prev != 0) { thread($prev, $prev_name); }  // it may have a new name
  if ($has_ended) { delete(@seen, $prev); }
  if (is_online(cpu)) { run(cpu, $next, $next_name); }
}

fn migrate($tid, $name) {
  @events = count();
  $thread = thread($tid, $name);
  @migrations[$thread] = count();
  if (!has_key(@threads, $thread)) { @threads[$thread] = dwell(); }
}

// Raw tracepoints cost less, but a recording has only the classic ones.
rawtracepoint:sched_switch /!replaying/ {
  switch_threads(args.prev.pid, args.prev.comm, args.prev.__state == TASK_DEAD, args.next.pid, args.next.comm);
}
tracepoint:sched:sched_switch /replaying/ {
  switch_threads(args.prev_pid, args.prev_comm, (args.prev_state & ENDED) != 0, args.next_pid, args.next_comm);
}

rawtracepoint:sched_migrate_task /!replaying/ { migrate(args.p.pid, args.p.comm); }
tracepoint:sched:sched_migrate_task /replaying/ { migrate(args.pid, args.comm); }

rawtracepoint:sched_process_exec /!replaying && args.old_pid != args.p.pid/ {
  take_over(args.old_pid, args.p.pid, comm);
}

const has_recorded_execs = replaying && has_probe("tracepoint:sched:sched_process_exec");
tracepoint:sched:sched_process_exec /has_recorded_execs && args.old_pid != args.pid/ {
  take_over(args.old_pid, args.pid, comm);
}

// At this step of CPU hotplug, which runs on the CPU itself, the scheduler starts or stops using it.
// The CPU's clock stops first, so that a sample that interrupts this block leaves the CPU alone.
rawtracepoint:cpuhp_enter /!replaying && args.idx == CPUHP_AP_ACTIVE/ {
  @cpus[cpu] = dwell();
  stop_clock(cpu);
  delete(@on_cpu, cpu);
  name_track(@cpus[cpu], sprintf("CPU %d", cpu));
  if (args.target >= CPUHP_AP_ACTIVE) { @cpus[cpu] = dwell(Idle); }
}

// A thread that is on a CPU from the start may never switch.
iter:task /!replaying && ctx.task.on_cpu && !has_key(@on_cpu, ctx.task.thread_info.cpu)/ {
  run(ctx.task.thread_info.cpu, ctx.task.pid, ctx.task.comm);
}

// After a missed switch, this keeps the wrong thread from being charged for long.
profile:hz:499 /!replaying && @on_cpu[cpu].0 != tid(init) && is_online(cpu)/ {
  expect(tid(init));
  run(cpu, tid(init), comm);
}

fn bar($share) { return substr("########################################", 0, (int64)($share * 0.4 + 0.5)); }

fn report() {
  $now = nsecs;
  $percent = ($now - @start) / 100.0;
  @start = $now;

  printf("%-16s %8s %9s %11s\n", "NAME", "TID", "CPU", "MIGRATIONS");
  $shown = 0;
  for ($each : @threads by ($each.1[Busy], @migrations[$each.0]) desc) {
    $thread = $each.0;
    $share = $each.1[Busy] / $percent;
    $moves = @migrations[$thread];
    if (has_key(@name, $thread) && ($share > 0 || $moves > 0)) {
      if ($shown++ >= top) { continue; }
      printf("%-16s %8d %7.2f %% %11d  %s\n", @name[$thread], $thread.0, $share, $moves, bar($share));
    } else if (@seen[$thread.0] != $thread.1) {  // it ended in an earlier window
      delete(@threads, $thread);
      delete(@name, $thread);
    }
  }

  printf("\n");
  $all_busy = 0;
  $all_online = 0;
  for ($cpu : @cpus by $cpu.0) {
    $online = $cpu.1[Busy] + $cpu.1[Idle];
    if ($online == 0) { continue; }
    $all_busy += $cpu.1[Busy];
    $all_online += $online;
    $share = 100.0 * $cpu.1[Busy] / $online;
    printf("CPU %-21d %7.2f %% %11s  %s\n", $cpu.0, $share, "", bar($share));
  }
  printf("Total %27.2f %%\n", $all_online > 0 ? 100.0 * $all_busy / $all_online : 0.0);
  printf("Events %26d\n\n", @events);
  $missed = 0;
  for ($each : @missed) { $missed += has_key(@swapped, $each.0) ? 0 : $each.1; }
  if ($missed > 0) {
    notef("warning: %d %s missed, so the shares are not exact", $missed, $missed == 1 ? "switch was" : "switches were");
  }

  zero(@threads);
  zero(@cpus);
  clear(@migrations);
  clear(@events);
  clear(@missed);
  clear(@swapped);
}

interval:${period} /period >= 1e6/ { report(); }

// A run that ends right after a report has no window left to speak of.
end /period == 0 || elapsed < period || nsecs - @start >= 50ms/ { report(); }
