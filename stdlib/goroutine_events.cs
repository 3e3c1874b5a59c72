// The `goroutine:` event. A goroutine that blocks calls runtime.gopark and gives its thread to another, so
// the kernel sees nothing of the wait. That call returns once the goroutine runs again.

/// A goroutine of the target has been blocked at `stack`, which `took` so many nanoseconds of the run. This fires
/// when it runs again, or else at the end of the run. `pid` and `name` are those of its process.
/// Example: goroutine:waited { @[args.stack] = sum(args.took); } end /!traces_go/ { notef("No Go here."); }
event goroutine:waited(pid: uint32, name: string, stack, took: uint64);

// These three are keyed by the pid and the goroutine's address.
global @__parked;        // during the run
global @__has_woken;
global @__found_parked;  // in the memory of the process
global @__has_searched_for_goroutines;
global @__go_ended_at;   // by pid

uprobe:*:runtime.gopark /traces_go && is_target(curtask)/ {
  @__parked[pid, call_id().2] = (since = elapsed, stack = slice(ustack, 1), name = pcomm);
}

uretprobe:*:runtime.gopark /traces_go && is_target(curtask)/ {
  $goroutine = (pid, call_id().2);
  if (has_key(@__parked, $goroutine)) {
    $wait = @__parked[$goroutine];
    delete(@__parked, $goroutine);
    fire goroutine:waited(pid, pcomm, $wait.stack, elapsed - $wait.since);
  } else if (!has_key(@__has_woken, $goroutine)) {
    fire goroutine:waited(pid, pcomm, ustack, elapsed);
  }
  @__has_woken[$goroutine] = true;
}

rawtracepoint:sched_process_exit /traces_go && curtask.signal.live.counter == 0 && is_target(curtask)/ {
  @__go_ended_at[pid] = elapsed;
}

// A goroutine that is blocked for the whole run fires neither probe. It is looked for once they are on, so
// that any that moves after the search is known to have moved. The command of -c has none yet.
fn __search_for_goroutines() {
  if (has_cpid || @__has_searched_for_goroutines) { return; }
  @__has_searched_for_goroutines = true;
  for ($found : __parked_goroutines()) {
    @__found_parked[$found.0, $found.1] = (stack = $found.2, name = comm($found.0));
  }
}

interval:ms:500 /traces_go/ { __search_for_goroutines(); }

end /traces_go/ {
  $now = elapsed;
  __search_for_goroutines();
  for ($goroutine, $wait : @__parked) {
    fire goroutine:waited($goroutine.0, $wait.name, $wait.stack, (@__go_ended_at[$goroutine.0] ?: $now) - $wait.since);
  }
  for ($goroutine, $wait : @__found_parked) {
    if (has_key(@__parked, $goroutine) || has_key(@__has_woken, $goroutine)) { continue; }
    fire goroutine:waited($goroutine.0, $wait.name, $wait.stack, @__go_ended_at[$goroutine.0] ?: $now);
  }
}
