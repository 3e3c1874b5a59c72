// A stack that is cut at the kernel's limit of frames is reported.
// needs: root

// case: a_stack_past_its_frames
// workload: functions --calls 0 --depth 200
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @whole = len(ustack);
  @asked_for = len(ustack(5));
}
// expect: @whole: 127
// expect-stderr-count 1 stack filled all 127 frames.*less$: 1

// case: a_kernel_that_walks_fewer_frames
// needs: guest
// command: trap 'echo 127 >/proc/sys/kernel/perf_event_max_stack' EXIT
// command: until echo 20 >/proc/sys/kernel/perf_event_max_stack; do sleep 0.2; done
// command: corescope "$SCRIPT" -c 'functions --calls 0 --depth 50'
uprobe:libc:getppid /pid == cpid/ {
  @whole = len(ustack);
  @more = len(ustack(30));
  @as_many = len(ustack(20));
}
// expect: @whole: 20
// expect-stderr-count 1 stack filled all 20 frames.*less$: 2
