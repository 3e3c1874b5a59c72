// Loops in the kernel are callbacks, which the verifier checks once.
// needs: root
// workload: getppid --calls 1

// case: leaving_several_loops_at_once
// kernels: all
fn find($product) {
  for ($a : 1..20) {
    for ($b : 1..$a) {
      for ($c : 2..$b) {
        if ($a * $b * $c == $product) { return ($a, $b, $c); }
      }
    }
  }
  return (0, 0, 0);
}
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print((find(385), find(23))); }
// expect: ((11, 7, 5), (0, 0, 0))

// case: the_bound_ends_every_loop_and_is_counted_once
config = { max_loop_iterations = 1000 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  while (true) { @first++; }
  while (true) { @second++; }
  print(@second);
}
// expect: @first: 1000
// expect-absent: @second: 1
// expect-stderr-contains: 1 firing reached the loop bound

// case: output_that_fills_several_items
// kernels: all
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($i : 0..2000) { printf("line %d %s\n", $i, comm); }
  exit();
}
// expect: line 0 getppid
// expect: line 1999 getppid
// expect-count ^line: 2000
// expect-sum line: 1999000

// case: deeper_than_the_kernel_nests_calls
// kernels: all
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  for ($a : 0..2) { for ($b : 0..2) { for ($c : 0..2) { for ($d : 0..2) { for ($e : 0..2) {
  for ($f : 0..2) { for ($g : 0..2) { for ($h : 0..2) { for ($i : 0..2) { for ($j : 0..3) {
    if ($j == 1) { continue; }
    @++;
    @last[comm] = (total = $a + $b + $c + $d + $e + $f + $g + $h + $i + $j, name = comm);
  } } } } } } } } } }
}
// expect: @: 1024
// expect: @last[getppid]: { .total = 11, .name = getppid }

// case: values_outlive_an_inner_loop_that_shares_its_callback
// kernels: all
global @weights;
fn deep($n) {
  for ($a : 0..$n) { for ($b : 0..$n) { for ($c : 0..$n) { for ($d : 0..$n) { for ($e : 0..$n) {
    $sum = 0;
    for ($key, $value : @weights) { for ($other : @weights) { $sum += $value * $other.1; } }
    printf("%s %d\n", concat(comm, substr(comm, strlen(comm) - 3, 3)), $sum + $e * strstr(comm, "pid"));
    if ($e == 1) { return (syscall_name($e), $sum + strlen(comm)); }
  } } } } }
  return ("", 0);
}
begin { @weights[1] = 2; @weights[500] = 3; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print(deep(strlen(comm)).1); }
// expect: getppidpid 25
// expect: getppidpid 29
// expect: 32
// expect-nothing-else:

// case: the_bound_ends_loops_that_share_a_callback
config = { max_loop_iterations = 1000 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  while (true) { while (true) { while (true) { while (true) { while (true) {
  while (true) { while (true) { while (true) { while (true) { @rounds++; } } } } } } } } }
  print("after");
}
// expect: after
// expect: @rounds: 992
// expect-stderr-contains: 1 firing reached the loop bound

// Printing in a loop takes 32 KB of the scratch slot, so the variables lie too far into it for the
// offset of a load. LLVM then computes the address of each word, and would keep them all.
// case: strings_are_copied_in_a_loop_that_prints
// kernels: all
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $text = substr(concat(comm, comm), 0, 100);
  $record = (n = pid - cpid, text = $text);
  for ($i : 0..2) {
    $text = substr(concat($text, "a"), 0, 100);
    $record = (n = $record.n + 1, text = $text);
    print(($text, $record, $text));
  }
  $text = substr(concat($text, "b"), 0, 100);
  $record = (n = $record.n + 1, text = $text);
  print(($text, $record, $text));
}
// expect: (getppidgetppida, { .n = 1, .text = getppidgetppida }, getppidgetppida)
// expect: (getppidgetppidaa, { .n = 2, .text = getppidgetppidaa }, getppidgetppidaa)
// expect: (getppidgetppidaab, { .n = 3, .text = getppidgetppidaab }, getppidgetppidaab)
