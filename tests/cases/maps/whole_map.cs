// `len`, `for` and `clear` on a map that the kernel holds.
// needs: root
// kernels: all

// case: a probe follows the keys as they come and go
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..300) { @m[$i * 7] = $i; }
  for ($kv : @m) { if ($kv.1 % 3 != 0) { delete(@m, $kv.0); } }
  $sum = 0;
  for ($kv : @m) { $sum += $kv.1; }
  print((len(@m), $sum));  // expect: (100, 14850)
  clear(@m);
  @m[5] = 6;
  for ($kv : @m) { print(($kv.0, $kv.1, len(@m))); }  // expect: (5, 6, 1)
}
// expect: @m[5]: 6
// expect-nothing-else:
// expect-stderr-absent: warning

// case: a probe sees what user space did to the map
// workload: getppid --calls 1
begin { @m["a", 1] = "one"; @m["b", 2] = "two"; @m["c", 3] = "three"; delete(@m, ("a", 1)); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($kv : @m) { $name = $kv.0.0; @m[$name, $kv.0.1] = $kv.0.1 == 2 ? "deux" : $kv.1; }
  print(len(@m));  // expect: 2
}
end { delete(@m, ("c", 3)); print((len(@m), @m["b", 2])); }  // expect: (1, deux)
// expect: @m[b, 2]: deux
// expect-nothing-else:
// expect-stderr-absent: warning

// case: len alone is right for strings that are replaced and deleted
// workload: getppid --calls 1
begin { @m[0] = "zero"; @m[0] = "nought"; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..6) { @m[$i / 2] = comm; }
  delete(@m, 1);
  delete(@m, 9);
  print(len(@m));  // expect: 2
}

// case: the work of a probe follows the keys and not the limit
// Walking the buckets of four million keys would take minutes for these calls.
// workload: getppid --calls 5000
config = { max_map_keys = 4000000 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @m[tid] = 1;
  @lengths = sum(len(@m));
  for ($kv : @m) { @turns = sum($kv.1); }
  clear(@m);
}
// expect: @lengths: 5000
// expect: @turns: 5000

// case: len and delete in a loop of user space are linear
// workload: getppid --calls 1
// Counting the keys anew in each turn would take minutes.
config = { max_map_keys = 4000000 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { for ($i : 0..5000) { @m[$i] = 1; } }
end {
  $sum = 0;
  for ($kv : @m) { $sum += len(@m); delete(@m, $kv.0); }
  print(($sum, len(@m)));  // expect: (12502500, 0)
}
// expect-nothing-else:

// case: a loop that adds to its own map is warned of
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..50) { @m[$i] = 1; }
  for ($kv : @m) { delete(@m, $kv.0); @m[$kv.0 + 1000] = 1; @turns++; }
  clear(@m);
}
// expect: @turns: 50
// expect-stderr-contains: this changes other keys of @m inside a loop over it

// case: a loop whose key variable changes is warned of
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @m[1] = 1;
  for ($kv : @m) { $key = $kv.0; $key++; delete(@m, $key); }
}
// expect-stderr-contains: this changes other keys of @m inside a loop over it

// case: each window has its own keys
// workload: sleeper --times 30 --ms 2
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ {
  @m[nsecs] = 1;
  $turns = 0;
  for ($kv : @m) { $turns++; }
  if ($turns > 30 || len(@m) > 30) { print("too many"); }
}
interval:ms:5 { printf("keys: %d\n", len(@m)); clear(@m); }
end { printf("keys: %d\n", len(@m)); clear(@m); }
// expect-sum keys: 30
// expect-absent: too many
