// Rare system calls get hooks of their own, so that the others pay little or nothing. Each script
// runs with and without its fast paths, and must print the same.
// needs: root
// command: hooks() {
// command:   corescope --explain "$@" | grep -oE 'on (a trampoline|raw tracepoint sys_e|tracepoint syscalls)' |
// command:     sed 's/.*trampoline/trampolines/; s/.*raw.*/shared/; s/.*syscalls/classic/' | sort -u | xargs echo hooks:
// command: }
// command: compare() {
// command:   hooks "$SCRIPT" -c "$1"
// command:   for paths in 1 0; do CORESCOPE_FAST_PATHS=$paths corescope "$SCRIPT" -c "$1" >"$SCRATCH/$paths"; done
// command:   diff "$SCRATCH"/[01] && cat "$SCRATCH/1"
// command: }

// case: only_a_few_rare_calls_get_their_own_hooks
// command: for probes in sys_exit_openat sys_exit_read 'sys_exit_*at' 'sys_exit_openat, t:raw_syscalls:sys_exit'; do
// command:   hooks -e "t:syscalls:$probes { @ = count(); }" -c true
// command: done
// expect: hooks: classic
// expect: hooks: shared
// expect: hooks: shared
// expect: hooks: shared

// case: shared_hooks_see_denied_calls_as_the_classic_ones_do
// kernels: all
// command: compare denied_calls
t:syscalls:sys_enter_fchdir, t:syscalls:sys_enter_getppid /pid == cpid/ { @entries = count(); }
t:syscalls:sys_exit_fchdir /pid == cpid/ { @results[args.ret] = count(); }
// expect: hooks: shared
// expect: @entries: 10
// expect-count ^@results\[-[19]\]: 10$: 2

// case: trampolines_time_a_call
// needs: fentry x86-64
// command: compare denied_calls
t:syscalls:sys_enter_fchdir /pid == cpid/ { @fd[tid] = args.fd; @entries = count(); }
t:syscalls:sys_exit_fchdir /@fd[tid]/ {
  @calls[probe, (int32)@fd[tid], args.ret, args.__syscall_nr == syscall_number("fchdir")] = count();
  delete(@fd, tid);
}
// expect: hooks: trampolines
// expect: @calls[tracepoint:syscalls:sys_exit_fchdir, -7, -9, true]: 10
// expect: @entries: 10

// case: a_trampoline_sees_an_exec
// needs: fentry x86-64
// command: compare 'odd_calls -- /bin/true'
t:syscalls:sys_enter_execve /pid == cpid && tid != pid/ { @[str(args.filename)] = count(); }
// expect: hooks: trampolines
// expect: @[/bin/true]: 1

// case: an_exit_that_would_see_a_denied_call_gets_no_trampoline
// With PREEMPT_RT, the shared hooks stand in for the classic ones.
// needs: fentry x86-64
// command: if [[ $(uname -v) == *PREEMPT_RT* ]]; then exec > >(sed 's/shared$/classic/'); fi
// command: compare denied_calls
// command: entry='t:syscalls:sys_enter_fchdir { @m[tid] = 1; }' exit='t:syscalls:sys_exit_fchdir /has_key(@m, tid)/'
// command: hooks -e "$entry $exit { @ = count(); }"
// command: hooks -e "$entry $exit { if (args.ret < 0) { return; } delete(@m, tid); }"
// command: hooks -e "$entry $exit { delete(@m, tid); } t:syscalls:sys_enter_chdir { @m[tid] = 1; }"
// command: hooks -e "$entry $exit { delete(@m, tid); }" -p $$
t:syscalls:sys_exit_fchdir /pid == cpid/ { @results[args.ret] = count(); }
// expect: @results[-1]: 10
// expect-count ^hooks: classic$: 4
// expect-count ^hooks: trampolines$: 1
