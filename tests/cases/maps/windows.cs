// An interval that prints a map and then empties it sees every update exactly once.
// needs: root

// case: windows of a count
// workload: getppid --threads 2 --spread 2 --calls 250000
// needs: two-cpus
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @calls = count(); }
interval:ms:10 { print(@calls); clear(@calls); }
// expect-sum @calls: 500000

// case: windows of other maps
// workload: getppid --threads 2 --spread 2 --calls 250000
// needs: two-cpus
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @keyed[tid] = count(); @zeroed[cpu] = sum(2); @plain++; @added[comm] += 3; @spread = hist(5);
}
interval:ms:10 {
  print(@keyed); clear(@keyed);    // expect-sum @keyed: 500000
  print(@zeroed); zero(@zeroed);   // expect-sum @zeroed: 1000000
  print(@plain); clear(@plain);    // expect-sum @plain: 500000
  print(@added); clear(@added);    // expect-sum @added: 1500000
  print(@spread); clear(@spread);  // expect-sum [4, 8): 500000
}

// case: print shows the map as it was
// workload: true
begin { @m[1] = 1; print(@m); @m[1] = 2; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[2] = 3; }
// expect: @m[1]: 1
// expect: @m[1]: 2
// expect-nothing-else:

// case: two_timers_of_one_instant_share_a_window
// workload: getppid --threads 2 --calls 250000
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @calls = count(); }
interval:ms:10 { print(@calls); }
interval:hz:100 { clear(@calls); }
// expect-sum @calls: 500000

// case: emptying_that_can_lose_updates_is_warned_of
// flags: --check
tracepoint:syscalls:sys_enter_getppid { if (++@read > 1e9) { exit(); } @looped[tid]++; }
interval:ms:10 { print(@read); @read = 0; }
profile:hz:9 { for ($each : @looped) { print($each); } clear(@looped); }
// expect-stderr-contains: updates of @looped that other CPUs make
// expect-stderr-contains: updates of @read that come between
