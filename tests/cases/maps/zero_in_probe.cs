// A probe zeroes or prints a map at that very point, and not later in user space.
// needs: root
// kernels: all
// flags: --strict
// workload: getppid --calls 100
global @calls;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @calls++; }

// case: later_updates_stay
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @calls == 11/ {
  zero(@keyed); zero(@plain); zero(@least); zero(@early);
}
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ {
  @keyed[comm]++; @plain++; @least[1] = min(@calls);
  if (@calls < 11) { @early[@calls & 1] = sum(5); }
}
// expect: @early[0]: 0
// expect: @early[1]: 0
// expect: @keyed[getppid]: 90
// expect: @least[1]: 11
// expect: @plain: 90

// case: a_dwell_keeps_its_state_and_starts_its_times_again
enum Phase { First, Second }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  if (@calls == 1) { @time[1] = dwell(First); }
  if (@calls == 10) { @time[1] = dwell(Second); }
}
tracepoint:syscalls:sys_exit_getppid /pid == cpid && @calls == 90/ { @before = elapsed; zero(@time); }
end {
  $second = @time[1][Second];
  print((@time[1].state, @time[1][First], $second > 0 && $second <= elapsed - @before));
}
// expect: (Second, 0, true)

// case: a_print_shows_no_later_update
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @calls == 11/ { print(@keyed); }
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ { @keyed[comm] = count(); }
// expect: @keyed[getppid]: 10
// expect: @keyed[getppid]: 100

// case: a_print_that_is_left_to_user_space_says_so
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @calls == 11/ { print(@keyed); clear(@keyed); }
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ { @keyed[comm] = count(); }
// expect-sum @keyed: 100
// expect-stderr-contains: user space prints @keyed a moment later
