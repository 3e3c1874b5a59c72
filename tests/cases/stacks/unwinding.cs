// User stacks of an optimised program without frame pointers. A folded stack starts at its outermost
// frame, so a line that starts with `_start` is a whole stack. The C library's own frames have names
// only where its debug file is installed.
// needs: root
// flags: --strict -f folded

// case: at_a_system_call
// kernels: all
// workload: frameless plain
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;__libc_start_main;[^;]+;main;outer;middle;inner;\w*getppid 1$

// case: in_probes_of_the_kernel
// needs: kprobes fentry
// workload: frameless plain
kprobe:__task_pid_nr_ns /pid == cpid/ { @["kprobe", ustack] = count(); }
fentry:__task_pid_nr_ns /pid == cpid/ { @["fentry", ustack] = count(); }
rawtracepoint:sys_exit /pid == cpid/ { @["raw", ustack] = count(); }
// expect-count ^(kprobe|fentry|raw);_start;.*;main;outer;middle;inner;\w*getppid 1$: 3

// case: every_system_call_from_exec_to_exit
// kernels: all
// workload: frameless thread
rawtracepoint:sys_enter /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^[^;]+;[^;]+;in_thread;outer;middle;inner;\w*getppid 1$
// expect-regex: ^_start;.*;main;pthread_create;
// expect-absent: [incomplete]

// case: at_a_functions_first_instruction
// kernels: all
// workload: frameless plain
uprobe:frameless:middle /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;outer;middle 1$

// case: in_a_return_probe_and_under_one
// kernels: all
// workload: frameless plain
uretprobe:frameless:inner /pid == cpid/ { @["returning", ustack] = count(); }
uretprobe:frameless:outer, uretprobe:frameless:middle, uretprobe:libc:getppid { }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @["under", ustack] = count(); }
// expect-regex: ^returning;_start;.*;main;outer;middle 1$
// expect-regex: ^under;_start;.*;main;outer;middle;inner;\w*getppid 1$

// case: in_a_signal_handler
// kernels: all
// workload: frameless signal
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;interrupted;[^;]+;in_handler;outer;middle;inner;\w*getppid 1$

// case: through_a_realigned_frame
// workload: frameless realigned
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;realigned;outer;middle;inner;\w*getppid 1$

// case: through_a_call_that_never_returns
// workload: frameless noreturn
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;ends_in_a_call;leave;outer;middle;inner;\w*getppid 1$

// case: a_hundred_frames
// workload: frameless deep --depth 100
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;(descend;){100}outer;middle;inner;\w*getppid 1$

// case: through_generated_code
// workload: frameless generated
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;0x[0-9a-f]+;outer;middle;inner;\w*getppid 1$

// case: samples_in_the_vdso
// kernels: all
// target: frameless clock
profile:hz:499 { $stack = ustack; if (len($stack) > 7) { @[$stack] = count(); } }
// expect-regex: ^_start;.*;main;outer;middle;inner;\w*clock_gettime;.*(vdso|clock_gettime)

// case: a_library_with_a_uprobe_is_ready_when_it_is_opened
// command: corescope --strict -f folded -c "frameless library $WORKLOADS/frameless_library.so --ms 1" $SCRIPT
uprobe:./build/workloads/frameless_library.so:pass_through /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;pass_through 1$

// case: a_library_that_is_opened_later
// kernels: all
// command: corescope -f folded -c "frameless library $WORKLOADS/frameless_library.so" $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;pass_through;outer;middle;inner;\w*getppid \d+$
// expect-count ^(?!_start;|\[incomplete\];pass_through;outer;): 0

// case: a_program_that_only_a_container_sees
// needs: program:unshare
// command: cd $SCRATCH; mkdir inside
// command: corescope --follow-forks -f folded $SCRIPT -c "unshare -mpf sh -c 'mount -t tmpfs none inside; cp $WORKLOADS/frameless inside/hidden; inside/hidden clock'"
profile:hz:199 /is_target(curtask) && comm == "hidden"/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;outer;middle;inner

// case: a_process_that_is_no_target_from_another_pid_namespace
// needs: program:unshare
// command: cp $WORKLOADS/frameless $SCRATCH/bystander; mkfifo $SCRATCH/go
// command: unshare -pf --mount-proc sh -c "(read -r _ <$SCRATCH/go; $SCRATCH/bystander clock; echo >$SCRATCH/go) &
// command:   corescope -f folded $SCRIPT -c 'sh -c \"echo >$SCRATCH/go; sleep 0.1; read -r _ <$SCRATCH/go\"'"
profile:hz:499 /comm == "bystander"/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;outer;middle;inner
// expect-stderr-contains: before a file's unwind table was loaded

// case: a_file_that_is_overwritten_gets_a_new_table
// command: cd $SCRATCH; cp $WORKLOADS/spinner reused
// command: corescope --follow-forks -f folded $SCRIPT -c "sh -c './reused --ms 100; cat $WORKLOADS/frameless >reused; ./reused clock'"
profile:hz:199 /is_target(curtask) && comm == "reused"/ { @[ustack] = count(); }
// expect-regex: ^_start;.*;main;outer;middle;inner

// case: a_kernel_thread_has_an_empty_stack
// command: corescope --strict $SCRIPT -c 'sleeper --times 5'
tracepoint:sched:sched_switch /curtask.mm == 0/ { @longest = max(len(ustack)); }
// expect: @longest: 0

// case: a_script_without_ustack_has_no_walker
// command: corescope --explain -e 'profile:hz:9 { @[ustack] = count(); }' | grep -o 'call walk_own_stack'
// command: corescope --explain $SCRIPT | grep -c 'walk_own_stack\|unwind' || true
profile:hz:9 { @[kstack] = count(); }
// expect: call walk_own_stack
// expect: 0

// case: the_kernels_walk_of_frame_pointers
// command: corescope --strict -f folded $SCRIPT -c 'functions --calls 0 --depth 3'
// command: corescope --explain $SCRIPT | grep -c walk_own_stack || true
config = { unwinder = frame_pointers }
uretprobe:functions:descend /pid == cpid/ { @[ustack] = count(); }
// expect-count ;main(;descend){0,2} 1$: 3
// expect: 0

// case: under_the_kernels_own_return_probe
// kernels: all
// command: corescope --unsafe --strict -f folded -c jumper $SCRIPT
uretprobe:jumper:jump_to /pid == cpid/ { @["returning", ustack] = count(); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @["under", ustack] = count(); }
// expect-regex: ^returning;_start;.*;main 1$
// expect-regex: ^under;_start;.*;main;landing;\w*getppid 1$
