#!/usr/bin/env corescope
// Shows how long threads wait for a CPU, as a histogram.
//
// A thread joins a run queue when it is woken or preempted, and leaves it when it is switched in.
// Waits of more than a few milliseconds mean that there are more runnable threads than CPUs.
//
//     sudo runqlat.cs --duration 10
//     sudo runqlat.cs -i 1 -p PID

/// Print and restart the histogram every so many seconds; with 0, only at the end.
option(-i) interval = 0;

global @queued_at;

begin /interval < 0/ { usage("--interval cannot be negative"); }

// Thread 0 is the idle task, which waits for nothing.
fn enqueue($tid) {
  if ($tid != 0 && is_target($tid)) { @queued_at[$tid] = nsecs; }
}

// `perf sched record` has sched_waking, which comes a moment earlier, in place of sched_wakeup.
const wakeup = is_recorded("sched:sched_waking") && !is_recorded("sched:sched_wakeup") ? "waking" : "wakeup";

tracepoint:sched:sched_${wakeup}, tracepoint:sched:sched_wakeup_new { enqueue(args.pid); }

tracepoint:sched:sched_switch {
  // The low byte of the state says why a thread cannot run on. If it is 0, the thread still can.
  if ((args.prev_state & 0xff) == 0) {
    enqueue(args.prev_pid);
  } else {
    delete(@queued_at, args.prev_pid);
  }

  $since = @queued_at[args.next_pid];
  if ($since != 0) {
    @usecs = hist((nsecs - $since) / 1000);
    delete(@queued_at, args.next_pid);
  }
}

interval:s:${interval} /interval > 0/ {
  print(@usecs);
  clear(@usecs);
}
