// The tools, while CPUs go and come. CPU 2 of a guest starts offline.
// needs: guest
// command: cpu() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }; export -f cpu
// command: trap 'cpu 1 1; cpu 2 0' EXIT

// case: cputop.cs leaves out a CPU that is offline
// command: scripts/cputop.cs -n 1000 -i 2 -c "bash -c 'cpu 1 0; sleep 5'" >"$SCRATCH/out"
// command: awk '/^NAME/ { window++ } /^CPU 1 / { last = window } /^migration.1 / { busy = $3 }
// command:      END { print "windows without it", window - last; print "last thread", int(busy) }' "$SCRATCH/out"
// expect-range windows without it: 1..
// expect-range last thread: 0..10
// expect-stderr-absent: missed

// case: cputop.cs gives a new CPU the share of its time online
// command: scripts/cputop.cs -c "bash -c 'sleep 2; cpu 2 1; spinner --cpu 2 --ms 3000'" | tee "$SCRATCH/out"
// command: awk '/^CPU [01] / { old += $3 } /^Total/ { print "above the old ones", int($2 - old / 2) }' "$SCRATCH/out"
// expect-range CPU 2: 70..100
// expect-range above the old ones: 8..35

// case: schedule.cs follows a thread off its CPU
// command: scripts/schedule.cs --follow-forks -c "bash -c 'spinner --cpu 1 --ms 3000 & sleep 1; cpu 1 0; wait'" |
// command:   awk '$2 == "spinner" { print "runnable", int(($3 + $5) / 1000) }'
// expect-range runnable: 2900..4000
// expect-stderr-absent: impossible

// case: cpuwalk.cs samples a new CPU
// command: scripts/cpuwalk.cs -c "bash -c 'cpu 2 1; spinner --cpu 2 --ms 1000'"
// expect-range [2, 3): 50..

// case: core_frequency.cs starts afresh on a CPU that comes back
// Its first sample there only primes the counters again, so no row covers less than a period.
// command: scripts/core_frequency.cs --cycles cpu-clock --ref-cycles cpu-clock -s 2 \
// command:   -c "bash -c 'spinner --cpu 1 --ms 700; cpu 1 0; cpu 1 1; spinner --cpu 1 --ms 2500'" |
// command:   awk '$1 == 1 { print "period", int($2 / 1e6) }'
// expect-range period: 400..1100
