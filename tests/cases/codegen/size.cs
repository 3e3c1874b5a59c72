// Long probes, made by the shell.
// needs: root
// timeout: 120

// case: a_thousand_map_updates
// command: { echo 't:syscalls:sys_enter_getppid /pid == cpid/ {'
// command:   for i in {1..1000}; do echo "@[comm, $((i % 2))] = sum($i);"; done
// command:   echo '}'; } | corescope -c 'getppid --calls 2' -
// expect: @[getppid, 1]: 500000
// expect: @[getppid, 0]: 501000

// case: many_decisions_that_the_verifier_could_follow_apart
// kernels: all
// command: { echo 't:syscalls:sys_enter_getppid /pid == cpid/ { @bits = 0x5555555555; $n = 0;'
// command:   for i in {0..39}; do echo "if (@bits >> $i & 1) { \$n += 1 << $i; }"; done
// command:   echo 'if ($n == 0x5555555555) { print("same"); } }'; } | corescope -c 'getppid --calls 1' -
// expect: same

// case: too_many_branches
// command: echo 't:syscalls:sys_enter_getppid { unroll(100) { unroll(90) { if (@n == pid) { @n++; } } } }' |
// command:   corescope --check -
// expect-error: branches in a row, and the limit is 8192

// case: too_many_maps
// command: echo "t:syscalls:sys_enter_getppid { $(printf '@m%d[pid] = 1; ' {1..70}) }" | corescope --check -
// expect-error: maps in the kernel, and the limit is 64

// case: more_loops_than_the_kernel_allows_functions
// command: { echo 't:syscalls:sys_enter_getppid /pid == cpid/ { $n = 0;'
// command:   for i in {1..260}; do echo "for (\$i : 0..2) { \$n += $i; }"; done
// command:   echo 'print($n); }'; } | corescope -c 'getppid --calls 1' -
// expect: 67860

// case: many_variables_live_across_a_loop
// command: { echo 't:syscalls:sys_enter_getppid /pid == cpid/ { $n = 0;'
// command:   for i in {1..100}; do echo "\$v$i = (int64)(pid - cpid) + $i;"; done
// command:   echo 'for ($i : 0..3) { $n++; }'; printf '$n += $v%d;' {1..100}
// command:   echo 'print($n); }'; } | corescope -c 'getppid --calls 1' -
// expect: 5053
