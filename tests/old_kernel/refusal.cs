// On a kernel that is too old, every way of failing names the features that are missing, and
// nothing else takes the blame. `./dev test too-old` runs this on Linux 5.10.
// needs: guest
// expect-status: 1
// expect-stderr-count this kernel's BPF lacks .*atomic exchanges.*bpf_loop, which corescope needs$: 1
// expect-stderr-contains: use Linux 6.1 or later
// expect-stderr-absent: bug in corescope
// expect-stderr-absent: sample rate

// case: a tool that samples
// command: corescope cpuwalk.cs -c true

// case: a tool that reads the scheduler's structs
// command: corescope schedule.cs -c true

// case: a field that this kernel does not have yet
// workload: true
tracepoint:sched:sched_switch { @[curtask->__state] = count(); }

// case: a system call
// workload: true
tracepoint:syscalls:sys_enter_getppid { @[comm] = count(); }

// case: a kernel function
// workload: true
kprobe:vfs_read { @[pid] = hist(arg2); }
