#!/usr/bin/env corescope
// Splits a process's time into running, sleeping and waiting for a CPU.
//
//   schedule.cs -p 5290
//   schedule.cs -c 'make -j4' --follow-forks --by name
//   schedule.cs --replay perf.data -f timeline > schedule.svg
//
// Each thread is a state machine. A wakeup takes it from Sleeping to Queued, a switch puts it on a
// CPU, and the next switch takes it off again: to Queued if it was preempted, else to Sleeping.

/// A row for each `thread`, or one for each `name`, which rolls up a build's many processes.
option by = "thread";

enum State { Running, Sleeping, Queued }
const TASK_DEAD = 0x80;  // the state of a thread in its last switch
const by_cgroup = target_name ~ "/*";
// `perf sched record` has sched_waking in place of sched_wakeup. That can come just before a thread
// goes to sleep, and then the thread seems to run again with no wakeup.
const wakeup = is_recorded("sched:sched_waking") && !is_recorded("sched:sched_wakeup") ? "waking" : "wakeup";

// Both are keyed by thread_key(), because a thread's tid changes if it calls exec.
global @time;
global @thread;  // its tid and name
global @impossible;
// The times of the threads that have no row of their own, by the name of the row that they share.
global @shared;
global @threads_in;

fn is_known($state) { return $state == Running || $state == Sleeping || $state == Queued; }
fn is_traced($task) { return $task.pid != 0 && is_target($task); }  // 0 is the idle task

fn name_thread($thread, $task, $name) {
  @thread[$thread] = (task_tid($task), $name);
  name_track(@time[$thread], sprintf("%s %d", $name, task_tid($task)));
}

// Moves a thread to `$state`. It should have been in `$expected`, unless it is new to us.
fn move($task, $expected, $state) {
  $thread = thread_key($task);
  $was = @time[$thread].state;
  if ($was != $expected) {
    if (is_known($was) && !(wakeup == "waking" && $was == Sleeping)) { @impossible++; }
    name_thread($thread, $task, $task.comm);
  }
  @time[$thread] = dwell($state);
}

fn stop_clock($task) {
  $thread = thread_key($task);
  if (has_key(@time, $thread)) { @time[$thread] = dwell(); }
}

// A task can be woken before it has left its CPU or its queue, and then nothing changes.
fn wake($task, $is_on_cpu) {
  $thread = thread_key($task);
  $was = @time[$thread].state;
  if ($was != Sleeping) {
    if (is_known($was) || $is_on_cpu) { return; }
    name_thread($thread, $task, $task.comm);
  }
  @time[$thread] = dwell(Queued);
}

fn switch_tasks($prev, $has_ended, $is_runnable, $next) {
  if ($has_ended) {
    stop_clock($prev);
  } else if (is_traced($prev)) {
    move($prev, Running, $is_runnable ? Queued : Sleeping);
  }
  if (is_traced($next)) { move($next, Queued, Running); }
}

// Gives a state to a thread of the target that no event has touched yet.
fn adopt($task) {
  if ($task.exit_state != 0) { return; }
  $thread = thread_key($task);
  if (is_known(@time[$thread].state)) { return; }
  name_thread($thread, $task, $task.comm);
  @time[$thread] = dwell($task.on_cpu ? Running : $task.__state == 0 ? Queued : Sleeping);
}

begin {
  if (!has_target && !replaying) { usage("name a process with -p PID, a command with -c CMD, or a --cgroup"); }
  if (by != "thread" && by != "name") { usage("--by takes thread or name"); }
  printf("traced %s: %s\n", by_cgroup ? "cgroup" : "pid", has_target ? target_name : "all");
}

iter:task /!replaying && is_target(ctx.task)/ { adopt(ctx.task); }

// A process that is moved to another cgroup may join or leave the target.
rawtracepoint:cgroup_attach_task /by_cgroup/ {
  $task = args.task.group_leader;
  while ($task != 0) {
    if (is_target($task)) { adopt($task); } else { stop_clock($task); }
    $task = next_thread($task);
  }
}

