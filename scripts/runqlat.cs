#!/usr/bin/env corescope
// Shows how long threads wait for a CPU, as a histogram.
//
// A thread joins a run queue when it is woken or preempted, and leaves it when it is switched in.
// Waits of more than a few milliseconds mean that there are more runnable threads than CPUs.
//
//     sudo runqlat.cs --duration 10
//     sudo runqlat.cs -i 1 -p PID

/// Print and restart the histogram every so many seconds; with 0, only at the end.
option(-i) interval = 0, at_least(0);

// `waited` is 0 if the wait began before the run.
thread:on_cpu /args.waited > 0/ { @usecs = hist(args.waited / 1000); }

interval:s:${interval} /interval > 0/ {
  print(@usecs);
  clear(@usecs);
}
