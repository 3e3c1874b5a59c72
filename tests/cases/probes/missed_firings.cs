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

// case: a_wildcard_kretprobe_counts_what_it_misses_or_info_says_so
// needs: kprobes
// command: corescope "$SCRIPT" -c 'sleeper --threads 40 --times 1 --ms 900' 2>&1 |
// command:   awk '/^@returns/ { n += $2 } /skipped/ && !/so far/ { n += $6 } END { print "calls", n }' >"$SCRATCH/sum"
// command: grep -x 'calls 40' "$SCRATCH/sum" || corescope --info | grep -o 'not for tracepoints, kprobes'
kretprobe:do_nanoslee* /pid == cpid/ { @returns = count(); }
// expect-regex: ^(calls 40|not for tracepoints, kprobes)$

// case: throttled_samples
// needs: guest
// command: rate=/proc/sys/kernel/perf_event_max_sample_rate; trap "echo $(<$rate) >$rate" EXIT; echo 500 >$rate
// command: corescope --strict "$SCRIPT" -c 'spinner --ms 1000'; echo "status $?"
profile:us:500 { @fast = count(); }
profile:hz:9 { @slow = count(); }
// expect: status 3
// expect-stderr-contains: the kernel paused profile:us:500
// expect-stderr-count paused profile:hz: 0
