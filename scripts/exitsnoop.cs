#!/usr/bin/env corescope
// Prints each process that ends, with its age and its exit status or the signal that killed it.
//
// This finds the processes that crash, and the jobs that fail with nobody looking. The age is right
// for a process that was started before the run, too.
//
//     sudo exitsnoop.cs -t --failed
//     sudo exitsnoop.cs --follow-forks -c make

/// Show only those that are killed, or exit with a status other than 0.
option failed = false;
/// Show the time of day.
option(-t) timestamp = false;

const columns = concat(timestamp ? "{TIME:%-15s} " : "{time}", "{PID:%7d} {PPID:%7d} {COMM:%-16s} {AGE s:%10.3f} ",
                       "{status}{signal}{dumped_core}{ENDING:%s}");

begin { heading(columns); }

macro signal_text(number) { signal_name(number) ?: sprintf("signal %d", number) }

process:ended /!failed || args.status != 0 || args.signal != 0/ {
  row(columns, strftime("%H:%M:%S.%f", nsecs), args.pid, args.parent, args.name, args.lived / 1.0e9,
      args.status, args.signal, args.has_dumped_core,
      args.signal == 0 ? sprintf("exit %d", args.status)
                       : concat("killed by ", signal_text(args.signal), args.has_dumped_core ? ", core dumped" : ""));
}
