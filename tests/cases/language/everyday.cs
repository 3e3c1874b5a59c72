// Each case runs the same function in user space and in a kernel probe, and expects the same of both.
// needs: root
// kernels: all
// workload: getppid --calls 1
begin { run(); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { run(); }

// case: a_field_of_a_variable_is_assigned
fn run() {
  $request = (path = "", sizes = (0, 0), hits = 0);
  $request.path = "/index.html";
  $request.sizes.1 += 512;
  $request.sizes[0] = -1;
  print(($request.hits++, ++$request.hits));
  print($request);
}
// expect-count ^\(0, 2\)$: 2
// expect-count ^\{ \.path = /index\.html, \.sizes = \(-1, 512\), \.hits = 2 \}$: 2

// case: a_field_in_a_map_is_assigned
fn run() {
  @request[7] = (path = "", bytes = 0, flags = 1);
  @request[7].path = "/index.html";
  @request[7].bytes += 512;
  @request[7].flags |= 4;
  @request[8].bytes--;
  print((@request[7].bytes++, @request[7].bytes -= 13));
  print((@request[7], @request[8].bytes));
  delete(@request, 8);
}
// expect-count ^\(512, 500\)$: 2
// expect-count ^\(\{ \.path = /index\.html, \.bytes = 500, \.flags = 5 \}, -1\): 2

// case: a_loop_names_the_key_and_the_value
fn run() {
  @sizes["a", 1] = sum(10);
  @sizes["b", 2] = sum(20);
  $total = 0;
  for ($key, $size : @sizes) { $size += $key.1; $total += $size; }
  print($total);
  clear(@sizes);
}
// expect-count ^33$: 2

// case: numbers
fn run() {
  $minus = -(int64)(pid != 0) * 17;
  print((abs($minus), abs(pid) == pid, sqrt(-$minus), sqrt($minus), sqrt(~(uint64)0)));
  print((min($minus, nsecs), max($minus, (uint64)3), min(3, 2), max((uint8)200, $minus)));
  printf("%.3f %.1f %.1f\n", sqrt($minus * -1.0), abs($minus / 2.0), max(0.5, $minus));
}
// expect-count ^\(17, true, 4, 0, 4294967295\)$: 2
// expect-count ^\(-17, 3, 2, 200\)$: 2
// expect-count ^4\.123 8\.5 0\.5$: 2

// case: a_histogram_knows_its_count
fn run() {
  for ($i : 0..5) { @sizes = hist($i * 100); @steps[1] = lhist($i, 0, 3, 1); }
  print((@sizes.count, @steps[1].count, @steps[2].count));
  clear(@sizes);
  clear(@steps);
}
// expect-count ^\(5, 5, 0\)$: 2

// case: the_first_value_that_is_true
fn run() {
  $calls = 0;
  print((++$calls ?: 9, $calls - 1 ?: $calls - 1 ?: 7, substr(comm, 0, 0) ?: "none", $calls));
}
// expect-count ^\(1, 7, none, 1\)$: 2

// case: a_type_is_an_argument_of_a_macro
macro narrowed(value, type) { ((type)value, sizeof(type)) }
fn run() {
  $wide = 0x1234;
  print((narrowed($wide, uint8), narrowed($wide, typeof($wide)), narrowed(16, unsigned int *)));
  print(container_of(&curtask.se.vruntime, struct task_struct, se.vruntime) == curtask);
}
// expect-count ^\(\(52, 1\), \(4660, 8\), \(0x10, 8\)\)$: 2
// expect-count ^true$: 2

// case: a_lone_percent_sign_prints_as_it_is
fn run() { printf("%d% done (5%), %s at 100%\n", 50, str_concat("a", "b")); printf("[% d]\n", 1); }
// expect-count ^50% done \(5%\), ab at 100%$: 2
// expect-count ^\[ 1\]$: 2
