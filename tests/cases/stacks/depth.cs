// A stack that is cut at the kernel's limit of frames is reported.
// needs: root

// case: a_stack_past_its_frames
// workload: functions --calls 0 --depth 600
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @whole = len(ustack);
  @asked_for = len(ustack(5));
}
// expect: @whole: 512
// expect-stderr-count 1 stack filled all 127 frames.*less$: 1

// case: deep_stacks
// These are the depths around which a stack stops fitting in a value, and then in a walk.
// kernels: all
// command: cd $SCRATCH; echo 'for depth in {118..122} 300 {503..507}; do frameless deep --depth $depth; done' >each
// command: corescope -q -f folded --follow-forks -c 'bash each' $SCRIPT | tee out |
// command:   awk -F';' '/^[0-9]+;_start;/ { whole++ } $1 != NF - 1 { print "wrong length", $0 } END { print "whole", whole }'
// command: grep -c 'incomplete' out
uprobe:frameless:inner /is_target(curtask)/ { $stack = ustack; @[len($stack), $stack] = count(); }
// expect: whole 9
// expect: 2
// expect-nothing-else:
// expect-stderr-contains: 2 stacks filled all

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
