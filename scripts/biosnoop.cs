#!/usr/bin/env corescope
// Prints each disk request as it completes, with who submitted it and how long it took.
//
// This shows what a histogram hides: which requests were slow, and what else the disk was doing then.
// Buffered writes are submitted later, by kernel threads, and so are not a target's own.
//
//     sudo biosnoop.cs -Q -p PID
//     sudo biosnoop.cs --disk vda --ms 10

/// Also show how long each request was queued in the kernel before its issue.
option(-Q) queue = false;
/// Show only this disk, named as in /sys/block.
option(-d) disk = "";
/// Show only the requests that took at least so many milliseconds.
option ms = 0.0, at_least(0);

const least = (int64)(ms * 1e6);
const who_and_what = "{TIME s:%11.6f} {COMM:%-16s} {PID:%7d} {DISK:%-8s} {OPERATION:%-9s} {SECTOR:%11d} {BYTES:%8d} ";
const columns = concat(who_and_what, queue ? "{QUEUE ms:%9.3f} {LATENCY ms:%10.3f}{failed}%s" : "{queue_ms}{LATENCY ms:%10.3f}{failed}%s");

begin { heading(columns); }

disk:completed /(disk == "" || args.disk == disk) && args.took >= least/ {
  row(columns, elapsed / 1.0e9, args.name, args.pid, args.disk, args.operation, args.sector, args.bytes,
      args.queued / 1.0e6, args.took / 1.0e6, args.has_failed, args.has_failed ? " failed" : "");
}
