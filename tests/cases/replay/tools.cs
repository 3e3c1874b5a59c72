// The shipped tools on recordings, with perf and trace-cmd as the oracles. Those two mount tracefs, so
// they run in mount namespaces of their own.
// needs: root program:perf program:trace-cmd
// command: cd $SCRATCH; cp $OLDPWD/recordings/{sched.perf,workloads.dat} .; perf() { unshare -m perf "$@" 2>/dev/null; }
// Newer versions of perf shorten switches and wakeups to "comm:pid [priority]".
// command: name_fields() { sed -E 's/:([0-9]+) \[[0-9]+\] (\S+) ==> .*:([0-9]+) \[[0-9]+\]$/ prev_pid=\1 prev_state=\2 next_pid=\3/
// command:                         s/:([0-9]+) \[[0-9]+\].* CPU:[0-9]+$/ pid=\1/'; }
// command: tool() { corescope -q "$@"; }

// case: schedule_runs_as_long_as_timehist_says
// timehist's own lines give each run, also the last one of a thread, which its summary books to -1.
// command: perf sched timehist -i sched.perf | awk '$1 ~ /^[0-9.]+$/ { print $1, $NF }' >runs
// command: perf script -i sched.perf -F time,trace | name_fields | sed -En 's/^ *(\S+): .*prev_pid=([0-9]+) .*/\1 \2/p' >switches
// command: tool schedule.cs --replay sched.perf | awk '
// command:   FILENAME == "switches" { tid[$1] = $2; next } FILENAME == "runs" { ran[tid[$1]] += $2 * 1000; next }
// command:   $2 ~ /^(duty_cycle|sleeper|ping_pong|forker)$/ { print ($3 - ran[$1])^2 <= ($3 / 100)^2 ? "agrees" : "differs " $0 " " ran[$1] }' switches runs -
// expect-count ^agrees$: 9
// expect-absent: differs
// expect-stderr-absent: warning

// case: a_target_has_its_threads_and_perhaps_its_children
// command: rows() { tool schedule.cs --replay "$@" | awk '$1 ~ /^[0-9]+$/ { print $2 }' | sort | uniq -c | xargs; }
// command: first() { tool --replay $1 -e "tracepoint:sched:sched_switch /comm == \"$2\"/ { print(pid); exit(); }"; }
// command: for file in sched.perf workloads.dat; do
// command:   rows $file -p $(first $file ping_pong); rows $file --follow-forks -p $(first $file forker)
// command: done
// expect: 2 ping_pong
// expect: 4 forker
// expect: 2 ping_pong
// expect: 6 forker

// case: runqlat_counts_the_waits_that_perf_script_shows
// command: perf script -i sched.perf | name_fields | awk '
// command:   function field(name) { match($0, " " name "=[^ ]+"); return substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2) }
// command:   /sched_(waking|wakeup_new):/ { queued[field("pid")] = 1 }
// command:   /sched_switch:/ { queued[field("prev_pid")] = field("prev_pid") != "0" && field("prev_state") ~ /^R/
// command:                     waits += queued[field("next_pid")]; queued[field("next_pid")] = 0 }
// command:   END { print "waits", waits }' >expected
// command: tool runqlat.cs --replay sched.perf | awk 'sub(/^\[[^])]*[])]/, "") { waits += $1 } END { print "waits", waits }' | tee /dev/stderr | cmp - expected && echo same
// expect: same
// expect-stderr-range waits: 100..
// expect-stderr-absent: warning

// case: schedwhy_agrees_with_schedule_and_names_the_wakers
// command: pid=$(tool --replay sched.perf -e 'tracepoint:sched:sched_switch /comm == "ping_pong"/ { print(pid); exit(); }')
// command: { tool schedule.cs --replay sched.perf -p $pid; tool schedwhy.cs --replay sched.perf -p $pid; } | awk '
// command:   function micros() { return $2 * ($3 == "s" ? 1e6 : $3 == "ms" ? 1e3 : 1) }
// command:   /^running:/ { running = $2 } /^on queue:/ { queued = $3 }
// command:   /^Running/ { running -= micros() } /^(Preempted|WaitingAfterWakeup)/ { queued -= micros() }
// command:   /^Who woke/, /^$/ { print } END { print "running differs by", running; print "queued differs by", queued }'
// command: pid=$(tool --replay sched.perf -e 'tracepoint:sched:sched_switch /comm == "sleeper"/ { print(pid); exit(); }')
// command: tool schedwhy.cs --replay sched.perf -p $pid | sed -n '/^Who woke/,$p'
// expect-regex: ^  ping_pong +\d\d times$
// expect-range differs by: -3..3
// expect-regex: ^  \(interrupt\) +1\d times$
// expect-absent: swapper
// expect-stderr-absent: warning

// case: schedwhy_names_who_held_the_cpu_in_a_file_of_trace_cmd
// command: pid=$(tool --replay workloads.dat -e 'tracepoint:sched:sched_switch /comm == "opener"/ { print(pid); exit(); }')
// command: tool schedwhy.cs --replay workloads.dat -p $pid
// expect-regex: ^The largest cause of delay, .* was waiting for a CPU, which was held longest by [a-z_]+\.$
// expect-stderr-absent: warning

// case: syscount_takes_either_kind_of_event
// command: record() { perf record -N -o "$@" -- opener --times 7 /etc/passwd /no/such/file; }
// command: record raw -e 'raw_syscalls:*'; record named -e 'syscalls:sys_*_openat'
// command: calls=$(perf script -i named | grep -c sys_enter_openat); errors=$(perf script -i named | grep -c 'sys_exit_openat: 0xffff')
// command: for file in raw named; do tool syscount.cs --replay $file | grep -cE "^openat +$calls +$errors "; done; echo "errors: $errors"
// command: reads=$(unshare -m trace-cmd report workloads.dat | grep -c sys_enter_read:)
// command: tool syscount.cs --replay workloads.dat | grep -cE "^read +$reads "
// expect-count ^1$: 3
// expect-range errors: 7..
// expect-stderr-absent: warning

// case: a_file_without_the_events_of_a_tool_is_refused
// command: for name in tcpconnect tcpaccept tcplife tcptop tcpretrans killsnoop strace whyslow; do
// command:   for file in sched.perf workloads.dat; do tool $name.cs --replay $file 2>&1; echo "status $?"; done
// command: done
// expect-count error: nothing in this file can fire the `tcp:` events: 10
// expect-count error: nothing in this file can fire the `(process|syscall):` events: 4
// expect-count error: nothing in this file can fire the `span:` events: 2
// expect-count ^\S+ error.*: 16
// expect-count ^status 1$: 16

// case: killsnoop_on_a_file_of_perf
// command: perf record -e signal:signal_generate -o kills.perf -- bash -c 'trap : USR1; kill -USR1 $$; kill -USR1 $$; true'
// command: tool killsnoop.cs -s USR1 --replay kills.perf
// expect-count ^\d+\.\d{3} +(\d+) bash +SIGUSR1 +\1 bash +ok$: 2
