// case: a duty cycle and a spinner
// Each share is compared with the kernel's own account, which holds however busy the machine is.
// That account leaves out what a hypervisor took from a running task, so a share may be higher by that much.
// needs: root two-cpus
// command: workloads() {
// command:   stolen_us() { awk '$1 == "cpu" { print $9 * 10000 }' /proc/stat; }
// command:   stolen=$(stolen_us); start=${EPOCHREALTIME/./}
// command:   duty_cycle --cpu 0 --percent 30 --ms 20000 & one=$!
// command:   spinner --cpu 1 --ms 20000 & other=$!
// command:   sleep 2; kill -STOP $one $other
// command:   for pid in $one $other; do read -r ran _ </proc/$pid/schedstat; echo "kernel $pid $ran"; done
// command:   kill -9 $one $other; echo "window $((${EPOCHREALTIME/./} - start)) $(($(stolen_us) - stolen))"
// command: }; export -f workloads
// command: scripts/cputop.cs -n 1000 -c 'bash -c workloads' | awk '{ print }
// command:   $1 == "kernel" { ran[$2] = $3 } $1 == "window" { window = $2; stolen = $3 * 100 / window }
// command:   $4 == "%" && $2 in ran { off = $3 - ran[$2] / window / 10
// command:     print $1, "points off", int(off < 0 ? off : off < stolen ? 0 : off - stolen) }'
// expect-range duty_cycle points off: -2..2
// expect-range spinner points off: -3..3
// expect-regex: ^CPU 1 +(9\d|100)\.\d\d % +#{36,40}$
// expect-regex: ^Total +\d+\.\d\d %$
// expect-range Events: 200..
// expect-absent: swapper

// case: migrations of a thread that has exited
// needs: root two-cpus
// command: taskset -c 0 scripts/cputop.cs -n 1000 -c 'migrator --moves 20'
// expect-regex: ^migrator +\d+ +\d+\.\d\d % +20( |$)

// case: each window starts afresh
// needs: root two-cpus
// command: taskset -c 0 scripts/cputop.cs -i 0.5 -n 1000 -c "sh -c 'migrator --moves 20; sleep 1.2'"
// expect-count ^NAME: 3..4
// expect-count ^migrator: 1

// case: the top
// needs: root
// command: scripts/cputop.cs -n 2 -c 'forker --children 5'
// expect-count ^\S.* \d+ +\d+\.\d\d % +\d+: 2

// case: a reused tid starts afresh
// needs: guest
// command: scripts/cputop.cs -n 1000 -c "sh -c 'for w in sleeper spinner; do echo 20000 >/proc/sys/kernel/ns_last_pid; \$w --ms 1; done'"
// expect-regex: ^sleeper +20001 
// expect-regex: ^spinner +20001 

// case: a new thread is shown after more have ended than a map holds
// needs: root
// command: CORESCOPE_MAX_MAP_KEYS=1000 scripts/cputop.cs -n 20 -c "sh -c 'for i in 1 2 3 4 5 6 7 8; do
// command:   sleeper --threads 250 --times 1 --ms 1; done; spinner --ms 500'"
// expect-regex: ^spinner +\d+ +\d+\.\d\d %

// case: forgetting ended threads does not change the top
// command: top() { scripts/cputop.cs -q -i 0.4 -n $1 --replay recordings/workloads.dat | grep -A3 ^NAME; }
// command: diff <(top 3) <(top 1000) && top 3 | grep -c %
// expect: 15

// case: a wrong value
// command: scripts/cputop.cs -n many
// expect-error: usage: cputop.cs
// expect-status: 2

// case: a recording has the CPUs that have events
// command: scripts/cputop.cs -n 3 --replay recordings/workloads.dat
// expect-count ^CPU \d: 2
// expect-range Total: 70..100

// case: a run that ends on a tick has no further window
// command: scripts/cputop.cs -n 1 -i 0.5 --duration 1 --replay recordings/workloads.dat
// expect-count ^NAME: 2
// expect-stderr-absent: warning

// case: a target limits the threads, and not the CPUs
// needs: root two-cpus
// beside: spinner --cpu 1 --ms 20000
// target: sleeper --threads 2 --times 20 --ms 10
// command: scripts/cputop.cs -p $TARGET
// expect-regex: ^sleeper +\d+ 
// expect-absent: spinner
// expect-regex: ^CPU 1 +(9\d|100)\.\d\d %
// expect-stderr-absent: often fires
