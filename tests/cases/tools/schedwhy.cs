// Known answers for scripts/schedwhy.cs. `in_ms` adds a line "STATE ms N" for each state.
// needs: root
// command: . tests/cases/targets/data/targets.sh
// command: in_ms() { awk '{ print } /\|$/ { print $1, "ms", int($2 * ($3 == "s" ? 1000 : $3 == "ms" ? 1 : 0.001)) }'; }

// case: a hog on the same CPU is named
// Twelve threads get twelve times the target's share, whatever else runs on the machine.
// needs: two-cpus
// command: cp $WORKLOADS/spinner $SCRATCH/hog; held $SCRATCH/hog --hold --cpu 1 --threads 12 --ms 20000; hog=$pid
// command: held spinner --hold --cpu 1 --ms 800
// command: trace scripts/schedwhy.cs -n 100 -p $pid >$SCRATCH/out; kill -CONT $hog $pid; finish
// command: in_ms <$SCRATCH/out | awk '{ print } /^Running ms/ { ran = $3 } $1 == "hog" { held = $2 * ($3 == "s" ? 1000 : 1) }
// command:   /^  / && first == "" { first = $1 } /^The largest/ { print "blames the first", $NF == first "." }
// command:   END { print "times as long", int(held / (ran + 1)) }'
// expect-regex: ^The largest cause of delay, at \d+\.\d% of the time, was waiting for a CPU, which was held longest by
// expect: blames the first 1
// expect-range times as long: 5..30

// case: the states add up to the window, and agree with schedstat
// In a virtual machine, schedstat leaves out the time that the hypervisor took from a running task.
// needs: two-cpus
// beside: spinner --cpu 1 --ms 30000
// command: stolen_ms() { awk '$1 == "cpu1" { print $9 * 10 }' /proc/stat; }
// command: held spinner --cpu 1 --ms 20000 --hold; read -r ran waited _ </proc/$pid/schedstat
// command: trace scripts/schedwhy.cs -n 1000 -p $pid --duration 4 >$SCRATCH/out
// command: stolen=$(stolen_ms); kill -CONT $pid; sleep 3; kill -STOP $pid; stolen=$(($(stolen_ms) - stolen))
// command: finish; read -r runs waits _ </proc/$pid/schedstat
// command: in_ms <$SCRATCH/out | awk -v stolen=$stolen -v r=$((runs - ran)) -v w=$((waits - waited)) '{ print }
// command:   $2 == "ms" { ms[$1] = $3; all += $3 } /^  / && $NF ~ /%$/ { held += $NF }
// command:   END { print "window", all; print "charged", int(held); print "running permille", int(ms["Running"] * 1e9 / r)
// command:         print "unstolen permille", int((ms["Running"] - stolen) * 1e9 / r)
// command:         print "queued permille", int((ms["Preempted"] + ms["WaitingAfterWakeup"]) * 1e9 / w) }'
// expect-range window: 3950..4050
// expect-range running permille: 980..
// expect-range unstolen permille: ..1020
// expect-range queued permille: 980..1020
// expect-range charged: 98..101
// expect-range Stopped ms: 700..1050

// case: the writer of a pipe is the waker
// command: mkfifo $SCRATCH/pipe; cp /bin/bash $SCRATCH/writer
// command: $SCRATCH/writer -c 'for i in {1..10}; do sleep 0.1; echo; done >"$SCRATCH/pipe"' & started+=($!)
// command: scripts/schedwhy.cs -c 'wc -l $SCRATCH/pipe'
// expect-regex: ^  writer +(8|9|1[0-2]) times$

// case: a timer is not blamed on the task that it interrupts
// needs: two-cpus
// kernels: all
// command: held spinner --hold --cpu 1 --ms 200000
// command: scripts/schedwhy.cs -c "sh -c 'kill -CONT $pid; exec sleeper --cpu 1 --times 10 --ms 100'" | sed -n '/^Who woke/,$p'
// expect-range (timer): 10..11
// expect-count ^  spinner: 0

// case: an exec from a thread
// command: scripts/schedwhy.cs -c 'thread_exec --headless 1 --ms 200 -- sleep 1' | in_ms
// expect-range Running ms: 195..300
// expect-range Sleeping ms: 995..1500

// case: a quota of a fifth throttles four fifths
// needs: guest
// command: echo +cpu >$top/cgroup.subtree_control; make_groups capped; echo 20000 100000 >$top/capped/cpu.max
// command: held spinner --hold --cpu 1 --ms 200000; echo $pid >$top/capped/cgroup.procs; kill -CONT $pid
// command: scripts/schedwhy.cs --cgroup capped --duration 3
// expect-regex: ^Throttled +\S+ s +(7[5-9]|8[0-4])\.\d%
// expect-regex: ^The largest cause of delay.* was being throttled by its cgroup

