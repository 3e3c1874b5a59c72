// The `disk:` events, for the I/O that the target submits.
//
// The kernel's unit of I/O is a bio. For most disks it gathers adjacent bios into a request, and issues that
// to the driver. Any task may do the issuing, and the completion comes in an interrupt, so the owner is noted
// earlier, when the bio gets its request:
//
//   bio --------> request --------> driver --------> done
//        owner              queued            took
//
// Device mapper, md and zram take bios directly, so there a bio stands for a request that is never queued.

/// A request goes to the driver of a disk, having been `queued` in the kernel for so many nanoseconds.
/// `operation` is "read", "write", "flush", "discard" or "other". `pid`, `tid` and `name` say who submitted it.
/// Example: disk:issued { @bytes[args.disk, args.operation] = hist(args.bytes); }
event disk:issued(disk: string, operation: string, sector: uint64, bytes: int64, pid: uint32, tid: uint32,
                  name: string, queued: int64);

/// A disk has finished a request, which `took` so many nanoseconds from its issue. The other arguments are
/// those of `disk:issued`.
/// Example: disk:completed { @usecs[args.disk, args.name] = hist(args.took / 1us); }
event disk:completed(disk: string, operation: string, sector: uint64, bytes: int64, pid: uint32, tid: uint32,
                     name: string, queued: int64, took: int64, has_failed: bool);

global @__bio_owners;     // by each bio that has been the first of its request
global @__disk_requests;  // by request, from its issue to its completion
global @__disk_bios;      // the same by bio, on a disk that has no requests
global @__disk_pages;     // the same by thread, for a page that is passed with no bio

fn __disk_owner() { return (pid = pid, tid = tid, name = comm, at = firing_time); }

fn __disk_request($disk, $flags, $sector, $bytes, $owner) {
  return (disk = $disk, operation = (uint8)$flags, sector = $bytes != 0 ? (uint64)$sector : 0, bytes = (int64)$bytes,
          owner = $owner, issued_at = firing_time, is_requeued = false);
}

// A write with no data only asks for a flush.
fn __disk_operation($request) {
  $code = $request.operation;
  if ($code == REQ_OP_READ) { return "read"; }
  if ($code == REQ_OP_FLUSH || ($code == REQ_OP_WRITE && $request.bytes == 0)) { return "flush"; }
  if ($code == REQ_OP_WRITE || $code == REQ_OP_WRITE_ZEROES || $code == REQ_OP_ZONE_APPEND) { return "write"; }
  return $code == REQ_OP_DISCARD || $code == REQ_OP_SECURE_ERASE ? "discard" : "other";
}

fn __time_queued($request) { return $request.owner.at != 0 ? (int64)($request.issued_at - $request.owner.at) : 0; }

fn __announce_issue($request) {
  fire disk:issued($request.disk.disk_name, __disk_operation($request), $request.sector, $request.bytes,
                   $request.owner.pid, $request.owner.tid, $request.owner.name ?: "?", __time_queued($request));
}

fn __announce_completion($request, $has_failed) {
  fire disk:completed($request.disk.disk_name, __disk_operation($request), $request.sector, $request.bytes,
                      $request.owner.pid, $request.owner.tid, $request.owner.name ?: "?", __time_queued($request),
                      (int64)(firing_time - $request.issued_at), $has_failed);
}

// Kernel threads submit a cgroup's buffered writes, and what its `io.max` has held back. If the cgroup has the
// io controller, those bios still bear its name. The ids of the old hierarchies mean other cgroups.
fn __is_targets_bio($bio) {
  if (is_target(curtask)) { return true; }
  if (__target_cgroup == 0 || !__defined($bio.bi_blkg)) { return false; }
  if ($bio.bi_blkg == 0) { return false; }
  $cgroup = $bio.bi_blkg.blkcg.css.cgroup;
  return $cgroup.root.hierarchy_id == 0 && __is_cgroup_within($cgroup, __target_cgroup);
}

rawtracepoint:block_getrq, rawtracepoint:block_bio_frontmerge {
  if (__is_targets_bio(args.bio)) { @__bio_owners[args.bio] = __disk_owner(); } else { delete(@__bio_owners, args.bio); }
}

// In older kernels, the field `flush` of a request is larger, and has a link of its own.
fn __request_in_flush_queue($link) {
  if (sizeof(((struct request *)0).flush) <= 16) { return container_of($link, struct request, queuelist); }
  return (struct request *)((uint64)$link - offsetof(struct request, flush.list));
}

