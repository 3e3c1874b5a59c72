// With kernel.ftrace_enabled=0, the kernel accepts probes that go through ftrace, and never runs them.
// needs: guest
// command: switch=/proc/sys/kernel/ftrace_enabled; trap "echo 1 >$switch" EXIT

// case: system_calls_are_counted
// command: echo 0 >$switch; corescope --strict "$SCRIPT" -c 'sleeper --times 3 --ms 1'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @calls = count(); }
// expect: @calls: 3

// case: probes_on_functions_are_refused
// needs: x86-64
// command: echo 0 >$switch
// command: for probe in fentry:vfs_read kretprobe:vfs_read; do ! corescope -e "$probe { }" -c true; done
// expect-stderr-count would never fire, since the sysctl kernel.ftrace_enabled is 0: 2

// case: a_change_during_the_run_is_a_loss
// command: corescope --strict "$SCRIPT" -c "sh -c 'echo 0 >$switch; echo 1 >$switch'"
fentry:vfs_read { @calls = count(); }
// expect-stderr-contains: kernel.ftrace_enabled was changed during the run
// expect-status: 3
