// The scheduler's tools in JSON and under --live.

// case: json_has_rows_with_named_fields
// needs: program:jq
// command: for tool in schedule cputop schedwhy; do
// command:   corescope -q $tool -f json --replay recordings/sched.perf | jq -r 'select(.type == "row") | .data | keys_unsorted | join(" ")' | uniq
// command: done
// expect: running_us sleeping_us queued_us
// expect: tid threads name running_us sleeping_us queued_us
// expect: name tid cpu migrations
// expect: number busy
// expect: total events
// expect: state ns percent
// expect: holder ns percent
// expect: waker wakeups
// expect: percent cause
// expect-nothing-else:

// case: live_draws_each_while_it_runs
// needs: root program:tmux
// command: terminal() { tmux -S "$SCRATCH/tmux" -f /dev/null "$@"; }
// command: duty_cycle --ms 60000 & pid=$!; trap 'kill $pid; terminal kill-server' EXIT
// command: for tool in schedule cputop schedwhy runqlat; do terminal new-session -d -x 120 -y 40 -s $tool "corescope $tool --live -p $pid"; done
// command: shows() { until terminal capture-pane -p -t $1 | grep -qE "$2"; do sleep 0.1; done; echo "$1 is drawn"; }
// command: shows schedule '^running: [1-9]'; shows cputop '^duty_cycle '; shows schedwhy '^The largest cause'; shows runqlat '@@@'
// expect-count is drawn$: 4