// The bio whose owner is the request's. A flush of the disk's cache is the kernel's own request, and serves a
// list of others, such as fsyncs. It belongs to the first of those that has an owner.
fn __owning_bio($request) {
  $queue = $request.mq_hctx.fq;
  if ($request != $queue.flush_rq) { return $request.bio; }
  $head = (struct list_head *)&$queue.flush_queue + $queue.flush_running_idx;
  $link = $head.next;
  while ($link != $head) {
    $bio = __request_in_flush_queue($link).biotail;
    if (has_key(@__bio_owners, $bio)) { return $bio; }
    $link = $link.next;
  }
  return (struct bio *)0;
}

rawtracepoint:block_rq_issue /args.rq.q.disk != 0/ {
  if (has_key(@__disk_requests, args.rq)) {
    if (@__disk_requests[args.rq].is_requeued) {
      @__disk_requests[args.rq].is_requeued = false;
      @__disk_requests[args.rq].issued_at = firing_time;
      return;
    }
    lose("completion_missed", "the completion of a disk request was missed, so the request is not counted");
    delete(@__disk_requests, args.rq);
  }
  $owner = @__bio_owners[__owning_bio(args.rq)];
  if (has_target && $owner.at == 0) { return; }
  $request = __disk_request(args.rq.q.disk, args.rq.cmd_flags, args.rq.__sector, args.rq.__data_len, $owner);
  @__disk_requests[args.rq] = $request;
  __announce_issue($request);
}

// A driver that is busy hands a request back, and gets it again later.
rawtracepoint:block_rq_requeue /has_key(@__disk_requests, args.rq)/ { @__disk_requests[args.rq].is_requeued = true; }

// A driver may complete a request in parts. Only the last part covers all the bytes that are left.
rawtracepoint:block_rq_complete /args.nr_bytes >= args.rq.__data_len/ {
  if (has_key(@__disk_requests, args.rq)) {
    __announce_completion(@__disk_requests[args.rq], args.error != 0);
    delete(@__disk_requests, args.rq);
  }
  // A write that has an `end_io` may still need a flush, and then completes once more.
  $bio = args.rq.end_io == 0 ? args.rq.bio : (struct bio *)0;
  while ($bio != 0) {
    delete(@__bio_owners, $bio);
    $bio = $bio.bi_next;
  }
}

rawtracepoint:block_bio_queue /args.bio.bi_bdev.bd_disk.queue.mq_ops == 0/ {
  $bio = args.bio;
  if (!__is_targets_bio($bio)) {
    delete(@__disk_bios, $bio);
    return;
  }
  $request = __disk_request($bio.bi_bdev.bd_disk, $bio.bi_opf, $bio.bi_iter.bi_sector, $bio.bi_iter.bi_size, __disk_owner());
  @__disk_bios[$bio] = $request;
  __announce_issue($request);
}

rawtracepoint:block_bio_complete /has_key(@__disk_bios, args.bio)/ {
  __announce_completion(@__disk_bios[args.bio], args.bio.bi_status != 0);
  delete(@__disk_bios, args.bio);
}

// Before Linux 6.3, single pages go to zram and pmem with no bio and no tracepoint, above all for swap.
const __has_page_calls = !replaying && kfunc_exist("bdev_read_page");

fn __begin_page_call($operation) {
  $device = (struct block_device *)arg0;
  @__disk_pages[tid(init)] = __disk_request($device.bd_disk, $operation, $device.bd_start_sect + arg1, __page_size, __disk_owner());
}

kprobe:bdev_read_page /__has_page_calls && is_target(curtask)/ { __begin_page_call(REQ_OP_READ); }
kprobe:bdev_write_page /__has_page_calls && is_target(curtask)/ { __begin_page_call(REQ_OP_WRITE); }

// If the call fails, as it does on any other disk, the kernel goes on to submit a bio.
kretprobe:bdev_read_page, kretprobe:bdev_write_page /__has_page_calls && has_key(@__disk_pages, tid(init))/ {
  if (retval == 0) {
    __announce_issue(@__disk_pages[tid(init)]);
    __announce_completion(@__disk_pages[tid(init)], false);
  }
  delete(@__disk_pages, tid(init));
}
