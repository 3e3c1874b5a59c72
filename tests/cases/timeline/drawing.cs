// Labels, and the slices and arrows that a script draws itself. A recording gives exact times.
// needs: program:jq
// command: trace() { corescope -q -f perfetto --replay recordings/workloads.dat --duration 1 -o $SCRATCH/trace.json $SCRIPT "$@"; }
// command: ask() { jq -r -L $SCRATCH/data "include \"slices\"; $1" $SCRATCH/trace.json; }
// command: show() { ask 'slices | "\(.track): \(.state) [\(.["label"])] \(.start / 1e6)+\(.time / 1e6)"'; ask 'arrows | "\(.from) \(.start / 1e6) -> \(.to) \(.["end"] / 1e6)"'; }
enum State { Running, Queued, Sleeping }
fn at($ms) { return nsecs - elapsed + $ms * 1ms; }

// case: a_script_draws_after_the_fact
// command: trace --strict; show
end {
  draw_slice("server", at(30), at(40), "Parsing");
  draw_slice(sprintf("client %d", 7), at(10), at(50), Sleeping, "GET /");
  draw_slice("server", at(20), at(30), Queued, "");
  draw_arrow("client 7", at(10), "server", at(20));
  draw_arrow("client 7", at(10), "has no slice", at(20));
}
// expect: server: Queued [] 20+10
// expect: server: Parsing [] 30+10
// expect: client 7: Sleeping [GET /] 10+40
// expect: client 7 10 -> server 20
// expect-nothing-else:

// case: slices_that_overlap_get_rows_of_their_own
// command: trace --strict; show
begin { @time[1] = dwell(Running); }
end {
  draw_slice(@time[1], at(10), at(20), Queued, "part");
  draw_slice(@time[1], at(10), at(50), Queued, "whole");
  draw_slice(@time[1], at(50), at(60), "Next");
}
// expect: 1: Running [] 0+1000
// expect: 1 #2: Queued [whole] 10+40
// expect: 1 #2: Next [] 50+10
// expect: 1 #3: Queued [part] 10+10
// expect-nothing-else:

// case: impossible_times_are_reported
// command: trace --strict; echo "status $?"; show
end {
  draw_slice("a", 0, at(10), Running);
  draw_slice("a", at(30), at(20), Running);
  draw_slice("a", at(900), at(5000), Running);
  draw_arrow("a", elapsed, "a", at(5));
}
// expect: status 3
// expect: a: Running [] 0+10
// expect: a: Running [] 900+100
// expect-nothing-else:
// expect-stderr-contains: lacks all or part of 4 of the slices and arrows

// case: a_label_goes_to_the_slice_that_the_key_is_in
// command: trace --strict; show
global @tick;
begin { @time = dwell(Running); label_slice(@time, "replaced"); }
interval:ms:100 {
  @tick++;
  if (@tick == 1) { label_slice(@time, "as it ends"); @time = dwell(Queued); label_slice(@time, "as it starts"); }
  if (@tick == 2) { @time = dwell(Running); label_slice(@time, "takes no time"); @time = dwell(Sleeping); }
  if (@tick == 3) { @time = dwell(); label_slice(@time, "in no state"); }
  if (@tick == 4) { @time = dwell(Running); }
}
end { label_slice(@time, "at the end"); }
// expect: @time: Running [as it ends] 0+100
// expect: @time: Queued [as it starts] 100+100
// expect: @time: Sleeping [] 200+100
// expect: @time: Running [at the end] 400+600
// expect-nothing-else:

// case: tracks_go_by_rank_and_then_the_busiest_first
// command: trace; ask '[.traceEvents[] | select(.name == "thread_name").args.name] | join(" ")'
begin {
  @time["asleep"] = dwell(Sleeping);
  @time["queued"] = dwell(Queued);
  @time["ran"] = dwell(Running);
  @time["runs"] = dwell(Running);
  @time["x"] = dwell(Sleeping);
  name_track(@time["x"], "first", -1);
}
interval:ms:100 { @time["ran"] = dwell(Sleeping); }
// expect: first runs ran queued asleep

// case: a_kernel_probe_draws
// needs: root
// kernels: all
// command: corescope -q --strict -f perfetto -o $SCRATCH/trace.json $SCRIPT -c 'sleeper --times 3 --ms 20'
// command: ask 'slices | "\(.state) [\(.["label"])] \(.time >= 1e6)"'; ask 'arrows | "\(.from) -> \(.to)"'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ {
  @since[tid] = nsecs;
  @time[comm] = dwell(Sleeping);
  label_slice(@time[comm], comm);
}
tracepoint:syscalls:sys_exit_clock_nanosleep /pid == cpid/ {
  @time[comm] = dwell();
  draw_slice("calls", @since[tid], nsecs, Queued, sprintf("gave %d", args.ret));
  draw_arrow(@time[comm], @since[tid], "calls", nsecs);
}
// expect-count ^Sleeping \[sleeper\] true$: 3
// expect-count ^Queued \[gave 0\] true$: 3
// expect-count ^sleeper -> calls$: 3

// case: other_formats_evaluate_nothing
// command: corescope -q $SCRIPT
fn noisy() { print("evaluated"); return "text"; }
begin { draw_slice(noisy(), nsecs, nsecs, Running, noisy()); draw_arrow(noisy(), nsecs, "b", nsecs); print("done"); exit(); }
// expect: done
// expect-nothing-else:

// case: a_time_on_another_clock
// command: corescope $SCRIPT
begin { draw_slice("a", nsecs(monotonic), nsecs, Running); }
// expect-error: this time is on another clock than the timeline
