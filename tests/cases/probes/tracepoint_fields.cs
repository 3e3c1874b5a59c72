// A tracepoint's fields are read from the right place, whatever their layout.
// needs: root

// case: a dynamic field
// kernels: all
// workload: /bin/true
tracepoint:sched:sched_process_exec /pid == cpid/ {
  printf("%s %s %d\n", args.filename, str(args.filename), args.filename == "/bin/true");
}
// expect: /bin/true /bin/true 1

// case: names from two events make one key
// needs: two-cpus
// target: migrator --cpu 0 --moves 4
tracepoint:sched:sched_wakeup, tracepoint:sched:sched_migrate_task /args.pid == target/ {
  @[args.comm] = count();
}
// expect-count ^@: 1
// expect-range @[migrator]: 5..

// case: fields after a hole
// workload: getppid --calls 1
// The system call's number takes 4 bytes, and its result starts at the next multiple of 8.
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ {
  printf("%d\n", args.ret == curtask.real_parent.tgid);  // expect: 1
}
