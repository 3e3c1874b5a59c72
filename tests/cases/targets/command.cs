// How the command of -c is started, and how its end is reported.
// needs: root

// case: quoted arguments
// workload: printf '<%s>\n' 'a b' "c 'd'" e\ f ''
tracepoint:sched:sched_process_exec /pid == cpid/ { @ = count(); }
// expect: <a b>
// expect: <c 'd'>
// expect: <e f>
// expect: <>

// case: a child that fails
// workload: sh -c 'exit 7'
tracepoint:sched:sched_process_exec /pid == cpid/ { @ = count(); }  // expect: @: 1
// expect-stderr-regex: status 7

// case: a child that is killed
// workload: sh -c 'kill -KILL $$'
tracepoint:sched:sched_process_exec /pid == cpid/ { @ = count(); }  // expect: @: 1
// expect-stderr-regex: signal|KILL

// case: a command that does not exist
// workload: no-such-command-anywhere
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = count(); }
// expect-error: no-such-command-anywhere

// case: a setting limits the probes to the command
// kernels: all
// beside: getppid --calls 100000000000
// workload: getppid --threads 2 --calls 50
config = { limit_to_command = true }
tracepoint:syscalls:sys_enter_getppid { @ = count(); }  // expect: @: 100
