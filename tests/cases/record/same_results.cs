// A replay must print what the recorded run has printed. It runs with no capabilities.
// needs: root
// command: cd $SCRATCH
// command: same() {
// command:   corescope -q --record r "$SCRIPT" "$@" >live && cat live &&
// command:     setpriv --bounding-set=-all --inh-caps=-all corescope -q --replay r "$SCRIPT" | diff live - && echo same
// command: }
// expect-regex: ^same$

// case: arguments_strings_and_times
// kernels: all
// command: same -c 'opener --times 3 /etc/passwd /no/such'
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d %d %d %s %d %d %s\n", nsecs, elapsed, cpu, comm, tid, uid, str(args.filename));
  @[str(args.filename)] = count();
}
end { printf("%d %s\n", elapsed, strftime("%F %T", nsecs)); }
// expect: @[/etc/passwd]: 3
// expect-stderr-nothing-else:

// case: reads_through_variables_and_maps
// command: same -c 'opener --times 2 /etc/passwd'
global @path;
fn depth($task) {
  $levels = 0;
  for ($i : 0..2) { $levels += $task.real_parent.pid != $task.pid; $task = $task.real_parent; }
  return $levels;
}
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ { @path[tid] = args.filename; }
tracepoint:syscalls:sys_exit_openat /has_key(@path, tid)/ {
  printf("%s %d %s\n", str(@path[tid]), depth(curtask), curtask.real_parent.comm);
  delete(@path, tid);
}
// expect-count ^/etc/passwd 2 corescope$: 2

// case: a_struct_in_a_variable_and_types_from_dropped_code
// command: same -c 'getppid --calls 1'
global @seen;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { $copy = curtask.cred.uid; print($copy.val); }
iter:task /!has_cpid/ { @seen[ctx.task.pid] = (name = ctx.task.comm, priority = ctx.task.prio); }
end { for ($tid, $task : @seen) { print($task.name); } }
// expect: 0

// case: whole_structs
// command: same -c 'sleep 0.007'
struct span { long seconds; struct { unsigned low : 4; unsigned high : 28; } part; char rest[4]; };
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ {
  print(*args.rqtp);
  $copy = *(struct span *)args.rqtp;
  @spans[$copy] = count();
  print($copy.part.high);
}
// expect: { .tv_sec = 0, .tv_nsec = 7000000 }
// expect: 437500
// expect: @spans[{ .seconds = 0, .part = { .low = 0, .high = 437500 }, .rest =  }]: 1

// case: a_field_of_a_struct_that_is_too_large_to_store
// command: same -c 'getppid --calls 1'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { $copy = *curtask.signal; print($copy.nr_threads > 0); }
// expect: true

// case: the_line_of_a_system_call
// command: same -c 'opener /no/such'
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ { print(event); }
// expect-contains: sys_enter_openat

// case: joined_arguments
// command: same --follow-forks -c 'forker --children 1 -- /bin/true one two'
tracepoint:syscalls:sys_enter_execve /is_target(curtask)/ { join(args.argv); join(args.argv, "\t"); }
// expect: /bin/true one two
// expect-regex: ^/bin/true\tone\ttwo$

// case: names_of_users_and_cgroups_come_from_the_file
// The replay sees neither the users nor the cgroups of this machine.
// command: corescope -q --record r "$SCRIPT" -c 'getppid --calls 2' >live; cat live
// command: unshare -m sh -c 'mount --bind /dev/null /etc/passwd; umount -R /sys/fs/cgroup; corescope -q --replay r $SCRIPT' | diff live - && echo same
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @users[username, username(1)] = count(); print(cgroup_path(cgroup)); }
// expect-regex: ^\w.*:/
// expect: @users[root, daemon]: 2

// case: an_action_is_not_repeated
// command: corescope -q --unsafe --record r "$SCRIPT" -c 'getppid --calls 3' >live; cat live
// command: corescope -q --unsafe --replay r "$SCRIPT" | diff live - && echo same
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { signal("SIGURG"); @sent = count(); }
// expect: @sent: 3

// case: user_functions_and_stacks_without_the_binary
// kernels: all
// command: cp $WORKLOADS/functions mine; corescope -q --record r "$SCRIPT" -c './mine --calls 4' >live; rm mine
// command: cat live; corescope -q --replay r "$SCRIPT" | diff live - && echo same
uprobe:libc:getppid, uprobe:./mine:main /pid == cpid/ { @[func, ustack] = count(); }
uretprobe:./mine:main /pid == cpid/ { @returned = retval; }
// expect-regex: ^ +main\+\d+$
// expect: @returned: 0

// case: a_deep_stack
// command: same -c 'frameless deep --depth 300'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print(ustack(perf)); }
// expect-count descend: 300

// case: kernel_functions
// needs: kprobes fentry
// kernels: one guest
// command: same -c 'getppid --calls 7'
kprobe:*_sys_getppid /pid == cpid/ { @stacks[kstack] = count(); }
fexit:__task_pid_nr_ns /pid == cpid/ { @names[args.task.comm, retval != 0] = count(); }
// expect-regex: ^\]: 7$

// case: samples
// command: same -c 'spinner --ms 300'
profile:hz:499 /pid == cpid/ { @[kstack, ustack, comm] = count(); @functions[func] = count(); }
// expect-regex: ^, spinner\]: \d+$

// case: samples_that_fall_inside_a_probe
// command: same -c 'getppid --calls 300000' | grep -E '^same$|bpf_prog_' | cut -c1-13 | sort -u
profile:hz:997 /pid == cpid/ { @[kstack] = count(); }
rawtracepoint:sys_enter /pid == cpid && kstack[0] == 1/ { @never = count(); }
// expect-contains: bpf_prog_

// case: own_events_keep_their_order
// command: same -c 'getppid --calls 2'
event my:call(number, who);
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  print("before");
  fire my:call(++@calls, curtask.comm);
  print("after");
}
my:call /args.number > 1/ { printf("%d %s %d\n", args.number, args.who, curtask.tgid == pid); }
// expect: after
// expect: 2 getppid 1
// expect: after

// case: a_predicate_that_counts
// command: same -c 'getppid --calls 100'
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @all++ % 10 == 0/ { @tenth = count(); }
// expect: @all: 100
// expect: @tenth: 10

// case: an_interval_and_exit
// command: same -c 'sleeper --times 1000 --ms 7'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @sleeps = count(); }
interval:ms:50 { printf("%d\n", elapsed); if (++@ticks == 4) { exit(); } }
// expect: @ticks: 4

// case: constants_of_the_machine
// command: same
begin { print((sizeof(struct task_struct), kaddr("schedule"), has_counter("cpu-clock"), ncpus, CPUHP_AP_ACTIVE, rand)); }
// expect-contains: , true,

// case: losses_are_lost_again
// command: corescope -q --record r "$SCRIPT" -c 'getppid --calls 5' 2>/dev/null
// command: corescope -q --strict --replay r "$SCRIPT"; echo "status $?"; echo same
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = sum(*(uint64 *)8); }
// expect: status 3
// expect-stderr-regex: 5 reads found unreadable memory.*\(while recording\)
