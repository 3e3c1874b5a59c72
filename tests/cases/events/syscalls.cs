// The `syscall:` events.
// needs: root

// case: every call is entered and returns, with its text
// kernels: all
// workload: opener --times 5 /nonexistent /dev/null
syscall:entered /args.name == "openat" && args.arguments.2 == 256/ { @entered = count(); }
syscall:returned /args.name == "openat" && args.arguments.2 == 256/ {
  @errors[args.error, args.took > 0] = count();
  print(args.call);
}
syscall:returned /args.name == "close"/ { print(args.call); }
// expect-count ^openat\(AT_FDCWD<.*>, "/nonexistent", O_RDONLY\|O_NOCTTY\) = -1 ENOENT \(No such file or directory\)$: 5
// expect-count ^openat\(AT_FDCWD<.*>, "/dev/null", O_RDONLY\|O_NOCTTY\) = \d</dev/null>$: 5
// expect-regex: ^close\(\d</etc/ld.so.cache>\) = 0$
// expect: @entered: 10
// expect-contains: @errors[2, true]: 5
// expect-contains: @errors[0, true]: 5

// case: a new thread does not return from its parent's call
// flags: --follow-forks
// workload: forker --children 4
syscall:returned /is_syscall(args.number, "clone*")/ { @[args.result > 0] = count(); }
// expect: @[true]: 4
// expect-absent: @[false]

// case: calls that seccomp denies, and those of 32-bit programs
// needs: x86-64
// workload: denied_calls --calls 7
syscall:returned /args.name == "fchdir"/ { @[args.took > 0] = count(); }
syscall:returned /args.name == "(32-bit call)"/ { @narrow[args.number - (1 << 40)] = count(); }
// expect-contains: @[false]: 7
// expect-contains: @[true]: 7
// expect: @narrow[133]: 7

// case: a skipped call fires nothing
// workload: getppid --calls 10
begin { skip_syscall(syscall_number("getppid")); }
syscall:entered, syscall:returned { @[args.name] = count(); }
// expect-contains: @[mmap]
// expect-absent: getppid

// case: a recording keeps the text, even if its script has not read it
// command: cd $SCRATCH && corescope -q --record run.rec -e 'syscall:returned { @ = count(); }' -c 'opener /dev/null'
// command: corescope --replay run.rec -e 'syscall:returned { print(args.call); }'
// expect-regex: ^close\(\d</etc/ld.so.cache>\) = 0$

// case: a file of perf
// needs: program:perf
// command: cd $SCRATCH && unshare -m perf record -q -N -e 'raw_syscalls:*' -o perf.data getppid --calls 9
// command: corescope --replay perf.data -e 'syscall:returned { print(args.call); }'
// expect-count ^getppid\(\) = \d+$: 9
// expect-regex: ^mmap\(NULL, \d+, PROT_READ\|PROT_WRITE, MAP_PRIVATE\|MAP_ANONYMOUS, -1, 0\) = 0x

// case: a probe that was removed for a while comes back
// workload: getppid --calls 2000000000
slices:paused { @has_paused = true; }
rawtracepoint:sys_exit /pid == cpid && @has_paused/ { print("back"); exit(); }
// expect: back

// case: the timer of the slices loses nothing if corescope is held up
// flags: --strict
// during: kill -STOP $TRACER; sleep 0.3; kill -CONT $TRACER; sleep 0.1
slices:paused {}
// expect-stderr-absent: tick
