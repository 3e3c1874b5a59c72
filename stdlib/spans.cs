// The `span:` events, which say where the time of a slow stretch of a thread's work has gone.
//
// A script marks the stretch with start_span() and end_span(). If it was slow, end_span() walks back through
// the thread's slices in thread_history.cs. At each wait for another thread, it walks that thread's slices
// over the same time, and so on. A process outside the target is watched from when such a walk first meets it.

enum Activity {
  OnCpu, ForCpu, HoldingCpu, ForQuota, ForBudget, ForDisk, ForMemory, ForThread, ForTimer, ForNetwork, ForInterrupt,
  ForContinue, ForUnknown, NotWatched, Forgotten, LeftOut
}

/// A span has ended, slow or not. `is_shared` says that its thread has started or ended another one meanwhile,
/// or that it was started by another thread.
/// Example: uprobe:libc:getaddrinfo { start_span(tid, 10ms); } uretprobe:libc:getaddrinfo { end_span(tid); } span:ended { @ns = hist(args.took); }
event span:ended(took: uint64, is_shared: bool);

/// One part of a slow span: from `start` to `end`, the thread `tid` did one thing. The parts of depth 0 are those
/// of the span's own thread, newest first. Each wait that can be followed comes just before its own parts.
/// Example: uprobe:libc:getaddrinfo { start_span(tid, 10ms); } uretprobe:libc:getaddrinfo { end_span(tid); } span:part /args.depth == 0/ { @ns[args.activity] = sum(args.end - args.start); }
event span:part(span: uint64, index: int64, depth: int64, start: uint64, end: uint64, activity: Activity,
                tid: uint32, pid: uint32, name: string, call: int32, lock, peer, user_stack, kernel_stack);

/// All the `parts` of a slow span have been fired. `label` is the value that was given to `end_span`.
/// Example: uprobe:libc:getaddrinfo { start_span(tid, 10ms); } uretprobe:libc:getaddrinfo { end_span(tid); } span:explained { printf("%s took %s\n", args.name, duration(args.took)); }
event span:explained(span: uint64, parts: int64, start: uint64, took: uint64, tid: uint32, pid: uint32, name: string,
                     label);

const __MOST_DEPTH = 12;
const __MOST_PARTS = 4096;

// ---- The spans that are under way.

// By the script's key, when the span started, or 0 if it has ended. That costs less than to delete the key.
let @__spans = lruhash(32768);
global @__span_since;  // by tid, the start of the thread's latest span, or 0 if it has ended one since

// A wait can be part of a slow span only if, when it ends, some span has lasted a while: a sixteenth of what
// counts as slow, which is called a grain. To know that at little cost, spans are counted by the grain of their start.
global @__slow, @__grain, @__open_spans, @__open_spans_of_grain;

fn __count_span($start, $change) {
  @__open_spans += $change;
  @__open_spans_of_grain[($start / @__grain) & 1023] += $change;
}

macro __is_any_span_open() { @__open_spans > 0 }

fn __is_any_span_old() {
  if (!__is_any_span_open) { return false; }
  $now = firing_time / @__grain;
  return @__open_spans > @__open_spans_of_grain[$now & 1023] + @__open_spans_of_grain[($now - 1) & 1023];
}

fn __is_in_span() { return @__span_since[tid] != 0; }

// Whether the wait that the current thread comes back from is worth its stacks.
fn __may_delay_slow_span($waited) {
  if (!__is_any_span_old()) { return false; }
  return $waited >= @__grain || (__is_in_span() && firing_time - @__span_since[tid] >= @__grain);
}

/// Starts a span of the current thread. `$key` is a number that no other open span has; one that is open under it
/// starts afresh. A span is slow if it lasts `$slow` nanoseconds, which must be the same in every call.
/// Example: uprobe:libc:getaddrinfo { start_span(tid, 10ms); } uretprobe:libc:getaddrinfo { end_span(tid); }
fn start_span($key, $slow) {
  if (replaying) { return; }
  if (@__grain == 0) {
    @__slow = (uint64)$slow;
    @__grain = (uint64)$slow / 16 + 1;
  }
  $earlier = (uint64)@__spans[(uint64)$key];
  @__spans[(uint64)$key] = firing_time;
  if ($earlier != 0) { __count_span($earlier, -1); }
  @__span_since[tid] = firing_time;
  __count_span(firing_time, 1);
}

