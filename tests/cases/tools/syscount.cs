// Known answers for scripts/syscount.cs.
// needs: root

// case: calls_of_all_threads_and_of_no_other_process
// kernels: all
// beside: while :; do getppid; sleep 0.05; done
// target: getppid --threads 2 --calls 1500
// command: scripts/syscount.cs -p $TARGET
// expect-regex: ^getppid +3000 +0 
// expect-regex: ^exit_group +1 +0 +0.000 

// case: errors
// target: opener --times 7 /no/such/file /etc/passwd
// command: scripts/syscount.cs -p $TARGET
// expect-regex: ^openat +14 +7 

// case: time_and_top
// target: sleeper --times 4 --ms 50
// command: scripts/syscount.cs -p $TARGET -t -n 2 | tee "$SCRATCH/out"
// command: awk '/^clock_nanosleep/ { print "total", $4; print "mean", $5; print "most", $6 }' "$SCRATCH/out"
// expect-count ^[a-z_]+ +\d+ +\d+ : 2
// expect-regex: ^clock_nanosleep +4 +0 
// expect-range total: 190..300
// expect-range mean: 47000..75000
// expect-range most: 47000..150000

// case: calls_of_32_bits_are_not_mistaken_for_others
// command: scripts/syscount.cs -n 100 -c 'odd_calls --calls 9'
// expect-regex: ^getppid +9 +0 
// expect-count ^unknown syscall +9 +9 : 2
// expect-absent: semget
// expect-regex: ^\(32-bit calls\) +9 +0 

// case: calls_that_seccomp_denies
// kernels: all
// command: scripts/syscount.cs -n 100 -c 'denied_calls --calls 10'
// expect-regex: ^fchdir +20 +20 
// expect-stderr-absent: had not returned

// case: a_call_that_has_not_returned_gets_a_note
// target: sleeper --times 1 --ms 20000
// command: scripts/syscount.cs -p $TARGET --duration 1
// expect-regex: ^clock_nanosleep +1 +0 +0.000 
// expect-stderr-contains: Calls that had not returned, and are not in the times
