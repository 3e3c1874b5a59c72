// Nearly every sample of a real program has a whole stack.
// needs: root
// timeout: 120
// command: cd $SCRATCH; profile() { corescope profile.cs -F 997 -f folded "$@" | awk -f data/share.awk; }

// case: python
// needs: program:python3
// command: profile -c "/usr/bin/python3 -c 'import json, re; [re.sub(\"1+\", \"\", json.dumps(list(range(i)))) for i in range(3000)]'"
// expect-range samples: 100..
// expect-range whole per mille: 980..

// case: short_lived_processes
// command: profile --follow-forks -c "sh -c 'for i in \$(seq 100); do ls -l /usr | sort | sed s/a/b/; done >/dev/null'"
// expect-range samples: 100..
// expect-range whole per mille: 900..

// case: while_a_uprobe_steps_through_an_instruction
// command: corescope -f folded -c 'getppid --calls 100000' $SCRIPT | awk -f data/share.awk
uprobe:libc:getppid /pid == cpid/ { @calls = count(); }
profile:hz:1999 /pid == cpid/ { @[ustack] = count(); }
// expect-range samples: 100..
// expect-range whole per mille: 980..

// case: stripped_go
// needs: program:go
// command: go build -ldflags=-s -o crowd data/crowd.go; profile -c ./crowd
// command: corescope -f folded -c ./crowd $SCRIPT
tracepoint:syscalls:sys_enter_getppid, tracepoint:sched:sched_process_fork,
uprobe:./crowd:runtime.sighandler /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^crowd;runtime.goexit[^;]*;main.main.(func|gowrap)1;main.work;main.outer;main.inner;crypto/sha256.Sum256;.*sha256.block
// expect-range whole per mille: 980..
// expect-regex: ^runtime.goexit[^;]*;runtime.main;main.main;reflect.Value.Call;.*;main.spawn;.*;syscall.forkAndExecInChild1;syscall.rawVforkSyscall\S* 1$
// expect-regex: ^runtime.goexit[^;]*;main.main.(func|gowrap)1;main.work;main.outer;main.inner;syscall\..* 3$
// expect-regex: ^runtime.goexit.*;main.inner;.*runtime.sigreturn[^;]*;runtime.sigtramp[^;]*;.*runtime.sighandler \d+$
