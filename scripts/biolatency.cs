#!/usr/bin/env corescope
// Shows how long each disk takes over its requests, as a histogram.
//
// The time runs from a request's issue to the driver until its completion, so it leaves out the
// kernel's own queues. Device mapper, md and zram have no requests, so there it runs from the
// submission of each piece of I/O, which the kernel calls a bio. With a target, only the I/O that it
// submits itself counts: buffered writes are sent later, by kernel threads.
//
//     sudo biolatency.cs --duration 10
//     sudo biolatency.cs -i 1 -p PID

/// Print and restart the histograms every so many seconds; with 0, only at the end.
option(-i) interval = 0, at_least(0);

global @buffered;

disk:completed { @usecs[args.disk] = hist(args.took / 1000); }

memory:cache_dirtied /has_target/ { @buffered = count(); }

end /@buffered > 0/ {
  notef("The target made buffered writes. What kernel threads sent to the disk for it is not counted.%s",
        has_cpid ? "" : " (It is for a --cgroup that has the io controller.)");
}

interval:s:${interval} /interval > 0/ {
  print(@usecs);
  clear(@usecs);
}
