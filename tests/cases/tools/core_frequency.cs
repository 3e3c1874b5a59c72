// case: the TSC against the clock is the TSC's frequency
// needs: root tsc-counter
// command: ghz=$(corescope -qe 'begin { printf("%f", tsc_ghz); }')
// command: scripts/core_frequency.cs --cycles msr/tsc/ --ref-cycles cpu-clock -t 1 -s 5 --duration 1.1 | awk -v ghz="$ghz" '{ print } NR > 2 { print "permille", int($4 * 1000 / ghz) }'
// expect: Counters Data
// expect-regex: ^CPU  CLOCK {12}REF-CYCLES {7}FREQ
// expect-range permille: 990..1010

// case: the first sample only primes, and -t scales the ratio
// needs: root
// kernels: all
// command: scripts/core_frequency.cs --cycles cpu-clock --ref-cycles cpu-clock --tsc-freq 3 --sample-freq 1 --duration 2.6
// expect-count ^0 +\d+ +\d+ +3\.00: 1

// case: busy time leaves out the time in which a CPU idles
// needs: guest
// beside: duty_cycle --cpu 1 --percent 30 --period-ms 200 --ms 60000
// command: scripts/core_frequency.cs --cycles cpu-clock --ref-cycles busy-time --duration 3.5 |
// command:   awk '{ print } $1 == "1" { cycles += $2; ns += $3; rows++ } END { print "busy percent", int(ns / rows / 1e7); print "ratio percent", int(100 * cycles / ns) }'
// expect-range busy percent: 10..85
// expect-range ratio percent: 90..110

// case: without the counters it names those that exist
// needs: guest x86-64
// command: scripts/core_frequency.cs
// expect-error: neither cycles and ref-cycles nor msr/aperf/ and msr/mperf/
// expect-stderr-contains: cpu-clock
// expect-nothing-else:

// case: an unknown counter
// needs: root
// command: scripts/core_frequency.cs --cycles cycels --ref-cycles cpu-clock
// expect-error: has no counter cycels

// case: a wrong rate
// command: scripts/core_frequency.cs -s 0
// expect-error: usage: core_frequency.cs
// expect-status: 2

// case: the base frequency is near that of the TSC
// needs: x86-64
// command: corescope -qe 'begin { printf("percent %.0f\n", 100 * base_ghz / tsc_ghz); }'
// expect-range percent: 95..105
