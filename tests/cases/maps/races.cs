// Updates that two CPUs make at the same time are all kept.
// needs: root

// case: two CPUs lose no update
// workload: getppid --threads 2 --spread 2 --calls 300000
// needs: two-cpus
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @a++;             // expect: @a: 600000
  @b[comm]++;       // expect: @b[getppid]: 600000
  @c += 2;          // expect: @c: 1200000
  @d[1] -= 1;       // expect: @d[1]: -600000
  --@e;             // expect: @e: -600000
}

// case: two CPUs race to insert each key
// workload: getppid --threads 2 --spread 2 --calls 300000
// needs: two-cpus
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @slots[nsecs / 100000 % 4000]++; }
// expect-sum @slots: 600000

// case: a delete never takes half of an update
// Small keys would fit an array, where the count and the total cannot be deleted in one step.
// workload: getppid --threads 2 --spread 2 --calls 300000
// needs: two-cpus
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  if (cpu == 0) { delete(@m, (uint8)pid); return; }
  @m[(uint8)pid] = avg(7);
  $mean = @m[(uint8)pid];
  @wrong = sum($mean != 7 && $mean != 0);
}
// expect: @wrong: 0

// case: a write is kept when user space has deleted the key since the probe read it
// The probe waits for the delete between its read and its write. The first delete of a run waits for
// the probe instead, and then the probe gives up.
// needs: two-cpus
// command: taskset -c 1 corescope $SCRIPT -c 'getppid --cpu 0 --calls 10'
config = { max_loop_iterations = 4000000 }
begin { for ($key : 1..11) { @m[$key] = 1; } }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $key = ++@calls;
  $old = @m[$key];
  @read = $key;
  $deadline = nsecs + 30ms;
  while (@deleted != $key && nsecs < $deadline) {}
  @must_stay[$key] = @deleted == $key;
  @m[$key] = $old + 1;
}
interval:ms:1 /@read != @deleted/ {
  $key = @read;
  delete(@m, $key);
  @deleted = $key;
}
end {
  for ($key, $must_stay : @must_stay) {
    if ($must_stay) { @written_after_delete[has_key(@m, $key)] = count(); }
  }
}
// expect-absent: @written_after_delete[false]
// expect-range @written_after_delete: 1..
