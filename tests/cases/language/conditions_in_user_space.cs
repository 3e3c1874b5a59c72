// A kernel probe may have a condition that only user space can work out, if it only prints.
// needs: root
// workload: getppid --calls 3

// case: an_if
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $n = ++@calls;
  if ($n / 2.0 > 1.25) { $twice = 2 * $n; printf("many %d\n", $twice); } else { printf("few %d\n", $n); }
}
// expect: few 1
// expect: few 2
// expect: many 6

// case: a_predicate
tracepoint:syscalls:sys_enter_getppid /pid == cpid && ++@calls / 2.0 == 1.0/ { printf("%s %d\n", comm, @calls); }
// expect-count ^getppid \d$: 1
// expect-count ^getppid 2$: 1

// case: a_branch_that_changes_a_map_is_refused
tracepoint:syscalls:sys_enter_getppid { if (pid / 2.0 > 1) { @n++; } }
// expect-error: the kernel cannot compute with floats

// case: a_branch_that_changes_a_variable_is_refused
tracepoint:syscalls:sys_enter_getppid { $n = 0; if (pid / 2.0 > 1) { $n = 1; } print($n); }
// expect-error: the kernel cannot compute with floats
