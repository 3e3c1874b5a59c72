// What happens when the reader goes away or the output cannot be written.
// needs: root

// case: a closed pipe
// command: corescope -q "$SCRIPT" | head -1
interval:ms:1 { printf("tick\n"); }
// expect: tick
// expect-stderr-nothing-else:

// case: a full disk
// command: corescope "$SCRIPT" >/dev/full
interval:ms:1 { printf("tick\n"); }
// expect-error: No space left on device

// case: a full disk when the maps are printed
// command: corescope "$SCRIPT" -o /dev/full
begin { @ = 1; }
// expect-error: No space left on device

// case: a closed stdout
// command: corescope "$SCRIPT" -c 'getppid --calls 1' >&-
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("line\n"); }
// expect-error: Bad file descriptor

// case: the disk fills
// command: mkdir "$SCRATCH/disk"; unshare -m bash -c 'cd "$SCRATCH"; mount -t tmpfs -o size=64k tmpfs disk
// command:   corescope "$SCRIPT" -o disk/out -c "getppid --calls 100000000000"; status=$?
// command:   echo "kept: $(grep -c line disk/out)"; exit $status'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("line\n"); }
// expect-error: No space left on device
// expect-range kept: 10000..
