// Habits from C, from other tracers and from the shell get their remedy by name.
// command: on() { corescope -q --replay "recordings/$1" -e "$2" 2>&1; echo "status $?"; }
// command: try() { on workloads.dat "$1"; }

// case: a tracepoint by its bare name
// command: try 'sched_switch { @ = count(); }'; try 'read {}'; on course/queries.rec 'sys_exit_openat {}'
// command: on course/queries.rec 'syscalls:sys_exit_openat {}'; try 'vfs_read {}'
// expect: help: write `tracepoint:sched:sched_switch`
// expect: help: write `tracepoint:syscalls:sys_enter_read`
// expect: help: write `tracepoint:syscalls:sys_exit_openat`
// expect-contains: for a tracepoint, write `tracepoint:syscalls:sys_exit_openat`
// expect-contains: `corescope --replay FILE -l '*vfs_read*'` finds
// expect-count ^status 1$: 5

// case: a bare name on the running kernel
// needs: root
// command: corescope -e 'sched_wakeup {}'
// expect-error: help: write `tracepoint:sched:sched_wakeup`

// case: a bare name without the right to list tracepoints
// needs: root
// command: setpriv --reuid=65534 --inh-caps=+dac_read_search --ambient-caps=+dac_read_search corescope -e 'sched_switch {}'
// expect-error: `tracepoint:sched:sched_switch`

// case: a function by another name
// command: try 'begin { @ = histogram(1); }'; try 'begin { @ = mean(1); }'; try 'begin { print(execname); }'
// command: try 'begin { $length = 1; print(length); }'
// expect: help: it is called `hist`; `corescope --help hist` describes it
// expect: help: it is called `avg`; `corescope --help avg` describes it
// expect: help: it is called `comm`; `corescope --help comm` describes it
// expect: help: did you mean `$length`?

// case: printf without a format
// command: try 't:sched:sched_switch { printf(comm); }'; try 't:sched:sched_switch { printf(args.next_pid); }'
// expect: help: the format comes first: write `printf("%s\n", comm)`, or `print(comm)`
// expect: help: the format comes first: write `printf("%d\n", args.next_pid)`, or `print(args.next_pid)`

// case: a declaration of C
// command: try 'begin { int n = 1; }'; try 'begin { unsigned long total; }'; try 'begin { uint64 $sum = 0; }'
// command: try 'begin { char *s = "x"; }'; try 'begin { let m = 1; }'; try 'int calls = 0; begin {}'
// command: try 'begin { for (int i = 0; i < 3; i++) {} }'
// expect: help: a variable starts with `$` and needs no type: write `$n = ...`
// expect: help: a variable starts with `$` and needs no type: write `$total = ...`
// expect: help: a variable starts with `$` and needs no type: write `$sum = ...`
// expect: help: a variable starts with `$` and needs no type: write `$s = ...`
// expect: help: a variable starts with `$` and needs no type: write `$m = ...`
// expect: help: what all blocks share is a map: write `global @calls = ...;`
// expect: help: write `for ($i : 0..10) { ... }`

// case: a result at the entry of a call
// command: try 't:syscalls:sys_enter_read { @ = hist(args.ret); }'; try 't:syscalls:sys_enter_write { @ = hist(retval); }'
// command: on course/queries.rec 'tracepoint:syscalls:sys_enter_openat /args.ret < 0/ {}'
// command: on course/queries.rec 'uprobe:libsqlite3:sqlite3_step { print(retval); }'
// command: on course/queries.rec 'uretprobe:libsqlite3:sqlite3_step { print(args.ret); }'
// expect: help: a call has no result until it returns: read `args.ret` in `tracepoint:syscalls:sys_exit_read`
// expect: help: a call has no result until it returns: read `args.ret` in `tracepoint:syscalls:sys_exit_write`
// expect: help: a call has no result until it returns: read `args.ret` in `tracepoint:syscalls:sys_exit_openat`
// expect: help: a call has no result until it returns: read `retval` in `uretprobe:libsqlite3:sqlite3_step`
// expect: help: a function's result is `retval`

// case: a result at the entry of a call on the running kernel
// needs: root
// command: corescope --check -e 'tracepoint:syscalls:sys_enter_read { @ = hist(args.ret); }'
// expect-error: read `args.ret` in `tracepoint:syscalls:sys_exit_read`