// case: threads that share a quota are throttled together, and a hog is not blamed for it
// needs: guest
// command: held spinner --hold --cpu 1 --ms 200000; hog=$pid
// command: echo +cpu >$top/cgroup.subtree_control; make_groups capped; echo 10000 100000 >$top/capped/cpu.max
// command: held spinner --hold --cpu 1 --threads 3 --ms 200000; echo $pid >$top/capped/cgroup.procs
// command: throttled() { awk '/^throttled_usec/ { print $2 }' $top/capped/cpu.stat; }
// command: trace scripts/schedwhy.cs -p $pid >$SCRATCH/out; before=$(throttled)
// command: kill -CONT $hog $pid; sleep 4; kill -STOP $pid $hog; until_stopped $pid; stop; after=$(throttled)
// command: in_ms <$SCRATCH/out | awk -v us=$((after - before)) '{ print } /^Throttled ms/ { print "percent", int($3 * 1e5 / 3 / us) }'
// expect-range percent: 90..115

// case: a disk's interrupt ends a wait for I/O
// needs: guest
// command: held disk_io --hold --reads 300 --bytes 1048576 /dev/vda
// command: trace scripts/schedwhy.cs -p $pid; kill -CONT $pid; finish
// expect-regex: ^DiskIO +[1-9][\d.]+ m?s
// expect-range (interrupt): 30..

// case: a thread never holds the CPU that it waits for
// The reader has a name of its own, since another `cat` on the machine may well hold that CPU.
// command: cp "$(command -v cat)" $SCRATCH/lone_reader
// command: taskset -c 0 yes | taskset -c 0 $SCRATCH/lone_reader >/dev/null & pid=$!; started+=($pid)
// command: until grep -q ^lone_reader /proc/$pid/comm; do sleep 0.01; done
// command: scripts/schedwhy.cs -n 1000 -p $pid --duration 0.5 | sed -n '/^Who held/,/^$/p' |
// command:   awk '{ print } /%$/ { sum += $NF } END { print "charged", int(sum + 0.5) }'
// expect-count ^  yes : 1
// expect-count ^  lone_reader : 0
// expect-range charged: 90..101

// case: a wait in io_uring is not the disk's
// needs: program:python3
// command: scripts/schedwhy.cs -c "python3 $SCRATCH/data/uring_wait.py" | in_ms
// expect-range Sleeping ms: 990..1500
// expect-range DiskIO ms: 0..900

// case: idle threads do not dilute the verdict
// Forty threads sleep throughout, and one is stopped.
// command: sleeper --threads 40 --times 1 --ms 60000 & idle=$!; started+=($idle); held sleeper --hold
// command: until [[ $(grep -ls '^State:.S' /proc/$idle/task/*/status | wc -l) == 40 ]]; do sleep 0.01; done
// command: scripts/schedwhy.cs -p $idle,$pid --duration 0.5
// expect-regex: ^Stopped .* 2\.4%
// expect: The largest cause of delay, at 100.0% of the time of the threads that worked (1 of 41), was being stopped.

// case: a wait for a vfork child is uninterruptible
// needs: program:python3
// command: mkfifo $SCRATCH/pipe; { until grep -qs '^State:.D' /proc/$(cat $SCRATCH/pid 2>/dev/null)/status; do sleep 0.01; done; sleep 0.5; : >$SCRATCH/pipe; } &
// command: echo "import os; open('$SCRATCH/pid', 'w').write(str(os.getpid()))
// command: os.posix_spawn('/bin/true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, '$SCRATCH/pipe', os.O_RDONLY, 0)])" >$SCRATCH/spawn.py
// command: scripts/schedwhy.cs -c "python3 $SCRATCH/spawn.py" | in_ms
// expect-range Uninterruptible ms: 400..5000

// case: a deadline thread is over its budget, and nobody holds its CPU
// needs: guest
// command: scripts/schedwhy.cs -c 'chrt -d --sched-runtime 10000000 --sched-period 100000000 0 spinner --ms 1500'
// expect-regex: ^OverBudget +\S+ m?s +[6-9]\d\.\d%
// expect-regex: ^The largest cause of delay.* was being throttled by its real-time budget

// case: a cgroup above memory.high waits for memory
// needs: guest
// command: echo +memory >$top/cgroup.subtree_control; make_groups small; echo 4M >$top/small/memory.high
// command: held bash -c 'kill -STOP $$; exec dd if=/dev/zero of=/dev/null bs=64M'; echo $pid >$top/small/cgroup.procs
// command: trace scripts/schedwhy.cs -p $pid --duration 3; kill -CONT $pid; finish
// expect-regex: ^The largest cause of delay.* was waiting for memory

// case: it needs a target
// command: scripts/schedwhy.cs
// expect-error: name a process with -p PID
// expect-status: 2
