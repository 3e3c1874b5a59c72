#!/usr/bin/env corescope
// Shows each thread's and each CPU's share of the time, from the scheduler's own events.
//
//   cputop.cs -i 1 -n 5
//   cputop.cs -p 181
//   cputop.cs --replay trace.dat

/// Report every so many seconds, with the totals restarted; 0 reports once, at the end.
option(-i) interval = 0.0;
/// How many threads to show.
option(-n) top = 10, at_least(1);

enum State { Busy, Idle }
const period = (int64)(interval * 1e9);
const columns = "{NAME:%-16s} {TID:%8d} {CPU:%7.2f %%} {MIGRATIONS:%11d}  %s";
global @threads, @name, @migrations, @reported, @ended;  // by thread and tid, since exec can change a tid
global @cpus, @on_cpu, @events, @start;

begin /interval != 0 && interval < 0.001/ { usage("-i must be 0, or at least 0.001"); }
begin { @start = nsecs; }

fn is_shown() { return args.thread != 0 && (args.is_target || has_cpid); }  // -c is just a timer
fn busy($thread) { return @threads[$thread][Busy] - @reported[$thread]; }

// Of the threads that have ended, only the busiest can still be shown. Forgetting the rest keeps memory flat.
fn forget_least_busy($least) {
  for ($thread, $_ : @ended) { $least = busy($thread) < busy($least) ? $thread : $least; }
  delete(@threads, $least);
  delete(@name, $least);
  delete(@migrations, $least);
  delete(@reported, $least);
  delete(@ended, $least);
}

// A thread's clock runs from the switch that puts it on a CPU to the one that takes it off.
cpu:switch, cpu:found, cpu:offline /has_key(@on_cpu, args.cpu)/ { @threads[@on_cpu[args.cpu]] = dwell(); }
cpu:switch /has_key(@on_cpu, args.cpu)/ {
  $thread = @on_cpu[args.cpu];
  @name[$thread] = args.prev_name;  // another thread may have renamed it
  if (args.prev_has_ended) { @ended[$thread] = true; }
  if (args.prev_has_ended && len(@ended) > top) { forget_least_busy($thread); }
}
cpu:switch, cpu:found /!is_shown()/ { delete(@on_cpu, args.cpu); }
cpu:switch, cpu:found /is_shown()/ {
  @on_cpu[args.cpu] = (args.thread, args.tid);
  @threads[args.thread, args.tid] = dwell(Busy);
}
cpu:switch, cpu:found, cpu:migration /is_shown()/ {
  @name[args.thread, args.tid] = args.name;
  name_track(@threads[args.thread, args.tid], sprintf("%s %d", args.name, args.tid), args.is_target ? 0 : 1);
}
cpu:migration /is_shown()/ { @migrations[args.thread, args.tid] = count(); }
cpu:switch, cpu:migration { @events = count(); }

cpu:online { @cpus[args.cpu] = dwell(Idle); name_track(@cpus[args.cpu], sprintf("CPU %d", args.cpu), args.cpu); }
cpu:switch, cpu:found { @cpus[args.cpu] = dwell(args.thread != 0 ? Busy : Idle); }
cpu:offline { @cpus[args.cpu] = dwell(); delete(@on_cpu, args.cpu); }

// In a timeline, a CPU's track shows its threads, and a wakeup is an arrow.
cpu:switch, cpu:found /has_timeline && args.thread != 0/ { label_slice(@cpus[args.cpu], sprintf("%s %d", args.name, args.tid)); }
thread:waking, thread:on_cpu, thread:off_cpu /has_timeline && has_wakeups/ { draw_wakeup(@threads, args); }

fn report() {
  heading(columns);
  for ($thread, $name : @name by (busy($thread), @migrations[$thread]) desc limit top) {
    $share = percent(busy($thread), nsecs - @start);
    if ($share == 0 && @migrations[$thread] == 0) { break; }
    row(columns, $name, $thread.1, $share, @migrations[$thread], bar($share, 40));
  }
  printf("\n");
  $all = (busy = 0, online = 0);
  for ($cpu, $time : @cpus by $cpu) {
    if ($time[Busy] + $time[Idle] == 0) { continue; }
    $all = (busy = $all.busy + $time[Busy], online = $all.online + $time[Busy] + $time[Idle]);
    $share = percent($time[Busy], $time[Busy] + $time[Idle]);
    row("CPU {number:%-21d} {busy:%7.2f} %% %11s  %s", $cpu, $share, "", bar($share, 40));
  }
  row("Total {total:%27.2f} %%\nEvents {events:%26d}\n", percent($all.busy, $all.online), @events);

  for ($thread, $time : @threads) { @reported[$thread] = $time[Busy]; }
  for ($thread, $_ : @reported) { if (!has_key(@name, $thread)) { delete(@reported, $thread); } }
  zero(@cpus);
  clear(@migrations);
  clear(@events);
  @start = nsecs;
}

interval:${period} /period >= 1e6/ { report(); }
// A run that ends right after a report has no window left to speak of.
end /period == 0 || elapsed < period || nsecs - @start >= 50ms/ { report(); }
