#!/usr/bin/env corescope
// Shows how long each disk takes over its requests, as a histogram.
//
// The time runs from a request's issue to the driver until its completion, so it leaves out the
// kernel's own queues. With a target, only the requests that it makes itself count: buffered
// writes are made later, by kernel threads.
//
//     sudo biolatency.cs --duration 10
//     sudo biolatency.cs -i 1 -p PID

/// Print and restart the histograms every so many seconds; with 0, only at the end.
option(-i) interval = 0, at_least(0);

global @is_wanted;
global @issued_at;

// Any thread may issue a request, so ask whose it is earlier: when it gets its first piece of I/O.
rawtracepoint:block_getrq, rawtracepoint:block_bio_frontmerge /has_target/ {
  @is_wanted[args.bio] = is_target(curtask);
}

rawtracepoint:block_rq_issue /args.rq.q.disk != 0/ {
  if (!has_target) {
    @issued_at[args.rq] = nsecs;
  } else {
    if (@is_wanted[args.rq.bio]) { @issued_at[args.rq] = nsecs; }
    delete(@is_wanted, args.rq.bio);
  }
}

rawtracepoint:block_rq_complete /has_key(@issued_at, args.rq)/ {
  @usecs[args.rq.q.disk.disk_name] = hist((nsecs - @issued_at[args.rq]) / 1000);
  delete(@issued_at, args.rq);
}

interval:s:${interval} /interval > 0/ {
  print(@usecs);
  clear(@usecs);
}
