// --stats. The columns are FIRED, HELD, OTHERS, TIME, EACH and PROBE.

// case: firings_and_predicates_on_two_threads
// needs: root
// kernels: all
// flags: --stats
// target: getppid --threads 2 --calls 500
tracepoint:syscalls:sys_enter_getppid /tid != 0/ { @all = count(); }
tracepoint:syscalls:sys_enter_getppid /tid == 0/ { @none = count(); }
tracepoint:syscalls:sys_enter_getppid { if (tid != 0) { return; } @none = count(); }
tracepoint:syscalls:sys_enter_getppid /false/ { @none = count(); }
// expect: @all: 1000
// expect-nothing-else:
// expect-stderr-regex: ^ +1000 +1000 +\d+ +[1-9][\d.]* [um]s +[1-9][\d.]* [nu]s  tracepoint:syscalls:sys_enter_getppid \(\S*stats.cs:8\)$
// expect-stderr-regex: ^ +1000 +0 +\d+ .*stats.cs:9\)$
// expect-stderr-regex: ^ +1000 +1000 +\d+ .*stats.cs:10\)$
// expect-stderr-absent: stats.cs:11
// expect-stderr-contains: leaves out the kernel's way to the probe

// case: firings_outside_the_target
// needs: root
// flags: --stats
// target: forker --children 3 --calls 100
tracepoint:syscalls:sys_enter_getppid { @ = count(); }
// expect-stderr-regex: ^ +0 +0 +([3-9]\d\d|\d{4,}) .*sys_enter_getppid

// case: a_row_for_each_probe_or_one_for_many
// needs: root
// flags: --stats
// workload: getppid --calls 40
tracepoint:syscalls:sys_enter_getppid, tracepoint:syscalls:sys_enter_swapoff /pid == cpid/ { @few = count(); }
tracepoint:syscalls:sys_enter_get* /pid == cpid && probe ~ "*getppid"/ { @many = count(); }
// expect-stderr-regex: ^ +\d+ +40 +0 .*  tracepoint:syscalls:sys_enter_getppid \(
// expect-stderr-regex: ^ +0 +0 +0 +0 ns +-  tracepoint:syscalls:sys_enter_swapoff \(
// expect-stderr-regex: ^ +\d+ +40 +0 .*  tracepoint:syscalls:sys_enter_get\* \(

// case: events_and_predicates_that_user_space_works_out
// needs: root
// flags: --stats
// target: getppid --calls 30
event my:call(number);
global @calls;
tracepoint:syscalls:sys_enter_getppid { fire my:call(@calls++); }
my:call /args.number % 3 == 0/ { @thirds = count(); }
my:call /args.number / 2.0 >= 12.5/ { printf("late %d\n", args.number); }
// expect-count ^late: 5
// expect-stderr-regex: ^ +30 +10 +0 .*  my:call \(
// expect-stderr-regex: ^ +30 +5 +0 .*  my:call \(
// expect-stderr-contains: An event's TIME is also part

// case: the_time_covers_the_block
// needs: root
// command: corescope -q --stats -c 'getppid --calls 1' $SCRIPT 2>&1 |
// command:   awk '/^@inside/ { inside = $2 } /sys_enter/ { ns = $4 * ($5 == "s" ? 1e9 : $5 == "ms" ? 1e6 : $5 == "us" ? 1e3 : 1) }
// command:        END { print (inside > 0 && ns >= 0.9 * inside ? "covered" : "not") }'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $start = nsecs;
  while (nsecs - $start < 200000) { }
  @inside = nsecs - $start;
}
// expect: covered

// case: blocks_in_user_space
// flags: --stats
global @ticks;
interval:ms:1 /++@ticks == 5/ { exit(); }
end { print(@ticks); }
// expect-stderr-regex: ^ +5 +1 +0 +[1-9].*  interval:ms:1 \(.*, user space\)$
// expect-stderr-regex: ^ +1 +1 +0 +[1-9].*  end \(.*, user space\)$

// case: a_replay_counts_what_the_script_does
// command: corescope -q --stats --replay recordings/sched.perf $SCRIPT 2>&1 |
// command:   awk '/^@/ { n[$1] = $2 } /sched_switch/ && /stats.cs/ && !seen++ { print ($1 == n["@all:"] && $2 == n["@idle:"] && $2 > 0 && $2 < $1 ? "same" : "differs") } /replay/'
tracepoint:sched:sched_switch /args.next_pid == 0/ { @idle = count(); }
tracepoint:sched:sched_switch { @all = count(); }
// expect: same
// expect-contains: TIME is that of this replay

// case: with_a_recording_and_on_it
// needs: root
// command: cd $SCRATCH; corescope -q --stats --record r -c 'getppid --calls 25' $SCRIPT 2>&1
// command: corescope -q --stats --replay r $SCRIPT 2>&1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = count(); }
// expect-count ^@: 25$: 2
// expect-count ^ +\d+ +25 +0 .*sys_enter_getppid: 2

// case: a_tool_shows_the_probes_of_the_library
// needs: root
// command: scripts/schedule.cs --stats -c 'getppid --calls 1'
// expect-stderr-regex: ^ +[1-9]\d* +[1-9]\d* .*sched_switch \(library\)$
// expect-stderr-regex: ^ +1 +1 +0 .*  thread:ended \(\S*schedule.cs:\d+\)$

// case: suggested_only_by_a_run_with_no_output
// needs: root
// command: notes() { corescope "$@" $SCRIPT 2>&1 | grep -c -- --stats || true; }
// command: echo $(notes -c true) $(notes -c 'getppid --calls 1') $(notes -q -c true) $(notes -w -c true)
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = count(); }
// expect: 1 0 0 0
