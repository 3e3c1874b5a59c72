// needs: root
// kernels: all

// case: a timer fires in an interrupt, and a system call does not
// workload: sh -c 'getppid --calls 100; spinner --ms 100'
// flags: --follow-forks
tracepoint:syscalls:sys_enter_getppid /is_target(curtask) && comm == "getppid"/ { @call[in_interrupt] = count(); }
profile:hz:499 { @sample[in_interrupt] = count(); }
// On PREEMPT_RT a softirq can be preempted, so this takes only the switches into an interruptible sleep.
rawtracepoint:sched_switch /!args.preempt && args.prev_state == 1/ { @switch[in_interrupt] = count(); }
rawtracepoint:softirq_entry { @softirq[in_interrupt] = count(); }
// expect: @call[false]: 100
// expect-count ^@sample\[true\]|^@switch\[false\]|^@softirq\[true\]: 3
// expect-count ^@: 4
