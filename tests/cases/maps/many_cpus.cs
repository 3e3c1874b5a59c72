// A key that several CPUs update has a share for each, and reads as their sum. The workload moves
// often enough to give a key its shares.
// needs: root two-cpus
// kernels: all
// workload: migrator --cpu 0 --moves 1200

// case: every way to read and write it covers all the shares
config = { max_map_keys = 4 }
tracepoint:syscalls:sys_exit_sched_setaffinity /pid == cpid/ {
  @calls = count();
  @n[comm]++;
  @s[comm] = stats(cpu);
  @most[comm] = max(cpu);
  @small[(uint8)args.ret] = count();
  @assigned[comm]++;
  @zeroed[comm] = count();
}
end {
  print((@calls, @n["migrator"], @s["migrator"].total, @small[0]));
  for ($kv : @n) { print(($kv.1, len(@n))); }
  @assigned["migrator"] = 7;
  zero(@zeroed);
  @zeroed["migrator"] = count();
}
// expect: (1202, 1202, 600, 1202)
// expect: (1202, 1)
// expect: @assigned[migrator]: 7
// expect: @most[migrator]: 1
// expect: @zeroed[migrator]: 1
// expect-stderr-absent: lost

// case: windows lose and repeat nothing
tracepoint:syscalls:sys_exit_sched_setaffinity /pid == cpid/ { @m[comm] = count(); }
interval:ms:900 { print(@m); clear(@m); }
// expect-sum @m: 1202
