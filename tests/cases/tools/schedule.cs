// case: running and queued agree with the kernel's own account, against a hog
// In a virtual machine, schedstat leaves out the time that the hypervisor took from a running task.
// needs: root two-cpus
// beside: spinner --cpu 1 --ms 20000
// command: spinner --cpu 1 --ms 20000 --hold & pid=$!
// command: trap 'kill -9 $pid' EXIT
// command: held() { until grep -q '^State:.T' /proc/$pid/status; do sleep 0.01; done; }
// command: held; read -r ran waited _ </proc/$pid/schedstat
// command: scripts/schedule.cs -p $pid >$SCRATCH/out 2>$SCRATCH/err & tracer=$!
// command: until grep -qs Attaching $SCRATCH/err; do sleep 0.01; done
// command: stolen_ms() { awk '$1 == "cpu1" { print $9 * 10 }' /proc/stat; }
// command: stolen=$(stolen_ms); kill -CONT $pid; sleep 2; kill -STOP $pid; held; stolen=$(($(stolen_ms) - stolen))
// command: kill -TERM $tracer; wait $tracer; read -r runs waits _ </proc/$pid/schedstat
// command: awk -v r=$((runs - ran)) -v w=$((waits - waited)) -v stolen=$stolen '
// command:   /^running/ { print "running percent", int($2 * 1e5 / r); print "unstolen percent", int(($2 - stolen * 1000) * 1e5 / r) }
// command:   /^on queue/ { print "queued percent", int($3 * 1e5 / w) }' $SCRATCH/out
// expect-range running percent: 95..
// expect-range unstolen percent: ..105
// expect-range queued percent: 95..105

// case: the three times add up to the window
// needs: root
// command: duty_cycle --ms 20000 & pid=$!
// command: trap 'kill $pid' EXIT
// command: scripts/schedule.cs -p $pid --duration 2 | awk '{ print } / microseconds$/ { sum += $(NF - 1) } END { print "window", sum }'
// expect-regex: ^traced pid: \d+$
// expect-range window: 1980000..2020000
// expect-absent: TID

// case: a task that never switches fills the window
// needs: root
// command: sleep 20 & pid=$!
// command: trap 'kill $pid' EXIT
// command: until grep -q '^State:.S' /proc/$pid/status && grep -q sleep /proc/$pid/comm; do sleep 0.01; done
// command: scripts/schedule.cs -p $pid --duration 1
// expect: running: 0 microseconds
// expect-range sleeping:: 990000..1020000
// expect: on queue: 0 microseconds

// case: threads get a table, and a clock stops when its thread exits
// needs: root
// command: scripts/schedule.cs --follow-forks -c "sh -c 'sleeper --threads 3 --times 1 --ms 100; sleep 1'" | awk '{ print } $2 == "sleeper" { print "lived", $3 + $4 + $5 }'
// expect-regex: ^TID +NAME +RUNNING
// expect-count ^lived: 3
// expect-range lived: 100000..700000

// case: in a PID namespace
// needs: root
// command: unshare -pf --mount-proc scripts/schedule.cs -c 'sleeper --times 1 --ms 500'
// expect: traced pid: 2
// expect-range sleeping:: 495000..600000

// case: it needs a target
// needs: root
// command: scripts/schedule.cs
// expect-error: name a process with -p PID
// expect-status: 2

// case: threads_that_ended_share_a_row_and_keep_their_time
// timeout: 90
// command: scripts/schedule.cs --follow-forks -c 'sh -c "sleeper --threads 1200 --times 1 --ms 100; sleep 1.5"' >"$SCRATCH/out"
// command: awk '/^sleeping:/ { all = $2 } NF == 5 && $1 != "TID" { rows++; sum += $4 } END { print "rows", rows; print "gap", all - sum }' "$SCRATCH/out"
// command: grep ended "$SCRATCH/out" | awk '{ print "slept_ms", int($4 / 1000) }'
// expect-range rows: 2..10
// expect-range gap: 0..10
// expect-range slept_ms: 110000..

// case: by name, the rows of a build roll up and keep their time
// needs: root
// command: scripts/schedule.cs --by name --follow-forks -c 'forker --children 20 -- sleeper --threads 2 --times 1 --ms 100' |
// command:   awk '{ print } /^sleeping:/ { all = $2 } NF == 5 && $1 != "THREADS" { sum += $4 } END { print "gap", all - sum }'
// expect-regex: ^THREADS +NAME +RUNNING
// expect-count ^\d+ +\w+( +\d+){3}$: 2
// expect-regex: ^40 +sleeper +\d+ +\d{7} 
// expect-regex: ^1 +forker 
// expect-range gap: 0..2

// case: by something else
// needs: root
// command: scripts/schedule.cs --by colour -c true
// expect-error: --by takes thread or name
// expect-status: 2
