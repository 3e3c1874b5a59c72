// case: two_cpus_add_to_the_fields_of_one_entry
// needs: root two-cpus
// workload: getppid --threads 2 --spread 2 --calls 100000
begin { @request[1] = (calls = 0, bytes = 0, last = ""); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @request[1].calls++;
  @request[1].bytes += 3;
  @request[1].last = comm;
}
// expect: @request[1]: { .calls = 200000, .bytes = 600000, .last = getppid }

// case: a_field_must_exist
begin { @request[1] = (bytes = 0); @request[1].byte += 1; }
// expect-error: has no field `byte`

// case: a_field_keeps_its_sort_of_value
begin { $pair = (1, 2); $pair.0 = "one"; }
// expect-error: $pair is (string, int64) here

// case: traced_memory_is_not_assigned
begin { $path = (int8 *)0; $path[0] = 1; }
// expect-error: traced memory is read-only

// case: a_sorted_loop_names_the_key_and_the_value
begin {
  @size["a"] = 3; @size["b"] = 9; @size["c"] = 5;
  for ($name, $size : @size by $size desc limit 2) { printf("%s %d\n", $name, $size); }
  clear(@size);
}
// expect: b 9
// expect: c 5
// expect-nothing-else:
