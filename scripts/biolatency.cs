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

global @is_wanted;  // by bio
global @issued_at;  // by request
global @submitted;  // by bio
global @page_call;  // by thread
global @buffered;

const has_page_calls = kfunc_exist("bdev_read_page");

fn account($disk, $since) { @usecs[$disk.disk_name] = hist((nsecs - $since) / 1000); }

// Any thread may issue a request, so ask whose it is earlier: when it gets its first bio.
rawtracepoint:block_getrq, rawtracepoint:block_bio_frontmerge /has_target/ {
  if (is_target(curtask)) { @is_wanted[args.bio] = true; } else { delete(@is_wanted, args.bio); }
}

// In older kernels, the field `flush` of a request is larger, and has a link of its own.
fn request_of($link) {
  if (sizeof(((struct request *)0).flush) <= 16) { return container_of($link, struct request, queuelist); }
  return (struct request *)((uint64)$link - offsetof(struct request, flush.list));
}

// A flush of the disk's cache is the kernel's own request. It serves a list of others, such as fsyncs.
fn flushes_for_target($flush) {
  $queue = $flush.mq_hctx.fq;
  $head = (struct list_head *)&$queue.flush_queue + $queue.flush_running_idx;
  $link = $head.next;
  while ($link != $head) {
    if (@is_wanted[request_of($link).biotail]) { return true; }
    $link = $link.next;
  }
  return false;
}

rawtracepoint:block_rq_issue /args.rq.q.disk != 0/ {
  $is_flush = args.rq == args.rq.mq_hctx.fq.flush_rq;
  if (!has_target || ($is_flush ? flushes_for_target(args.rq) : @is_wanted[args.rq.bio])) {
    @issued_at[args.rq] = nsecs;
  }
}

rawtracepoint:block_rq_complete {
  if (has_key(@issued_at, args.rq)) {
    account(args.rq.q.disk, @issued_at[args.rq]);
    delete(@issued_at, args.rq);
  }
  // A write that has an `end_io` may still need a flush.
  if (has_target && args.rq.end_io == 0) { delete(@is_wanted, args.rq.bio); }
}

rawtracepoint:block_bio_queue /args.bio.bi_bdev.bd_disk.queue.mq_ops == 0 && is_target(curtask)/ {
  @submitted[args.bio] = (disk = args.bio.bi_bdev.bd_disk, at = nsecs);
}

rawtracepoint:block_bio_complete /has_key(@submitted, args.bio)/ {
  account(@submitted[args.bio].disk, @submitted[args.bio].at);
  delete(@submitted, args.bio);
}

// Older kernels pass single pages to zram and pmem with no bio, above all for swap.
kprobe:bdev_read_page, kprobe:bdev_write_page /has_page_calls && is_target(curtask)/ {
  @page_call[tid] = (disk = ((struct block_device *)arg0).bd_disk, at = nsecs);
}

kretprobe:bdev_read_page, kretprobe:bdev_write_page /has_page_calls && has_key(@page_call, tid)/ {
  if (retval == 0) { account(@page_call[tid].disk, @page_call[tid].at); }
  delete(@page_call, tid);
}

rawtracepoint:writeback_dirty_folio /has_target && is_target(curtask)/ { @buffered = count(); }

end /@buffered > 0/ { notef("The target made buffered writes. What kernel threads sent to the disk for it is not counted."); }

interval:s:${interval} /interval > 0/ {
  print(@usecs);
  clear(@usecs);
}
