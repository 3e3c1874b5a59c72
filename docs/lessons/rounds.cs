// Events for the test workload `functions`.

/// A round of work has ended, which `took` so many nanoseconds.
event rounds:done(took: uint64);
/// The program is about to sleep.
event rounds:nap();

global @rounds_began;

uprobe:functions:run_round { @rounds_began[tid] = nsecs; }

uretprobe:functions:run_round {
  if (!has_key(@rounds_began, tid)) {
    lose("round_unseen", "a round began before the run, so it was not timed");
    return;
  }
  fire rounds:done(nsecs - @rounds_began[tid]);
  delete(@rounds_began, tid);
}

uprobe:functions:nap { fire rounds:nap(); }
