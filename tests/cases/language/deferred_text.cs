// Text of any shape has one type, also in a kernel probe.
// needs: root

// case: a_variable_holds_text_of_several_shapes
// workload: getppid --calls 3
// kernels: all
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $what = "first";
  if (++@calls == 2) { $what = sprintf("call %d of %s", @calls, comm); }
  if (@calls == 3) { $what = ntop(0x0100007f); }
  printf("[%-20s]\n", $what);
}
// expect: [first               ]
// expect: [call 2 of getppid   ]
// expect: [127.0.0.1           ]

// case: text_is_joined_in_a_loop
// workload: getppid --calls 3
// kernels: all
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @calls++ == 0/ {
  $line = comm;
  for ($i : 0..4) { $line = concat($line, sprintf(" %d", $i * $i)); }
  print($line);
}
// expect: getppid 0 1 4 9

// case: text_past_its_room_is_marked_and_reported
// workload: getppid --calls 3
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @calls++ == 0/ {
  $line = "";
  for ($i : 0..1000) { $line = concat($line, sprintf("<%d>", 777)); }
  print($line);
}
// expect-regex: ^(<777>)+\.\.$
// expect-stderr-contains: cut

// case: as_a_key_and_as_a_value
// workload: getppid --calls 3
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $key = ++@calls == 1 ? "one" : sprintf("more than %d", 1);
  @keys[$key] = count();
  @last = $key;
}
end { print(strlen(@last)); print(@keys["more than 1"]); }
// expect: 11
// expect: 2
// expect: @keys[one]: 1
// expect: @keys[more than 1]: 2
// expect: @last: more than 1

// case: traced_parts_are_still_escaped
// command: corescope $SCRIPT -c "renamed $(printf 'a\033b')"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $text = ksym(0);
  $text = comm;
  print($text);
}
// expect: a\x1bb
