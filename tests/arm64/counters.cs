// QEMU's arm64 processor has a `cycles` counter that ticks at 1 GHz, and no `ref-cycles`.
// `./dev test arm64` runs this.
// needs: guest hardware-counters
// beside: spinner --cpu 0 --ms 100000

// case: counter() reads the cycles
config = { print_maps_on_exit = false }
profile:hz:10 /cpu == 0/ {
  if (@first_ns == 0) { @first_cycles = counter("cycles"); @first_ns = nsecs; }
  @cycles = counter("cycles") - @first_cycles;
  @ns = nsecs - @first_ns;
}
end { printf("megahertz %d\n", @cycles * 1000 / @ns); }
// flags: --duration 3
// expect-range megahertz: 970..1030

// case: a hardware probe fires once in so many cycles
config = { print_maps_on_exit = false }
hardware:cpu-cycles:100000000 /cpu == 0/ { @samples++; @first = min(nsecs); @last = max(nsecs); }
end { printf("period in ms %d\n", ((uint64)@last - (uint64)@first) / (@samples - 1) / 1000000); }
// flags: --duration 3
// expect-range period in ms: 95..115

// case: core_frequency.cs finds the true frequency without a reference counter
// command: scripts/core_frequency.cs --duration 4.5 | awk '{ print } $1 == "0" { print "megahertz", $4 * 1000 }'
// expect-range megahertz: 970..1030
// expect-stderr-contains: nanoseconds in which the CPU was not idle

// case: a counter that arm64 lacks is refused
// command: scripts/core_frequency.cs --ref-cycles ref-cycles
// expect-error: has no counter ref-cycles
