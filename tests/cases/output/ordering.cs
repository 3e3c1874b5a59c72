// The output of one firing stays together, and blocks print in the script's order.
// needs: root

// case: lines built by two calls
// needs: two-cpus
// command: corescope "$SCRIPT" -c 'getppid --threads 2 --spread 2 --calls 10000' | sort | uniq -c
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("from %d ", cpu); printf("to %d\n", cpu); }
// expect: 10000 from 0 to 0
// expect: 10000 from 1 to 1
// expect-nothing-else:

// case: two blocks on one event
// workload: getppid --calls 2
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("first\n"); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("second\n"); }
tracepoint:syscalls:sys_enter_getppi* /pid == cpid/ { printf("third\n"); }
// expect: first
// expect: second
// expect: third
// expect: first
// expect: second
// expect: third
// expect-nothing-else:

// case: a_long_firing_in_a_full_ring
// command: corescope "$SCRIPT" -c 'getppid --calls 300' 2>"$SCRATCH/err" | { sleep 1; wc -l; } >"$SCRATCH/printed"
// command: echo "lines $(($(<"$SCRATCH/printed") + $(grep -v 'so far' "$SCRATCH/err" | grep -oP 'lost \K\d+')))"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { for ($i : 0..2048) { printf("%d\n", $i); } }
// expect: lines 614400