rawtracepoint:sched_wakeup, rawtracepoint:sched_wakeup_new /!replaying && is_target(args.p)/ {
  wake(args.p, args.p.on_cpu);
}

rawtracepoint:sched_switch /!replaying/ {
  switch_tasks(args.prev, args.prev.__state == TASK_DEAD, args.preempt || args.prev.__state == 0, args.next);
}

// After a missed switch, this keeps a running thread from counting as queued for long.
profile:hz:499 /!replaying && is_traced(curtask) && curtask.exit_state == 0/ {
  if (@time[thread_key(curtask)].state != Running) { move(curtask, Running, Running); }
}

rawtracepoint:task_rename /!replaying && is_target(args.task)/ {
  name_thread(thread_key(args.task), args.task, str(args.comm, 15));
}

// A recording has no tasks to point to, only their ids and names.
tracepoint:sched:sched_${wakeup}, tracepoint:sched:sched_wakeup_new /replaying && is_target(args.pid)/ {
  wake(recorded_task(args.pid, args.comm), args.pid == tid);
}

// The low byte of `prev_state` is 0 for a thread that can run on, and X or Z for one that has ended.
tracepoint:sched:sched_switch /replaying/ {
  $prev = recorded_task(args.prev_pid, args.prev_comm);
  if (vanished_tid != 0) { stop_clock(recorded_task(vanished_tid, "")); }
  if (is_traced($prev) && @thread[thread_key($prev)].1 != $prev.comm) {
    name_thread(thread_key($prev), $prev, $prev.comm);
  }
  switch_tasks($prev, (args.prev_state & 0x30) != 0, (args.prev_state & 0xff) == 0,
               recorded_task(args.next_pid, args.next_comm));
}

// Moves a thread's times to a row that it shares with others.
fn roll_up($thread, $time) {
  $name = by == "name" ? @thread[$thread].1 : "(ended)";
  @threads_in[$name]++;
  @shared[$name, Running] += $time[Running];
  @shared[$name, Sleeping] += $time[Sleeping];
  @shared[$name, Queued] += $time[Queued];
}

// Where threads come and go by the thousand, a row for each would fill the memory.
interval:1s /len(@time) > 1000/ {
  for ($each : @time) {
    if (is_known($each.1.state)) { continue; }
    roll_up($each.0, $each.1);
    delete(@time, $each.0);
    delete(@thread, $each.0);
  }
}

fn row($first, $name, $running, $sleeping, $queued) {
  printf("%-8s %-16s %12d %12d %12d\n", $first, $name, $running / 1000, $sleeping / 1000, $queued / 1000);
}

fn total(state) {
  $sum = 0;
  for ($each : @time) { $sum += $each.1[state]; }
  for ($name : @threads_in) { $sum += @shared[$name.0, state]; }
  return $sum / 1000;
}

end {
  printf("running: %d microseconds\n", total(Running));
  printf("sleeping: %d microseconds\n", total(Sleeping));
  printf("on queue: %d microseconds\n", total(Queued));

  if (by == "name" || len(@time) + len(@shared) > 1) {
    printf("\n%-8s %-16s %12s %12s %12s\n", by == "name" ? "THREADS" : "TID", "NAME", "RUNNING(us)",
           "SLEEPING(us)", "QUEUED(us)");
    for ($each : @time by $each.1[Running] desc) {
      if (by == "name") {
        roll_up($each.0, $each.1);
      } else {
        row(sprintf("%d", @thread[$each.0].0), @thread[$each.0].1, $each.1[Running], $each.1[Sleeping],
            $each.1[Queued]);
      }
    }
    for ($name : @threads_in by @shared[$name.0, Running] desc) {
      row(by == "name" ? sprintf("%d", $name.1) : "-", $name.0, @shared[$name.0, Running],
          @shared[$name.0, Sleeping], @shared[$name.0, Queued]);
    }
  }
  if (@impossible > 0) {
    warnf("%d impossible transitions: events were missed, so the times are not exact", @impossible);
  }
}
