#!/usr/bin/env corescope
// Prints the reads, writes, opens and syncs of files that were slow, on any file system.
//
// The time is that of the whole system call, so it is what the program has felt: the page cache,
// the file system's locks and journal, the disk or the network, and any wait for a CPU.
//
//     sudo fileslower.cs --ms 1 -p PID
//     sudo fileslower.cs 0 -c CMD   every call

/// Show the calls that took at least so many milliseconds; with 0, all.
option ms = 10.0, at_least(0);
/// The same as --ms.
argument min_ms = -1.0, at_least(0);

const least = (int64)((min_ms >= 0 ? min_ms : ms) * 1e6);
const columns = "{TIME s:%9.3f} {COMM:%-16s} {PID:%7d} {CALL:%-15s} {BYTES:%9d} {offset}{LATENCY ms:%10.3f} {PATH:%s}{error}%s";

begin {
  skip_file_calls_under(least);
  heading(columns);
}

file:* /args.took >= least/ {
  row(columns, elapsed / 1.0e9, args.name, args.pid, args.call, args.bytes, args.offset, args.took / 1.0e6, args.path,
      args.error, args.error != 0 ? sprintf(" (%s)", errno_name(args.error)) : "");
}
