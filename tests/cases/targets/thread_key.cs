// A thread that calls exec gets the tid and the start time of its process's first thread, but keeps
// its own key. Each key is asked for twice, since the second answer may come from a cache.
// needs: root
// kernels: all
// workload: thread_exec --calls 2 -- true
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @first = thread_key(curtask.group_leader);
  @second = thread_key(curtask);
}
rawtracepoint:sched_process_exec /pid == cpid && @second != 0/ {
  unroll(2) { print((tid == pid, thread_key(args.p) == @second, thread_key(args.p) == @first)); }
}
// expect-count ^\(true, true, false\)$: 2
