// Known answers for scripts/funccount.cs.
// needs: root

// case: functions_of_a_program
// beside: while :; do functions; sleep 0.01; done
// command: scripts/funccount.cs -b functions '{add,desc*,run_round}' -n 2 -c 'functions --calls 7 --depth 30'
// expect: COUNT  FUNCTION
// expect: 30  descend
// expect-count ^ +7  (add|run_round)$: 1

// case: tracepoints_as_json
// command: scripts/funccount.cs -q -f json 't:syscalls:sys_enter_getp*' -c 'getppid --threads 2 --calls 500' | jq -c .data
// expect: {"count":1000,"function":"tracepoint:syscalls:sys_enter_getppid"}

// case: functions_of_the_kernel
// needs: kprobes
// kernels: one guest
// command: scripts/funccount.cs '*_nanosleep' -c 'sleeper --times 6 --ms 1'
// expect: 6  do_nanosleep
// expect: 6  hrtimer_nanosleep
