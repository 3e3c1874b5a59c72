// corescope runs inside a PID namespace or a time namespace.
// needs: root

// case: in a PID namespace
// kernels: all
// command: unshare -pf --mount-proc corescope "$SCRIPT" -c 'getppid --threads 2 --calls 50'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @by_pid = count(); }
tracepoint:syscalls:sys_enter_getppid /is_target(curtask)/ { @by_task = count(); }
tracepoint:sched:sched_process_exec /is_target(args.pid)/ { @by_tid = count(); }
// expect: @by_pid: 100
// expect: @by_task: 100
// expect: @by_tid: 1
// expect-stderr-count .: 1

// case: schedule.cs in a PID namespace
// command: unshare -pf --mount-proc corescope scripts/schedule.cs -c 'sleeper --times 5 --ms 100'
// expect-range sleeping: 480000..600000
// expect-range running: 1..50000
// expect-stderr-count .: 1

// case: a_time_namespace
// command: unshare --time --boottime 100000 --monotonic 5000 --fork corescope "$SCRIPT" -c 'getppid --calls 1'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @at = nsecs; @seconds = elapsed / 1s; }
end { printf("ago %d\n", (nsecs - @at) / 10s); }
// expect: ago 0
// expect-range @seconds: 0..9

// case: the host's numbers are not compared with ours in silence
// command: corescope --check $SCRIPT -c true 2>&1 | grep -c warning || true
// command: unshare -pf --mount-proc corescope --check $SCRIPT -c true
tracepoint:sched:sched_switch /args.next_pid == cpid || pid != curtask.real_parent.tgid/ { @wrong = count(); }
tracepoint:sched:sched_switch /args.next_pid == tid(init) || task_pid(curtask) == pid/ { @right = count(); }
tracepoint:syscalls:sys_enter_kill /args.pid == cpid/ { @right = count(); }
// expect: 0
// expect-stderr-count warning: 2
// expect-stderr-contains: the field `next_pid` has the host's number for a task, but `cpid` has that of this PID namespace
