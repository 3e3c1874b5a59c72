// The stacks of threads that were blocked before tracing began.
// needs: root
// command: asleep() { until [[ $(cut -d' ' -f3 /proc/$1/task/*/stat | tr -d 'SZ\n') == '' ]]; do sleep 0.01; done; }

// case: an_iterator_gives_the_stacks_of_each_task
// kernels: all
// command: coproc frameless blocked; pid=$COPROC_PID; read -r <&"${COPROC[0]}"; read -r <&"${COPROC[0]}"; asleep $pid
// command: corescope --strict -f folded -p $pid $SCRIPT; kill $pid
iter:task { @[ustack, kstack] = count(); }  // on arm64 the system call of pause() is ppoll
// expect-regex: ^_start;.*;main;outer;middle;inner;\w*pause;.*(sys_pause|arm64_sys_ppoll).* 1$
// expect-regex: ^[^;]+;[^;]+;in_thread;outer;middle;inner;\w*pause;.*(sys_pause|arm64_sys_ppoll).* 1$

// case: the_stack_of_a_running_thread_is_a_loss
// needs: two-cpus
// command: spinner --cpu 1 --ms 30000 & pid=$!; trap "kill $pid" EXIT
// command: until taskset -c 0 corescope -q -p $pid $SCRIPT 2>&1 | grep 'on a CPU'; do :; done
iter:task { @[ustack] = count(); }
// expect-contains: 1 stack came from a thread that was on a CPU

// case: offcputime_shows_a_hang
// kernels: all
// command: coproc frameless blocked; pid=$COPROC_PID; read -r <&"${COPROC[0]}"; read -r <&"${COPROC[0]}"; asleep $pid
// command: scripts/offcputime.cs --strict -f folded -p $pid --duration 0.5; kill $pid
// expect-regex: ^frameless;_start;.*;main;outer;middle;inner;\w*pause;.* [1-5]\d{5}$
// expect-regex: ^frameless;.*;in_thread;outer;middle;inner;\w*pause;.* [1-5]\d{5}$

// case: offcputime_shows_where_python_hangs
// needs: program:python3
// command: coproc ${CORESCOPE_TEST_PYTHON:-/usr/bin/python3} $SCRATCH/data/shop.py blocked; pid=$COPROC_PID
// command: read -r <&"${COPROC[0]}"; asleep $pid; scripts/offcputime.cs --strict -f folded -p $pid --duration 0.1; kill $pid
// expect-regex: ;<module>@[^;]*/shop.py:44;wait@[^;]*/shop.py:33;.*nanosleep

// case: a_wait_from_before_the_run_ends_when_the_thread_wakes
// Its first thread has ended, and so waits for nothing.
// command: coproc headless; read -r <&"${COPROC[0]}"; pid=$COPROC_PID; asleep $pid
// command: scripts/offcputime.cs --strict -f folded -p $pid 2> >(read -r; sleep 0.2; kill -USR1 $pid; cat >&2)
// expect-count ^headless;[^;]+;[^;]+;go_on.*;sigwait;.* \d{6,}$: 1
// expect-absent: pthread_exit

// case: tools_go_on_when_another_thread_calls_exec
// command: run() { corescope "$@" -f folded -c "odd_calls --calls 0 -- $program"; }
// command: program='frameless clock' run profile.cs -F 499
// command: program='sleeper --times 30 --ms 10' run offcputime.cs |
// command:   awk '/^sleeper;_start;.*nanosleep/ { us += $NF } /^odd_calls/ { stale += $NF } END { print "asleep", us; print "stale", stale + 0 }'
// expect-regex: ^frameless;_start;.*;main;outer;middle;inner
// expect-range asleep: 200000..900000
// expect-range stale: ..200000

// case: bpftraces_names_for_unwinding
// The process is no target, so without the flag its table would come too late for an iterator.
// command: coproc frameless blocked; pid=$COPROC_PID; read -r <&"${COPROC[0]}"; read -r <&"${COPROC[0]}"; asleep $pid
// command: corescope --strict -f folded --dwarf-pid $pid -c true $SCRIPT $pid; kill $pid
iter:task /task_tid(ctx.task) == $1/ { @[dw_ustack] = count(); }
// Since glibc 2.41, pause() makes its call through three more functions, which allow cancellation.
// expect-regex: ^_start;.*;main;outer;middle;inner;\w*pause((;libc.so.6\+\w+|;\w*syscall_cancel\w*){3})? 1$

// case: one_wait_has_one_kernel_stack
// kernels: all
// command: corescope -f folded $SCRIPT -c 'sleeper --times 3' | grep nanosleep
tracepoint:sched:sched_switch /pid == cpid/ { @[kstack] = count(); }
rawtracepoint:sched_switch /pid == cpid/ { @[kstack] = count(); }
// expect-regex: ;__schedule \d+$
// expect-absent: bpf_
// expect-absent: traceiter
