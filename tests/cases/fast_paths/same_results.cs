// Each script runs with and without its fast paths, on one workload, and must print the same. The
// two must also differ in --explain, or the case would compare the plain path with itself.
// needs: root
// command: compare() {
// command:   sed '1s/^/config = { fast_paths = false } /' "$SCRIPT" > "$SCRATCH/plain.cs"
// command:   for script in "$SCRIPT" "$SCRATCH/plain.cs"; do
// command:     corescope "$script" -c "$1" > "$script.out" || return
// command:     corescope "$script" -c "$1" --explain | grep -ciE "$2" || true
// command:   done | uniq | wc -l | sed 's/^/paths: /'
// command:   diff "$SCRIPT.out" "$SCRATCH/plain.cs.out" && cat "$SCRIPT.out"
// command: }
// expect: paths: 2

// case: system_calls_with_their_edges
// kernels: all
// command: compare odd_calls 'raw'
tracepoint:syscalls:sys_enter_getppid, tracepoint:syscalls:sys_enter_semget,
tracepoint:syscalls:sys_exit_getppid, tracepoint:syscalls:sys_exit_semget /pid == cpid/ {
  @calls[probe] = count();
}
tracepoint:syscalls:sys_enter_close /pid == cpid && (int32)args.fd < 0/ { @fd[args.fd] = count(); }
tracepoint:syscalls:sys_exit_close /pid == cpid && args.ret < 0/ { @ret[args.ret] = count(); }
// expect: @calls[tracepoint:syscalls:sys_enter_getppid]: 10
// expect: @ret[-9]: 10
// expect-absent: semget

// case: a_wildcard_of_system_calls
// command: compare odd_calls 'raw'
tracepoint:syscalls:sys_enter_get*id, tracepoint:syscalls:sys_enter_sem* /pid == cpid/ {
  @calls[probe] = count();
}
// expect: @calls[tracepoint:syscalls:sys_enter_getppid]: 10

// case: a_tracepoint_whose_fields_are_not_read
// command: compare 'forker --children 7' 'raw'
tracepoint:sched:sched_process_fork /pid == cpid/ { @forks[probe, comm] = count(); }
// expect: @forks[tracepoint:sched:sched_process_fork, forker]: 7

// case: dense_keys
// command: compare 'getppid --cpu 0 --calls 50' 'array|mapped'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @by_cpu[cpu] = count(); @by_flag[pid == 0] = max(-3); @zero[cpu] = 0; @gone[cpu] = 1;
  delete(@gone, cpu);
}
end { print((len(@by_cpu), len(@zero), len(@gone), has_key(@by_cpu, 1), has_key(@zero, 100000))); }
// expect: (1, 1, 0, false, false)
// expect: @by_cpu[0]: 50
// expect: @zero[0]: 0

// case: a_counter_for_each_cpu
// needs: two-cpus
// command: compare 'getppid --threads 2 --spread 2 --calls 500' 'per-CPU'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @count = count(); @least = min(-5 - (int64)cpu); @most = max(cpu); @spread = lhist(cpu, 0, 2, 1);
  if (nsecs == 0) { @never = count(); }
  @sum += 2;
}
// expect: @count: 1000
// expect: @least: -6
// expect: @sum: 2000
// expect-absent: @never

// case: task_storage_for_each_thread
// command: compare 'getppid --threads 3 --calls 100' 'task storage'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @seen[tid]++; @mark[tid] = 7; }
tracepoint:syscalls:sys_exit_getppid /has_key(@mark, tid)/ {
  @marks = sum(@mark[tid]); @most = max(@seen[tid]); delete(@mark, tid);
}
end { clear(@mark); clear(@seen); }
// expect: @marks: 2100
// expect: @most: 100

// case: task_storage_of_a_task_that_has_exited
// command: compare 'sh -c "forker --children 5; sleep 0.1"' 'task storage'
tracepoint:sched:sched_process_exit /comm == "forker"/ { @exiting[tid] = 1; }
tracepoint:sched:sched_switch /@exiting[tid] && (args.prev_state & 0x30)/ { @last = count(); }
end { clear(@exiting); }
// expect: @last: 6

// case: task_storage_of_the_idle_task
// A busy machine may never go idle, so the kernel's own record of each switch says what to expect.
// command: compare 'sleeper --times 50' 'task storage'
global @read;
global @left_idle;
tracepoint:sched:sched_switch {
  if (tid == 0) { @idle[tid] = 5; @read = max(@idle[tid]); }
  if (args.prev_pid == 0) { @left_idle = count(); }
}
end { printf("as the kernel says: %s\n", @read == (@left_idle > 0 ? 5 : 0)); clear(@idle); }
// expect: as the kernel says: true

// case: the_idle_task_of_a_machine_that_is_sure_to_idle
// Before Linux 6.2 this map is never in task storage, so here `paths` counts the runs that are right.
// needs: guest
// command: for paths in 1 0; do CORESCOPE_FAST_PATHS=$paths corescope "$SCRIPT" -c 'sleeper --times 50'; done |
// command:   grep -cx '@read: 5' | sed 's/^/paths: /'
tracepoint:sched:sched_switch /tid == 0/ { @idle[tid] = 5; @read = max(@idle[tid]); }
end { clear(@idle); }

