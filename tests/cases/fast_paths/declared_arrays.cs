// A declared hash of numbers is an array if its keys are known to fit, and only probes use it.
// needs: root
config = { print_maps_on_exit = false }
let @fits = hash(4096);
let @may_not_fit = hash(4096);
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $n = ++@calls;
  @fits[$n & 4095] = $n;
  @may_not_fit[$n & 8191] = $n;
  if ($n == 4000) { print((@fits[7], @fits[4001], has_key(@fits, 4001), @may_not_fit[7])); }
}

// case: storage
// flags: --explain -c true
// expect-contains: @fits: an array in the shared memory, 4096 elements
// expect-contains: @may_not_fit: a hash of up to 4096 keys

// case: values
// workload: getppid --calls 4000
// expect: (7, 0, false, 7)
