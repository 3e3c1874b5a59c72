// Keys that become text only when they are printed give one row for one text.
// needs: root

// case: counters add up
// workload: getppid --calls 3
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..4) {
    $name = ksym(kaddr("schedule") + $i);
    @a[$name]++;                  // expect: @a[schedule]: 12
    @b[$name, 1] -= 2;            // expect: @b[schedule, 1]: -24
    @c[$name] = @c[$name] + 10;   // expect: @c[schedule]: 120
    @d[$name] = "seen";           // expect: @d[schedule]: seen
  }
}
// expect-nothing-else:

// case: values that were assigned and differ are not added up
// workload: getppid --calls 3
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 1..3) { @m[ksym(kaddr("schedule") + $i)] = $i; }
}
// expect: @m[schedule]: 1
// expect: @m[schedule]: 2

// case: a loop sees one key and assigning to it replaces the sum
// workload: getppid --calls 3
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..4) { @m[ksym(kaddr("schedule") + $i)]++; }
}
end { for ($kv : @m) { print($kv.1); @m[$kv.0] = 1; } }  // expect: 12
// expect: @m[schedule]: 1
// expect-nothing-else:

// case: a probe prints one row too
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..4) { @m[ksym(kaddr("schedule") + $i)]++; }
  print(@m);
}
end { clear(@m); }
// expect: @m[schedule]: 4
// expect-nothing-else:
