// Whose events count under -p.
// needs: root

// case: another process's calls
// beside: getppid --calls 100000000000
// target: sleeper --times 5 --ms 20
tracepoint:syscalls:sys_enter_getppid { @others++; }
tracepoint:syscalls:sys_enter_clock_nanosleep { @sleeps++; }
end { printf("%d %d\n", @others, @sleeps); }  // expect: 0 5

// case: the target's wakeups
// target: sleeper --times 10 --ms 20
// One more wakeup lets the held target go.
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
