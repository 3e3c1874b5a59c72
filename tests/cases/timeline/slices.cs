// The slices of a timeline add up to the map's totals, to the nanosecond. Each script prints its
// totals as "TRACK STATE NANOSECONDS", and the printed lines are part of the trace.
// needs: program:jq
// command: trace() { corescope -q -f perfetto -o $SCRATCH/trace.json $SCRIPT "$@"; }
// command: ask() { jq -r -L $SCRATCH/data "include \"slices\"; $1" $SCRATCH/trace.json; }
// command: compare() { diff <(ask totals | sort) <(ask lines | grep -v ' 0$' | sort) && echo "totals agree: $(ask totals | wc -l)"; }
enum State { A, B }
macro print_totals(@map) {
  for ($each : @map) { printf("%s A %d\n%s B %d\n", $each.0, $each.1[A], $each.0, $each.1[B]); }
}

// case: every_change_in_a_probe_is_a_slice
// needs: root
// kernels: all
// command: trace --strict -c 'getppid --calls 500'; compare; ask '[slices] | "slices: \(length)"'
global @time;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @time[comm] = dwell(A); }
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ { @time[comm] = dwell(B); }
end { print_totals(@time); }
// expect: totals agree: 2
// expect: slices: 1000

// case: two_cpus_and_user_space_race_for_one_key
// needs: root two-cpus
// command: trace --strict -c 'getppid --threads 2 --spread 2 --calls 5000'; compare
global @time;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @time["shared"] = dwell(cpu == 0 ? A : B); }
interval:ms:1 { @time["shared"] = dwell(); }
end { print_totals(@time); }
// expect: totals agree: 2

// case: a_map_that_only_user_space_has
// command: trace --duration 0.1; ask '[slices.time] | "sum: \(add)"' >$SCRATCH/sum; ask lines | cmp - $SCRATCH/sum && echo same
global @time;
begin { @time = dwell(A); }
interval:ms:10 { @time = dwell(@time.state == A ? B : A); }
// command: ask '[slices] | "slices: \(length)"'
end { printf("sum: %d\n", @time[A] + @time[B]); }
// expect: same
// expect-range slices: 2..

// case: deleting_clearing_and_stopping_end_a_slice_but_zero_does_not
// command: trace --replay recordings/workloads.dat; ask 'slices | "\(.track) \(.state) \(.start / 1e6) \(.time / 1e6)"'
global @time;
global @other;
global @tick;
begin { @time["deleted"] = dwell(A); @time["stopped"] = dwell(A); @time["zeroed"] = dwell(B); @other["cleared"] = dwell(A); }
interval:ms:100 {
  @tick++;
  if (@tick == 1) { delete(@time, "deleted"); zero(@time); }
  if (@tick == 2) { @time["stopped"] = dwell(); @other["at once"] = dwell(A); clear(@other); @other["after"] = dwell(B); }
  if (@tick == 3) { @time["deleted"] = dwell(B); }
  if (@tick == 4) { exit(); }
}
// expect: after B 200 200
// expect: cleared A 0 200
// expect: zeroed B 0 400
// expect: deleted A 0 100
// expect: deleted B 300 100
// expect: stopped A 0 200
// expect-nothing-else:

// case: a_probe_deletes_and_clears
// needs: root
// kernels: all
// command: trace --strict -c 'sleeper --times 5 --ms 1'; ask '[slices] | group_by(.state)[] | "\(.[0].state): \(length)"'
// command: ask '([slices | .start + .time] | max) < (.traceEvents[] | select(.cat == "output").ts * 1000)'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @deleted[tid] = dwell(A); @cleared[tid] = dwell(B); }
tracepoint:syscalls:sys_exit_clock_nanosleep /pid == cpid/ { delete(@deleted, tid); clear(@cleared); }
tracepoint:syscalls:sys_enter_exit_group /pid == cpid/ { print("the end"); }
// expect: A: 5
// expect: B: 5
// expect: true

// case: lost_changes_leave_gaps_that_are_reported
// The tracer is stopped while the calls are made. Slices and gaps together fill the key's time.
// needs: root
// command: trace --strict -c "sh -c 'kill -STOP \$PPID; getppid --calls 2000; kill -CONT \$PPID'" 2>$SCRATCH/errors; echo "status $?"
// command: gaps=$(sed -n 's/.* gaps\? of \(\S*\) s in all.*/\1/p' $SCRATCH/errors | tail -1)
// command: ask "\"unexplained: \(((lines | tonumber) - ([slices.time] | add) - $gaps * 1e9) | fabs | floor)\""
// command: ask '.traceEvents[] | select(.cat == "loss").name'
config = { perf_rb_pages = 1 }
global @time;
tracepoint:syscalls:sys_enter_getppid /comm == "getppid" && ppid == cpid/ { @time = dwell(A); }
end { print(@time[A]); }
// expect: status 3
// expect-range unexplained: 0..1000
// expect-contains: because the ring was full
// expect-contains: the timeline's tracks have

// case: an_evicted_key_is_not_drawn_to_the_end
// needs: root
// command: trace; ask '[slices] | "tracks: \(length)"'
let @time = lruhash(4);
begin { for ($i : 0..1000) { @time[$i] = dwell(A); } }
interval:ms:10 { exit(); }
// expect-range tracks: 1..100
// expect-stderr-contains: changes were lost or keys evicted

// case: a_recording_gives_the_same_totals
// command: trace --replay recordings/sched.perf; compare
global @time;
tracepoint:sched:sched_switch { @time[args.prev_comm] = dwell(B); @time[args.next_comm] = dwell(A); }
end { print_totals(@time); }
// expect-range totals agree: 20..

// case: a_printed_line_has_the_time_of_its_probe
// needs: root
// command: trace -c 'sleeper --times 3 --ms 20'
// command: ask '.traceEvents[] | select(.cat == "output" and .ph == "i") | "off by \(.ts * 1000 - (.name | ltrimstr("at ") | tonumber) | fabs | floor)"'
global @time;
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @time = dwell(A); printf("at "); printf("%d\n", elapsed); }
// expect-count ^off by: 3
// expect-range off by: 0..5000000
// expect-stderr-count ^at \d+$: 3
