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

// case: the_command_line
// needs: root
// kernels: all
// command: echo "/bin/true one '' three; /bin/true $(printf 'a%.0s' {1..3000}) last; /bin/true $(seq -s ' ' 1000); :" >$SCRATCH/run
// command: corescope --strict --follow-forks $SCRIPT -c "sh $SCRATCH/run"
process:exec /command_line ~ "/bin/true *"/ { @[command_line] = count(); }
// expect-count ^@: 3
// expect: @[/bin/true one  three]: 1
// expect-regex: ^@\[/bin/true a{255}\.\. last\]: 1$
// expect-regex: ^@\[/bin/true 1 2 3 .* 279 \.\.\.\]: 1$

// case: the_command_line_of_a_process_that_has_set_its_title
// needs: root program:gcc
// command: cd $SCRATCH; echo 'int main(int n, char** v) { strncpy(v[0], "worker: idle", v[2] + 4 - v[0]); getppid(); }' >p.c
// command: gcc -include string.h -include unistd.h p.c -o p; corescope $SCRIPT -c './p a_rather_long_word more'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("<%s>\n", command_line); }
// expect: <worker: idle>
