#!/usr/bin/env corescope
// Prints each time that a thread has waited long for a CPU.
//
// A wait starts when the thread is woken or preempted, and ends when it runs. runqlat.cs shows
// whether there are long waits; this shows when they come, and who suffers them.
//
//     sudo runqslower.cs
//     sudo runqslower.cs -P 1000 -p PID
//     runqslower.cs 100 --replay trace.dat

/// Also show the thread that had the CPU just before.
option(-P) previous = false;
/// Show the waits that are longer than so many microseconds.
argument min_us = 10000, at_least(0);

const columns = concat("{TIME s:%9.3f} {COMM:%-16s} {TID:%7d} {CPU:%4d} {WAIT us:%10d}",
                       previous ? " {PREV COMM:%-16s} {PREV TID:%8d}" : "{prev_comm}{prev_tid}");

begin { heading(columns); }

// The event fires just before the switch, so `comm` and `tid` are still those of the thread that leaves.
thread:on_cpu /args.waited > min_us * 1us/ {
  row(columns, elapsed / 1.0e9, args.name, args.tid, args.cpu, args.waited / 1us, comm, tid);
}
