// A loop and `delete` take the first parts of a key.
global @m, @sum, @found;
fn fill() { @m[1, "a", 1] = 5; @m[1, "a", 2] = 7; @m[1, "b", 1] = 6; @m[2, "a", 1] = 9; @m[0, "a", 1] = 1; }

// case: a_loop_sees_only_its_entries
begin {
  fill();
  for ($key, $value : @m[1, "a"]) { print($key); }
  for ($key, $value : @m[3]) { print($key); }
}
// expect: (1, a, 1)
// expect: (1, a, 2)
// expect-nothing-else:

// case: sorting_and_the_limit_ignore_the_others
// flags: --strict
begin {
  fill();
  for ($key, $value : @m[1] by $value desc limit 2) { printf("%d ", $value); }
  for ($key, $value : @m[1] by $value / $key.0 limit 2) { printf("%d ", $value); }
  for ($key, $value : @m[2] limit 1) { printf("%d\n", $value); }
}
// expect: 7 6 5 6 9

// case: delete_may_stand_before_the_first_write
end { print((delete(@m, 1, "a"), delete(@m[2]), delete(@m, 2))); delete(@m, (0, "a", 1)); print(@m); }
begin { fill(); exit(); }
// expect: (true, true, false)
// expect: @m[1, b, 1]: 6
// expect-nothing-else:

// case: the_first_part_may_be_a_tuple
begin {
  @m[(1, 2), 3] = 1; @m[(1, 2), 4] = 1; @m[(1, 3), 3] = 1; @m[(1, 3), 4] = 1;
  delete(@m, (1, 2));
  delete(@m, ((1, 3), 3));
  print(@m);
}
// expect: @m[(1, 3), 4]: 1
// expect-nothing-else:

// case: in_a_kernel_probe
// needs: root
// kernels: all
// flags: --strict
// workload: getppid --calls 1
begin { fill(); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($key, $value : @m[1]) { @sum += $value; }
  @found = delete(@m, 1, "a");
}
end { print((@sum, @found, len(@m))); }
// expect: (18, true, 3)
// expect-stderr-absent: warning

// case: mistakes
begin { fill(); for ($key, $value : @m[1, "a", 1]) { } delete(@m, "a"); }
// expect-error: a loop takes the first parts of a key, and this is a whole key
// expect-error: key_prefix.cs:57
