// The `process:` events.

// case: a_process_starts_and_ends_once_however_many_threads_it_has
// needs: root
// kernels: all
// flags: --follow-forks
// workload: bash -c 'sleeper --threads 8 --times 1; (exit 7); sleep 30 & sleep 0.2; kill $!; wait'
process:started /args.parent == cpid/ { @started = count(); }
process:exec /args.name == "sleeper"/ { printf("exec %s\n", args.path); }
process:signalled /args.signal == 15/ { printf("signalled %d\n", args.sender == cpid); }
process:ended /args.pid != cpid/ { @ended[args.status, args.signal] = count(); }
// expect-regex: ^exec /.*/sleeper$
// expect: signalled 1
// expect: @started: 4
// expect-range @ended[0, 0]: 2
// expect-range @ended[7, 0]: 1
// expect-range @ended[0, 15]: 1

// case: other_processes_are_left_out
// needs: root
// beside: forker --children 1000000
// target: forker --children 3
process:started { @started = count(); }
process:ended { @ended[args.pid == target] = count(); }
// expect: @started: 3
// expect-absent: false

// case: in_a_recording
// flags: --replay recordings/workloads.dat
process:started /args.name == "forker"/ { @children = count(); }
process:started /args.name == "sleeper" || args.name == "ping_pong"/ { @threads = count(); }
process:exec /args.name == "opener"/ { print(args.path); }
process:ended /args.name == "forker" || args.name == "sleeper"/ { @ended[args.name] = count(); }
// expect-regex: /opener$
// expect: @children: 5
// expect: @ended[sleeper]: 1
// expect: @ended[forker]: 6
// expect-absent: @threads
