#!/usr/bin/env corescope
// Splits a process's time into running, sleeping and waiting for a CPU.
//
//   schedule.cs -p 5290
//   schedule.cs -c 'make -j4' --follow-forks --by name
//   schedule.cs --replay perf.data -f timeline > schedule.svg

/// A row for each `thread`, or one for each `name`, which rolls up a build's many processes.
option by = "thread", one_of("thread", "name");

enum State { Running, Sleeping, Queued }
global @time, @who;              // by thread
global @rows, @threads, @total;  // the report, in which threads may share a row
const columns = "{NAME:%-16s} {RUNNING(us):%12d} {SLEEPING(us):%12d} {QUEUED(us):%12d}";

begin /!has_target && !replaying/ { usage("name a process with -p PID, a command with -c CMD, or a --cgroup"); }
begin { printf("traced %s: %s\n", target_name ~ "/*" ? "cgroup" : "pid", target_name ?: "all"); }

// Each thread is a state machine, and `dwell` adds up its time in each state.
thread:found   { @time[args.thread] = dwell(args.is_on_cpu ? Running : args.is_runnable ? Queued : Sleeping); }
thread:woken   { @time[args.thread] = dwell(Queued); }
thread:on_cpu  { @time[args.thread] = dwell(Running); }
thread:off_cpu { @time[args.thread] = dwell(args.is_runnable ? Queued : Sleeping); }
thread:ended   { @time[args.thread] = dwell(); }

thread:found, thread:renamed { @who[args.thread] = (tid = args.tid, name = args.name); }

thread:found, thread:renamed /has_timeline/ { name_track(@time[args.thread], sprintf("%s %d", args.name, args.tid)); }
thread:waking, thread:on_cpu, thread:off_cpu /has_timeline/ { draw_wakeup(@time, args); }

fn add_to_row($thread, $own_row) {
  $row = by == "name" ? (thread = 0, tid = 0, name = @who[$thread].name) : $own_row;
  @threads[$row]++;
  for ($state : 0..3) { @rows[$row, (State)$state] += @time[$thread][(State)$state]; }
  for ($state : 0..3) { @total[(State)$state] += @time[$thread][(State)$state]; }
}

// Where threads come and go by the thousand, those that have ended share a row, so that memory stays flat.
interval:1s /len(@time) > 1000/ {
  for ($thread, $time : @time) {
    if ($time.state == Running || $time.state == Sleeping || $time.state == Queued) { continue; }
    add_to_row($thread, (thread = 0, tid = 0, name = "(ended)"));
    delete(@time, $thread);
    delete(@who, $thread);
  }
}

end {
  for ($thread, $who : @who) { add_to_row($thread, (thread = $thread, tid = $who.tid, name = $who.name)); }
  row("running: {running_us:%d} microseconds\nsleeping: {sleeping_us:%d} microseconds\non queue: {queued_us:%d} microseconds",
      @total[Running] / 1000, @total[Sleeping] / 1000, @total[Queued] / 1000);
  if (by == "thread" && len(@threads) < 2) { return; }
  printf("\n");
  heading(concat(by == "name" ? "{THREADS:%-8s} " : "{TID:%-8s} ", columns));
  for ($row, $threads : @threads by @rows[$row, Running] desc) {
    $label = by == "name" ? sprintf("%d", $threads) : $row.thread != 0 ? sprintf("%d", $row.tid) : "-";
    row(concat("{tid}{threads}%-8s ", columns), $row.tid, $threads, $label, $row.name,
        @rows[$row, Running] / 1000, @rows[$row, Sleeping] / 1000, @rows[$row, Queued] / 1000);
  }
}
