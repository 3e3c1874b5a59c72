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
