// The loss report.

// case: nothing_when_nothing_was_lost
// flags: -q --strict
begin { @n = 1; }
// expect-stderr-nothing-else:

// case: by_line_and_cause
// needs: root
// flags: --strict
// workload: getppid --calls 25
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @quotient = sum(1 / (pid - cpid));
  @read = sum(*(uint8 *)8);
}
// expect-stderr-regex: losses.cs:13: warning: 25 divisions by zero
// expect-stderr-regex: losses.cs:14: warning: 25 reads found unreadable memory
// expect-status: 3

// case: a_zero_in_the_kernel_is_no_loss_but_a_bad_address_is
// needs: root
// kernels: all
// workload: getppid --calls 25
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @zero = sum(curtask.group_leader.signal.group_exit_code + 1);
  @bad = sum(*(uint64 *)0xfffffffffffff000 + 1);
}
// expect: @bad: 25
// expect: @zero: 25
// expect-stderr-count 25 reads found unreadable memory: 1

// case: a_full_map_names_the_remedy
// needs: root
// workload: getppid --calls 1000
config = { max_map_keys = 100 }
global @n = 0;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @n++; @seen[@n] = 1; }
// expect-count @seen: 100
// expect-stderr-regex: lost 900 updates because the map was full.*max_map_keys

// case: printed_and_lost_add_up
// needs: root
// command: corescope "$SCRIPT" -c 'getppid --calls 200000' 2> "$SCRATCH/err" | { sleep 1; wc -l; } |
// command:   sed 's/^/lines: /'
// command: grep -v 'so far' "$SCRATCH/err" | sed -nE 's/.*lost ([0-9]+) outputs.*/lines: \1/p'
config = { perf_rb_pages = 4 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("%d\n", tid); }
// expect-count lines: 2
// expect-sum lines: 200000

// case: during_the_run
// flags: --duration 1.2
begin { @zero = 0; @n = 1 / @zero; }
interval:s:100 { }
// expect-stderr-count 1 division by zero.*so far: 1
// expect-stderr-count 1 division by zero: 2

// case: the_scripts_status_wins
// flags: --strict
begin { @zero = 0; @n = 1 / @zero; exit(9); }
// expect-status: 9

// case: a_cut_join_names_its_own_limit
// needs: root
// workload: /bin/true one two three
config = { max_join_arguments = 3 }
tracepoint:syscalls:sys_enter_execve /pid == cpid/ { join(args.argv); }
// expect: /bin/true one two ..
// expect-stderr-contains: max_join_arguments = N
// expect-stderr-absent: max_strlen
