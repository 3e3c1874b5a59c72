// Files of perf, with perf's own tools as the oracle. perf mounts tracefs, so it runs in a mount
// namespace of its own.
// needs: root program:perf
// command: cd $SCRATCH; cp $OLDPWD/recordings/sched.perf .; perf() { unshare -m perf "$@" 2>/dev/null; }

// case: events_equal_those_of_perf_script
// command: perf script -i sched.perf --ns -F cpu,time,event | sed -E 's/^\[0*([0-9]+)\] +([0-9]+)\.([0-9]+): +(\S+):.*/\1 \2\3 \4/' >expected
// command: wc -l <expected; corescope -q --replay sched.perf $SCRIPT | sed 's/tracepoint://' | grep . | cmp - expected && echo same
tracepoint:*:* { printf("%d %d %s\n", cpu, nsecs, probe); }
// expect-regex: ^\d{3,}$
// expect: same

// case: run_times_equal_those_of_timehist
// command: corescope -q --replay sched.perf $SCRIPT >ours
// command: perf sched timehist -i sched.perf | sed -En 's/.* (\S+)\[([0-9]+)[0-9/]*\].* ([0-9.]+) *$/\1 \2 \3/p' |
// command:   awk '{ ran[$2] += $3 } $1 ~ /duty_cycle|sleeper|ping_pong/ { wanted[$2] } END { for (tid in wanted) print tid, ran[tid] }' |
// command:   awk 'NR == FNR { ours[$1] = $2; next } { print (ours[$1] - $2)^2 <= ($2 / 100)^2 ? "agrees" : "differs" }' ours -
global @since;
global @ran;
tracepoint:sched:sched_switch {
  // perf books the last run of a dead thread (state 16) to a thread -1.
  if (has_key(@since, cpu) && args.prev_state != 16) { @ran[args.prev_pid] += nsecs - @since[cpu]; }
  @since[cpu] = nsecs;
}
end { for ($thread : @ran) { printf("%d %f\n", $thread.0, $thread.1 / 1000000.0); } }
// expect-count ^agrees$: 5..
// expect-absent: differs

// case: names_and_processes_in_every_layout
// command: record() { perf record -N -e syscalls:sys_enter_getppid "$@" -- sh -c 'getppid --threads 2 --calls 20; renamed other'; }
// command: record -o plain; record -g -e cpu-clock -o mixed; record -o - >piped; record -z -o packed
// command: for file in plain mixed piped packed; do corescope -q --replay $file $SCRIPT; done
tracepoint:syscalls:sys_enter_getppid /comm != "sh"/ { @calls[comm, pid == tid] = count(); }
// expect-count ^@calls\[getppid, false\]: 20$: 4
// expect-count ^@calls\[other, true\]: 1$: 4
// expect-stderr-absent: warning

// case: many_batches
// command: perf record -N -m 16384 -e syscalls:sys_enter_getppid -o long -- getppid --threads 2 --spread 2 --calls 150000
// command: corescope -q --strict --replay long $SCRIPT
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect: @calls: 300000

// case: calls_and_losses_add_up
// The recorder is stopped while the calls are made. It also loses some records of its own.
// command: perf record -N -m 1 -e syscalls:sys_enter_getppid -o lossy -- sh -c 'kill -STOP $PPID; getppid --calls 1000; kill -CONT $PPID'
// command: corescope -q --replay lossy $SCRIPT 2>&1 | sed 's/.*the recorder lost/@calls:/'
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect-count ^@calls: 2
// expect-sum @calls: 1000..1050

// case: sampled_hits_get_a_warning
// command: perf record -N -c 10 -e syscalls:sys_enter_getppid -o sampled -- getppid --calls 100
// command: corescope -q --replay sampled $SCRIPT
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect-stderr-contains: sampled holds only a sample of its tracepoints' hits

// case: samples_and_their_stacks_equal_those_of_perf_report
// command: perf record -N -g -e cpu-clock -F 999 -o samples -- sh -c 'spinner --ms 200; functions --calls 1 --spin-ms 200' >/dev/null
// command: perf report -i samples --stdio --no-children -g none -n -s comm -F sample,comm | awk '/^ *[0-9]/ { print $2, $1 }' | sort >expected
// command: corescope -q --replay samples $OLDPWD/scripts/profile.cs -F 999 -f folded >folded; cat folded
// command: awk '{ split($0, frames, ";"); n[frames[1]] += $NF } END { for (name in n) print name, n[name] }' folded | sort | diff expected - && echo same
// expect-regex: ^functions;.*main;
// expect: same

// case: stacks_of_tracepoints
// command: perf record -N -g -e syscalls:sys_enter_getppid -o calls -- getppid --calls 9
// command: corescope -q --replay calls $SCRIPT; corescope -q --replay sched.perf -e 't:sched:sched_switch { @[kstack] = count(); }'
tracepoint:syscalls:sys_enter_getppid { @[ustack(1)] = count(); }
// expect-regex: ^ +_*getppid\+\d+$
// expect: ]: 9
// expect-error: the recording has no kernel stacks

// case: files_that_cannot_be_replayed
// command: head -c 60000 sched.perf >cut; { printf 2ELIFREP; tail -c +9 sched.perf; } >swapped
// command: { head -c 48 sched.perf; head -c 8 /dev/zero; tail -c +57 sched.perf; } >killed
// command: perf record -N -e dummy -o profile -- true; gzip <sched.perf >zipped
// command: for file in cut swapped killed profile zipped; do corescope --replay $file $SCRIPT; done
tracepoint:sched:sched_switch { @ = count(); }
// expect-stderr: error: the recording cut is cut short or damaged
// expect-stderr: error: cannot replay swapped: it is from a big-endian machine
// expect-stderr: error: cannot replay killed: perf did not finish writing it
// expect-stderr: error: cannot replay profile: it holds neither tracepoints nor samples with their times
// expect-stderr: error: zipped is compressed; unpack it first
// expect-status: 1