// case: a result at the entry of every call is one mistake
// command: try 't:syscalls:sys_enter_* { @ = hist(args.ret); }'
// expect-count error: 1
// expect-contains: a call has no result until it returns

// case: a result in the library's event for a call's entry
// needs: root
// command: corescope --check -e 'syscall:entered { @ = hist(args.ret); }'
// expect-error: help: a call has no result until it returns: read `args.result` in `syscall:returned`

// case: quotes that the shell has eaten
// command: try "begin { printf("%d\n", 1); }"
// expect-contains: if the shell has removed them, put the program in single quotes

// case: a dollar that the shell has eaten
// command: hints() { [[ $(try "$1") == *'put the program in single quotes'* ]] && echo hinted || echo "no hint for $1"; }
// command: hints "begin { $n = 1; }"; hints "begin { print($1); }"; hints "begin { @ = hist(nsecs - $start); }"
// command: hints "begin { for ($i : 0..3) {} }"; hints "begin { let $n = 1; }"; hints "begin { @[$key] = count(); }"
// command: hints "t:syscalls:sys_enter_${call} {}"; hints "t:sched:sched_switch /pid == $1/ {}"
// command: hints "begin { if ($done) {} }"; hints "begin { print($task->comm); }"
// expect-count ^hinted$: 10

// case: no shell is blamed for a file, or for a program that has kept its dollars
// command: echo 'begin { = 1; }' >"$SCRATCH/hole.cs"; corescope "$SCRATCH/hole.cs" 2>&1; try 'begin { $n = ; }'
// expect-count error: 2
// expect-absent: shell

// case: a misspelt probe on a recording
// command: for name in sched:sched_swich sched:shed_swich shed:sched_switch task:task_renmae syscalls:sys_enter_opnat \
// command:     syscalls:sys_enter_mdkir syscalls:read syscall:sys_enter_readv; do try "tracepoint:$name {}"; done
// command: on sched.perf 't:sched:sched_swicth {}'
// command: on course/queries.rec 't:syscalls:sys_exit_opnat {}'; on course/cache.rec 'redis:reqest {}'
// expect: help: did you mean `sched:sched_switch`?
// expect: help: did you mean `sched:sched_switch`?
// expect: help: did you mean `tracepoint:sched:sched_switch`?
// expect: help: did you mean `task:task_rename`?
// expect: help: did you mean `sys_enter_openat`?
// expect: help: did you mean `sys_enter_mkdir`?
// expect: help: did you mean `tracepoint:syscalls:sys_enter_read`?
// expect: help: did you mean `tracepoint:syscalls:sys_enter_readv`?
// expect: help: did you mean `sched:sched_switch`?
// expect: help: did you mean `sys_exit_openat`?
// expect: help: did you mean `redis:request`?
// expect-count ^status 1$: 11

// case: a name that no kernel has is an error on a recording
// command: for name in sched:switch sched:sched_stat_runtme syscalls:enter_read syscalls:nothing; do try "t:$name {}"; done
// expect: help: did you mean `tracepoint:sched:sched_switch`?
// expect: help: did you mean `sched:sched_stat_runtime`?
// expect: help: did you mean `sys_enter_read`?
// expect: help: a system call's tracepoints are `sys_enter_NAME` and `sys_exit_NAME`
// expect-count ^status 1$: 4

// case: a function that was not recorded is not taken for another
// command: on course/cache.rec 'uprobe:/usr/bin/redis-server:fall {}'
// expect-contains: was not recorded
// expect-absent: did you mean

// case: a real event that was not recorded is not taken for another
// command: for name in syscalls:sys_enter_{readv,open,close,newfstat} sched:sched_{waking,process_wait}; do
// command:   try "tracepoint:$name {}"
// command: done
// command: on course/queries.rec 't:syscalls:sys_exit_openat2 {}'
// expect-count was not recorded$: 7
// expect-count ^status 0$: 6
// expect-absent: did you mean

// case: missing_probes holds for a misspelt probe on a recording
// command: try 'config = { missing_probes = warn } t:sched:sched_swich {} end { print("ran"); }'
// expect-contains: warning: no probe matches
// expect: ran
// expect: status 0
