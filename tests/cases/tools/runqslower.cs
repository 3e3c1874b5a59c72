// Known answers for scripts/runqslower.cs.

// case: the_waits_add_up_to_what_the_kernel_has_counted
// The shell shares a CPU with two spinners, and then prints the nanoseconds that it has been queued.
// needs: root
// beside: spinner --cpu 0 --threads 2 --ms 60000
// command: echo 'for ((i = 0; i < 60000; ++i)); do :; done; read -r _ queued _ </proc/$$/schedstat; echo "{\"queued\": $queued}" >&2' >$SCRATCH/work
// command: scripts/runqslower.cs -q -f json 0 -c "taskset -c 0 bash $SCRATCH/work" >$SCRATCH/rows 2>$SCRATCH/kernel
// command: grep queued $SCRATCH/kernel | cat - $SCRATCH/rows | jq -rs '"percent \((map(.data.wait_us // 0) | add) * 100000 / .[0].queued | round)"'
// expect-range percent: 75..125

// case: only_the_long_waits_and_who_ran_before
// command: rows() { scripts/runqslower.cs -q -f json --replay recordings/workloads.dat $1 | jq -c 'select(.type == "row").data'; }
// command: rows 0 | jq -c 'select(.wait_us >= 100)' | diff - <(rows 100) && echo "same $(rows 100 | wc -l)"
// command: scripts/runqslower.cs -P 100 --replay recordings/workloads.dat
// expect-range same: 3..
// expect-regex: WAIT us PREV COMM +PREV TID$
// expect-regex: ^ +0\.009 trace-cmd +254 +1 +168 rcu_preempt +19$
