// case: stacks_of_trace_cmd
// needs: guest ftrace program:trace-cmd
// kernels: one guest
// command: cd $SCRATCH; unshare -m trace-cmd record -T -e syscalls:sys_enter_getppid -F getppid --calls 6 >/dev/null 2>&1
// command: corescope -q --replay trace.dat $SCRIPT
tracepoint:syscalls:sys_enter_getppid { @[kstack] = count(); }
// expect-regex: ^ +do_syscall_64\+\d+$|^ +el0_svc
// expect: ]: 6
