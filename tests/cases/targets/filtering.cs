// Whose events count under -p.
// needs: root

// case: another process's calls
// beside: getppid --calls 100000000000
// target: sleeper --times 5 --ms 20
tracepoint:syscalls:sys_enter_getppid { @others++; }
tracepoint:syscalls:sys_enter_clock_nanosleep { @sleeps++; }
end { printf("%d %d\n", @others, @sleeps); }  // expect: 0 5

// case: the target's wakeups
// The shell is the waker. A timer would fire in whichever task it interrupts, and some hosts hide
// their own tasks' events from every tracer.
// command: mkfifo $SCRATCH/pipe; exec 3<>$SCRATCH/pipe; cat <&3 >/dev/null & pid=$!
// command: trap 'kill $pid' EXIT
// command: wake() { echo >&3; until grep -q '(cat) S' /proc/$pid/stat; do sleep 0.01; done; }
// command: wake; corescope -p $pid $SCRIPT 2>$SCRATCH/err & tracer=$!
// command: until grep -qs Attaching $SCRATCH/err; do sleep 0.01; done
// command: for _ in {1..11}; do wake; done; kill -TERM $tracer; wait $tracer
tracepoint:sched:sched_waking /args.pid == target/ { @ = count(); }  // expect: @: 11

// case: wakeups under the automatic limit
// target: sleeper --times 1
tracepoint:sched:sched_wakeup { @ = count(); }
// expect-stderr-regex: sched_wakeup.*target

// case: threads that start later
// target: getppid --threads 5 --calls 100
tracepoint:syscalls:sys_enter_getppid { @ = count(); }  // expect: @: 500

// case: children are followed
// kernels: all
// flags: --follow-forks
// target: forker --children 3 --calls 10 -- forker --children 2 --calls 100
tracepoint:syscalls:sys_enter_getppid { @ = count(); }  // expect: @: 630

// case: children are not followed unasked
// target: forker --children 3 --calls 10
tracepoint:syscalls:sys_enter_getppid { @n++; }
end { printf("%d\n", @n); }  // expect: 0
