// `sparsehash` gives one map a limit of its own, and takes no memory for keys that never come.
// needs: root

// case: its own limit holds, not max_map_keys
// workload: getppid --calls 100
config = { max_map_keys = 10; print_maps_on_exit = false }
let @large = sparsehash(60);
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @large[@next++] = 1; }
end { print(len(@large)); }
// expect: 60
// expect-stderr-contains: lost 40 updates because the map was full

// case: absent keys take no memory
// command: corescope -q --unsafe $SCRIPT
let @large = sparsehash(100000);
tracepoint:syscalls:sys_enter_getppid /pid == 0/ { @large[tid] = str(0); }
begin {
  // A descriptor may close meanwhile, which would stop awk.
  system("cat /proc/$PPID/fdinfo/* 2>/dev/null | awk '/^memlock/ && $2 > most { most = $2 } END { print \"megabytes\", int(most / 2^20) }'");
  exit();
}
// A string takes a kilobyte, so the whole map would take 100 MB.
// expect-range megabytes: 1..10

// case: a map that loses keys holds kernel pointers and tuples
// kernels: all
// workload: getppid --calls 100
let @tasks = sparsehash(100);
rawtracepoint:sys_enter /pid == cpid && arg1 == syscall_number("getppid")/ {
  @tasks[curtask] = curtask;
  @pairs[curtask] = (curtask, comm);
  @seen[@tasks[curtask] == curtask, @pairs[curtask].0 == curtask, @pairs[curtask].1] = count();
  delete(@tasks, curtask);
  delete(@pairs, curtask);
}
// expect: @seen[true, true, getppid]: 100
// expect-nothing-else:
