// Probes start and stop together, and a run can always end.
// needs: root

// case: probes start and stop together
// command: getppid --calls 100000000000 & corescope "$SCRIPT" --duration 0.2 $!
tracepoint:syscalls:sys_enter_getppid /pid == $1/ { @entries++; }
tracepoint:sched:sched_process_fork, tracepoint:sched:sched_process_exit /pid == $1/ { @entries++; }
tracepoint:syscalls:sys_exit_getppid /pid == $1/ { @exits++; }
end { printf("apart by %d\n", @entries - @exits); }
// expect-range apart by: -1..1
// expect-range @entries: 1000..

// case: one of many probes cannot be attached
// A CPU has four breakpoint registers. The command must not start untraced.
// needs: guest
// workload: echo started
begin { print("begin"); }
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
watchpoint:0x1000:8:w, watchpoint:0x2000:8:w, watchpoint:0x3000:8:w, watchpoint:0x4000:8:w,
watchpoint:0x5000:8:w { @hits = count(); }
// expect-error: watchpoint:0x5000
// expect-nothing-else:

// case: a flood does not starve the clock
// flags: -o /dev/null
// workload: getppid --threads 2 --calls 100000000000
// timeout: 10
config = { perf_rb_pages = 64 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("%s %d\n", comm, nsecs); }
interval:ms:50 { @ticks++; if (@ticks == 3) { exit(7); } }
// expect-status: 7
