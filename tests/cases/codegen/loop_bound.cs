// A loop that would never end in the kernel is cut off, and reported.
// needs: root

// case: an endless loop in the kernel
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { while (pid == cpid) { @n++; } }
// expect-stderr-regex: loop_bound.cs:\d+.*loop
