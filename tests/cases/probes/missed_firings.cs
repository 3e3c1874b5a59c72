// Firings that the kernel drops are reported.
// needs: root

// case: returns_past_the_depth_limit
// kernels: all
// command: for depth in 63 200; do corescope --strict --unsafe "$SCRIPT" -c "deep_calls --depth $depth"; echo "status $?"; done
uretprobe:deep_calls:descend /pid == cpid/ { @returns = count(); }
// expect: @returns: 63
// expect: status 0
// expect: @returns: 64
// expect: status 3
// expect-stderr-contains: limit of 64 nested uretprobes

// case: a_wildcard_kretprobe_counts_what_it_misses_or_warns
// needs: kprobes
// command: corescope "$SCRIPT" -c 'sleeper --threads 40 --times 1 --ms 900' 2>&1 | tee "$SCRATCH/all" |
// command:   awk '/^@returns/ { n += $2 } /skipped/ && !/so far/ { n += $6 } END { print "calls", n }' >"$SCRATCH/sum"
// command: grep -x 'calls 40' "$SCRATCH/sum" || grep -o 'does not count the returns' "$SCRATCH/all"
kretprobe:do_nanoslee* /pid == cpid/ { @returns = count(); }
// expect-regex: ^(calls 40|does not count the returns)$

// case: throttled_samples
// needs: guest
// command: rate=/proc/sys/kernel/perf_event_max_sample_rate; trap "echo $(<$rate) >$rate" EXIT; echo 500 >$rate
// command: corescope --strict "$SCRIPT" -c 'spinner --ms 1000'; echo "status $?"
profile:us:500 { @fast = count(); }
profile:hz:9 { @slow = count(); }
// expect: status 3
// expect-stderr-contains: the kernel paused profile:us:500
// expect-stderr-count paused profile:hz: 0

// case: a_tracepoint_inside_another_probe
// Timers expire during the long probe, and the kernel skips their tracepoint.
// needs: guest
// flags: --strict
// workload: opener --times 20 /dev/null
config = { fast_paths = false }
tracepoint:syscalls:sys_enter_openat /pid == cpid/ { for ($i : 0..100000) { @work += $i; } }
tracepoint:timer:hrtimer_expire_entry /args.now != 0/ { @expiries = count(); }
// expect-stderr-regex: skipped \d+ firings? of tracepoint:timer
// expect-status: 3

// case: an_idle_cpu_gets_all_its_samples_or_a_report
// The kernel pauses the clock after a few samples with no tick between them.
// needs: guest
// command: rate=/proc/sys/kernel/perf_event_max_sample_rate; trap "echo $(<$rate) >$rate" EXIT; echo 500 >$rate
// command: corescope "$SCRIPT" --duration 3 2>&1 | tee /dev/stderr |
// command:   awk '/^@samples/ { seen = $2 } /which cost about/ && !/so far/ { lost = $(NF - 8) } END { print "seen", seen; print "all", seen + lost }'
profile:hz:50 { @samples = count(); }
// expect-range seen: 200..305
// expect-range all: 270..330