/// Whether a span is open under this key.
/// Example: tracepoint:syscalls:sys_exit_read /!has_span(tid)/ { start_span(tid, 10ms); }
fn has_span($key) { return !replaying && __is_any_span_open && @__spans[(uint64)$key] != 0; }

/// Drops the span that is open under this key, if there is one, with no event.
/// Example: tracepoint:sched:sched_process_exit { cancel_span(tid); }
fn cancel_span($key) {
  if (replaying) { return; }
  $start = (uint64)@__spans[(uint64)$key];
  if (delete(@__spans, (uint64)$key) && $start != 0) { __close_span($start); }
}

// Returns whether the thread has started or ended no other span since this one's start.
fn __close_span($start) {
  __count_span($start, -1);
  $was_alone = @__span_since[tid] == $start;
  @__span_since[tid] = (uint64)0;
  return $was_alone;
}

/// Ends the span that is open under this key, if there is one, and fires the `span:` events. `label` is any value
/// to pass on to `span:explained`. It is worked out only if the span was slow.
/// Example: uretprobe:libc:getaddrinfo { end_span(tid, (int32)retval); }
fn end_span($key, label) {
  if (replaying) { return; }
  $start = (uint64)@__spans[(uint64)$key];
  // On another CPU, a span may have started since this firing read the clock.
  if ($start == 0 || $start > firing_time) { return; }
  @__spans[(uint64)$key] = (uint64)0;
  $took = firing_time - $start;
  $was_alone = __close_span($start);
  fire span:ended($took, !$was_alone);
  if (__keeps_history) { __look_back($start, $took, $took >= @__slow, label); }
}

fn end_span($key) { end_span($key, ""); }

// ---- Looking back.

global @__spans_explained, @__slowest_span, @__explaining_until, @__scouted_at;

// If most spans are slow, explaining them all would swamp the script. So each part counts as 200 us of work, and
// once that is two seconds behind, only a span that is the slowest so far is explained.
fn __can_explain($took) { return @__explaining_until < firing_time + 2s || $took > @__slowest_span; }

fn __look_back($start, $took, $is_slow, label) {
  $explains = $is_slow && __can_explain($took);
  // Now and then a quick span is walked in silence, so that the processes which it waits for are already
  // being watched when a slow one comes.
  if (!$explains) {
    if ($is_slow || !has_target || firing_time < @__scouted_at + 10ms) { return; }
    @__scouted_at = firing_time;
  }
  $span = $explains ? (uint64)++@__spans_explained : 0;
  $origin = nsecs - elapsed;
  $parts = __walk($span, $start, $origin);
  if (!$explains) { return; }
  if ($took > @__slowest_span) { @__slowest_span = $took; }
  if (firing_time > @__explaining_until) { @__explaining_until = firing_time; }
  @__explaining_until += $parts * 200us;
  fire span:explained($span, $parts, $origin + $start, $took, tid, pid, comm, label);
}

// A cursor moves back through one chain. `slice` is the next to look at, and the time from `from` to `until` is
// still to be explained. `stacks` are those of the last sample that it has passed. `retry` is the last wait for a
// thread that it has passed, and `ran` the time on a CPU that it has passed since.
fn __cursor($thread, $slice, $from, $until) {
  return (thread = (uint64)$thread, slice = (uint64)$slice, from = (uint64)$from, until = (uint64)$until,
          stacks = (uint64)0, retry = (uint64)0, ran = (uint64)0);
}

global @__outer_cursors;  // by tid and depth, where a walk goes on once it has followed a wait

