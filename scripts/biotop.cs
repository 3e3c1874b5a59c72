#!/usr/bin/env corescope
// Shows which processes keep the disks busy.
//
// Each report has a row for each process, disk and kind of request, with the most bytes first.
// Buffered writes are submitted later, by kernel threads, and so show under those threads' names.
//
//     sudo biotop.cs -r 5 2 10   five rows every two seconds, ten times
//     sudo biotop.cs -i 0 -c CMD

/// Report every so many seconds; with 0, only at the end.
option(-i) interval = 1, at_least(0);
/// How many rows to show.
option(-r) rows = 20, at_least(1);
/// What to rank the rows by.
option(-s) sort = "bytes", one_of("bytes", "requests", "time");
/// The same as -i.
argument seconds = 0, at_least(1);
/// End after so many reports.
argument reports = 0, at_least(1);

const period = seconds > 0 ? seconds : interval;
const columns = "{TIME:%-8s} {PID:%7d} {COMM:%-16s} {DISK:%-8s} {OPERATION:%-9s} {REQUESTS:%9d} {bytes}{KiB:%10d} {AVERAGE ms:%10.3f}";
global @bytes, @took, @reported;

disk:completed {
  $key = (pid = args.pid, name = args.name, disk = args.disk, operation = args.operation);
  @bytes[$key] = sum(args.bytes);
  @took[$key] = stats(args.took);
}

fn report() {
  $time = strftime("%H:%M:%S", nsecs);
  if (len(@took) > 0) { heading(columns); }
  for ($key, $took : @took by sort == "bytes" ? @bytes[$key] : sort == "time" ? $took.total : $took.count desc limit rows) {
    row(columns, $time, $key.pid, $key.name, $key.disk, $key.operation, $took.count, @bytes[$key], @bytes[$key] / 1024,
        $took.average / 1.0e6);
  }
  clear(@bytes);
  clear(@took);
}

interval:s:${period} /period > 0/ {
  report();
  if (++@reported == reports) { exit(); }
}
end /reports == 0 || @reported < reports/ { report(); }
