// A key that several CPUs update has a share for each, and reads as their sum.
// needs: root two-cpus

// case: every way to read it adds up the shares
// So many moves give a key its shares even where the CPUs take turns.
// kernels: all
// workload: migrator --moves 1200
tracepoint:syscalls:sys_exit_sched_setaffinity /pid == cpid/ {
  @calls = count();
  @n[comm]++;
  @s[comm] = stats(cpu);
  @most[comm] = max(cpu);
  @small[args.ret & 3] = count();
}
end {
  print((@calls >= 1200, @n["migrator"] - @calls, @s["migrator"].count - @calls, @small[0] - @calls));
  for ($kv : @n) { print(($kv.1 - @calls, len(@n))); }
}
// expect: (true, 0, 0, 0)
// expect: (0, 1)
// expect: @most[migrator]: 1

// case: assigning and zeroing replace all the shares
// workload: getppid --threads 2 --spread 2 --calls 50000
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @a[comm]++; @b[comm] = count(); }
end { @a["getppid"] = 7; zero(@b); @b["getppid"] = count(); }
// expect: @a[getppid]: 7
// expect: @b[getppid]: 1

// case: windows lose and repeat nothing
// workload: getppid --threads 2 --spread 2 --calls 50000
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[comm] = count(); }
interval:ms:5 { print(@m); clear(@m); }
// expect-sum @m: 100000

// case: the limit still counts keys
// workload: getppid --threads 2 --spread 2 --calls 50000
config = { max_map_keys = 1 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[comm] = count(); }
// expect: @m[getppid]: 100000
// expect-stderr-absent: lost
