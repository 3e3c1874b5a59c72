// Known answers for scripts/exitsnoop.cs.
// needs: root

// case: statuses_and_signals
// kernels: all
// beside: while :; do sleep 0.01; done
// command: scripts/exitsnoop.cs --follow-forks -c "bash -c 'sleeper --threads 8 --times 1; (exit 7); sh -c \"kill -9 \\\$\\\$\"; exit 3'"
// expect-regex: ^ +PID +PPID COMM +AGE s ENDING$
// expect-count \d sleeper +\d+\.\d{3} exit 0$: 1
// expect-count \d bash +\S+ exit 7$: 1
// expect-count \d sh +\S+ killed by SIGKILL$: 1
// expect-count \d bash +\S+ exit 3$: 1
// expect-count ^ *\d: 4

// case: only_failures_as_json
// command: scripts/exitsnoop.cs -q -f json --failed --follow-forks -c "sh -c 'forker --children 3; /bin/false; exit 0'" |
// command:   jq -c '.data | select(.comm) | [.comm, .status, .signal, .dumped_core]'
// expect: ["false",1,0,false]
// expect-nothing-else:

// case: the_age_counts_from_before_the_run
// command: mkfifo $SCRATCH/go; cat $SCRATCH/go & sleep 1; old=$!
// command: exec 3< <(scripts/exitsnoop.cs -t -p $old 2>&1); read -ru 3; : >$SCRATCH/go
// command: awk -v pid=$old -v shell=$$ '$2 == pid && $3 == shell { print $1, "age", int($5) }' <&3
// expect-regex: ^\d\d:\d\d:\d\d\.\d{6} age
// expect-range age: 1..300