// case: task_storage_of_a_thread_that_changes_its_tid
// command: compare 'odd_calls -- getppid --calls 3' 'task storage'
tracepoint:syscalls:sys_enter_execve /pid == cpid && tid != pid/ { @before[tid] = 1; @set = count(); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid && comm == "getppid"/ { @found[@before[tid]] = count(); }
end { clear(@before); }
// expect: @found[0]: 3

// case: a_narrow_key_with_a_sign
// command: compare 'getppid --calls 3' 'array|mapped'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $byte = (uint8)(200 + (pid == 0));
  @signed[(int8)$byte] = ++@calls;
  @unsigned[(uint8)$byte] = @calls;
}
// expect: @signed[-56]: 3
// expect: @unsigned[200]: 3

// case: long_strings_by_their_digest
// kernels: all
// command: compare 'opener --times 3 /no/12345 /no/1234 /no/123456789012 /no/1234' 'digest'
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  @opens[str(args.filename)] = count();
  @both[str(args.filename), comm]++;
}
end { @opens["/no/12345"] = count(); delete(@both, ("/no/1234", "opener")); }
// expect: @both[/no/12345, opener]: 3
// expect: @both[/no/123456789012, opener]: 3
// expect: @opens[/no/123456789012]: 3
// expect: @opens[/no/12345]: 4
// expect: @opens[/no/1234]: 6
// expect-absent: @both[/no/1234, opener]

// case: assigned_and_read_by_their_digest
// kernels: all
// command: compare 'opener --times 3 /no/12345 /no/1234' 'digest'
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $path = str(args.filename);
  @known = sum((int64)has_key(@last, $path));
  @last[$path] = @last[$path] + strlen($path);
  @whole[$path] = (comm, strlen($path));
}
// expect: @known: 4
// expect: @last[/no/1234]: 24
// expect: @last[/no/12345]: 27
// expect: @whole[/no/1234]: (opener, 8)
// expect: @whole[/no/12345]: (opener, 9)

// case: deleted_by_their_digest
// kernels: all
// command: compare 'opener --times 3 /no/12345 /no/1234 /no/1234' 'digest'
begin { @open["/no/12345"] = 10; @whole["/no/kept"] = ("begin", 1); }
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $path = str(args.filename);
  if (@open[$path] == 3) { @deleted = sum((int64)delete(@open, $path)); } else { @open[$path]++; }
  delete(@whole, $path);
  @whole[$path] = (comm, @open[$path]);
}
// expect: @deleted: 1
// expect: @open[/no/1234]: 2
// expect: @open[/no/12345]: 13
// expect: @whole[/no/1234]: (opener, 2)
// expect: @whole[/no/12345]: (opener, 13)
// expect: @whole[/no/kept]: (begin, 1)

// case: stacks_by_their_digest
// kernels: all
// command: compare 'functions --calls 4' 'digest'
uprobe:functions:leaf, uprobe:functions:middle /pid == cpid/ {
  @calls[ustack, comm, arg0] = count();
  @gone[ustack]++;
  @zeroed[ustack] = sum(5);
}
end {
  for ($each : @gone) { printf("%d frames: %d\n", len($each.0), @gone[$each.0]); delete(@gone, $each.0); }
  zero(@zeroed);
}
// expect-count ^\d frames: 4$: 2
// expect-count , functions, 0\]: 4$: 2
// expect-count ^\]: 0$: 2
// expect-absent: @gone

// case: the_event_of_a_system_call
// A PREEMPT_RT kernel lays the record out differently.
// kernels: all
// command: compare() { for paths in 1 0; do
// command:   CORESCOPE_FAST_PATHS=$paths corescope "$SCRIPT" -c odd_calls | cut -d: -f2- >"$SCRATCH/$paths"
// command:   CORESCOPE_FAST_PATHS=$paths corescope "$SCRIPT" -c odd_calls --explain | grep -c 'fast path' || true
// command: done | uniq | wc -l | sed 's/^/paths: /'; diff "$SCRATCH"/[01] && cat "$SCRATCH/1"; }; compare
tracepoint:syscalls:sys_*_close /pid == cpid/ { print(event); print(args.__syscall_nr); }
// expect-count sys_exit_close: 0xfffffffffffffff7$: 10

// case: returns_of_many_calls_at_once
// needs: kprobes fentry
// command: compare 'sleeper --times 2' 'trampoline'
// command: corescope "$SCRIPT" -c 'sleeper --threads 40 --times 2 --ms 500'
kretprobe:do_nanosleep /pid == cpid/ { @returns[probe, func, retval] = count(); }
// expect: @returns[kretprobe:do_nanosleep, do_nanosleep, 0]: 2
// expect: @returns[kretprobe:do_nanosleep, do_nanosleep, 0]: 80

// case: names_and_ids_from_the_task
// kernels: all
// command: compare 'sh -c "renamed fifteen_letters; renamed ab; getppid --threads 2 --calls 3"' 'get_current_comm'
tracepoint:syscalls:sys_enter_getppid /ppid == cpid/ { @[comm, pid == tid] = count(); }
// expect-regex: ^@\[ab, true\]: \d+$
// expect-regex: ^@\[fifteen_letters, true\]: \d+$
// expect-regex: ^@\[getppid, false\]: [36]$

// case: the_name_of_a_task_that_is_an_argument
// kernels: all
// command: compare 'forker --children 7' 'probe_read_kernel'
rawtracepoint:sched_process_fork /pid == cpid/ { @forks[args.parent.comm, args.child.comm] = count(); }
// expect: @forks[forker, forker]: 7

// case: reads_without_the_kernels_jit_compiler
// needs: guest
// kernels: one guest
// command: jit=/proc/sys/net/core/bpf_jit_enable; trap "echo 1 >$jit" EXIT; echo 0 >$jit
// command: compare 'getppid --calls 3' 'raw'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[curtask.group_leader.signal.nr_threads] = count(); }
// expect: @[1]: 3
