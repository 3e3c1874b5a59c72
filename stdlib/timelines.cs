// Wakeups as arrows in a timeline.

// By thread: who has woken it and when, until it runs. The waker is 0 if there is no arrow to draw.
global @__wakeup_of;

/// Whether the `thread:` events are available. A recording of trace-cmd or perf may have the scheduler's
/// switches, which serve the `cpu:` events, and lack its wakeups. A constant.
/// Example: thread:woken /has_wakeups/ { @ = count(); }
fn has_wakeups() { return !is_recorded("sched:sched_switch") || is_recorded("sched:sched_wakeup_new"); }

/// Draws an arrow from a thread that wakes another to the moment at which that one runs. Call it in these
/// three events, with their `args`. The map's key is `args.thread`, or that and `args.tid`.
/// Example: thread:on_cpu, thread:off_cpu { @time[args.thread] = dwell(args.state); } thread:waking, thread:on_cpu, thread:off_cpu { draw_wakeup(@time, args); }
fn draw_wakeup(@time, $event) {
  if (!has_timeline) { return; }
  if (__defined($event.waker)) {
    @__wakeup_of[$event.thread] = (waker = $event.waker, tid = tid, time = nsecs);
  } else if (__defined($event.waited)) {
    $wakeup = @__wakeup_of[$event.thread];
    if ($wakeup.waker != 0) { __draw_wakeup(@time, $event, $wakeup); }
    delete(@__wakeup_of, $event.thread);
  } else if ($event.is_runnable && has_key(@__wakeup_of, $event.thread)) {
    // It was woken before it slept, so its next run is not owed to that.
    @__wakeup_of[$event.thread] = (waker = (uint64)0, tid = tid, time = nsecs);
  }
}

fn __draw_wakeup(@time, $event, $wakeup) {
  if (__defined(has_key(@time, ($event.thread, $event.tid)))) {
    draw_arrow(@time[$wakeup.waker, $wakeup.tid], $wakeup.time, @time[$event.thread, $event.tid], nsecs);
  } else {
    draw_arrow(@time[$wakeup.waker], $wakeup.time, @time[$event.thread], nsecs);
  }
}