// Fires the parts of the current thread's time since `$start`, unless `$span` is 0. Returns their number.
fn __walk($span, $start, $origin) {
  $thread = __identify(curtask);
  $cursor = __cursor($thread, __newest_slice_of($thread), $start, firing_time);
  $depth = 0;
  $parts = 0;
  while ($depth > 0 || $cursor.until > $cursor.from) {
    if ($cursor.until <= $cursor.from) {
      $depth--;
      $cursor = @__outer_cursors[tid, $depth];
      delete(@__outer_cursors, (tid, $depth));
      continue;
    }
    $part = __next_part($cursor, $depth > __MOST_DEPTH || $parts >= __MOST_PARTS);
    if ($part.start >= $part.end) { continue; }
    $ending = __slice_that_ends($cursor, $part);
    if ($span != 0) { __fire_part($span, $parts, $depth, $part, $origin); }
    $parts++;

    $link = (uint64)@__slice_link[__at($ending)];
    if ($part.activity == ForThread || ($part.activity == ForCpu && $link != 0)) {
      $waker = $part.activity == ForThread ? (uint64)@__slice_waker[__at($ending)] : 0;
      if ($waker != 0 && $link == 0) { __start_watching(@__identities[$waker].process); }
      @__outer_cursors[tid, $depth] = $cursor;
      $cursor = __cursor($waker, $link, $part.start, $part.end);
      $depth++;
    }
  }
  return $parts;
}

// Takes the latest piece of the cursor's time. The piece is empty if the slice lies after that time.
macro __next_part($cursor, is_over_limit) {
  let $slice = $cursor.slice;
  let $part = (thread = $cursor.thread, slice = (uint64)0, activity = OnCpu, start = $cursor.from, end = $cursor.until,
               stacks = (uint64)0);
  if (is_over_limit) {
    $part.activity = LeftOut;
  } else if (!__is_slice_kept($slice)) {
    $part.activity = $slice == 0 ? NotWatched : $slice == __UNNEEDED ? OnCpu : Forgotten;
  } else if (@__slice_end[__at($slice)] < $cursor.until && @__slice_activity[__at($slice)] != HoldingCpu) {
    // The thread was still running when it ended the wait, or the span.
    $part.start = max($cursor.from, @__slice_end[__at($slice)]);
  } else {
    $part.slice = $slice;
    $part.thread = @__slice_thread[__at($slice)];
    $part.activity = @__slice_activity[__at($slice)];
    $part.start = min(max($cursor.from, @__slice_start[__at($slice)]), $cursor.until);
    $part.stacks = @__slice_stacks[__at($slice)];
    $cursor.slice = @__slice_previous[__at($slice)];
    if ($part.activity == OnCpu) {
      // A sample stands for the thread's time on a CPU since the sample before, if it was taken in the cursor's time.
      if ($part.stacks != 0 && @__slice_end[__at($slice)] <= $cursor.until) { $cursor.stacks = $part.stacks; }
      $part.stacks = $cursor.stacks;
    }
  }
  $cursor.until = $part.start;
  $part
}

// A timeout or an alarm can break off a wait. If the thread then at once waits again at the same place, until
// another thread wakes it, the first wait was for that thread too. This gives the slice that names the waker.
macro __slice_that_ends($cursor, $part) {
  let $ending = $part.slice;
  if ($part.activity == OnCpu) {
    $cursor.ran += $part.end - $part.start;
  } else if ($part.activity == ForTimer && $cursor.retry != 0 && $cursor.ran < 1ms && __is_same_place($ending, $cursor.retry)) {
    $part.activity = ForThread;
    $ending = $cursor.retry;
    $cursor.ran = 0;
  } else if ($part.activity != ForCpu && $part.activity != ForQuota) {
    $cursor.retry = $part.activity == ForThread ? $ending : 0;
    $cursor.ran = 0;
  }
  $ending
}

fn __fire_part($span, $index, $depth, $part, $origin) {
  $who = @__identities[$part.thread];
  $is_wait = $part.slice != 0 && $part.activity != OnCpu && $part.activity != HoldingCpu;
  $object = $is_wait ? (uint64)@__slice_object[__at($part.slice)] : 0;
  $is_remote = $part.activity == ForNetwork;
  $stacks = @__stacks[__ring_key($part.stacks, @__stacks_taken, __STACKS)];
  $call = $is_wait ? @__slice_call[__at($part.slice)] : $stacks.is_kept ? $stacks.call : -1;
  fire span:part($span, $index, $depth, $origin + $part.start, $origin + $part.end, $part.activity, $who.tid, $who.pid,
                 $who.name, (int32)$call, usym($is_remote ? 0 : $object, $who.pid),
                 @__peers[__ring_key($is_remote ? $object : 0, @__peers_taken, __PEERS)], $stacks.user, $stacks.kernel);
}
