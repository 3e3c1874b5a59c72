// A tuple in a key that has stacks of its own is a layer of the profile. An empty one is left out.
// needs: root
// workload: getppid --calls 3
global @none;
tracepoint:syscalls:sys_enter_getppid /pid == cpid && has_profile/ {
  @[(ustack(1), "below"), ("above", ustack(1)), @none[0]] = count();
  @none[1] = ("never", ustack(1));
}
end { print(has_profile); }

// case: folded
// flags: -f folded
// expect: below;getppid;above;getppid 3
// expect-stderr: true

// case: text
// expect: false
// expect-nothing-else:
