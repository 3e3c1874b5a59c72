#!/usr/bin/env corescope
// Shows the frequency that each CPU really runs at.
//
// One counter ticks with the core's own clock and another at the fixed rate of the time stamp counter
// (TSC), and both stop while the CPU idles. Their ratio, times the TSC's rate, is the core's.

/// Samples per second on each CPU.
option(-s) sample_freq = 1;
/// The rate of the reference counter, in GHz.
option(-t) tsc_freq = tsc_ghz > 0 ? tsc_ghz : 2.5;
/// The counter of the core's clock; by default cycles, else msr/aperf/.
option cycles = "";
/// The reference counter; by default ref-cycles, else msr/mperf/.
option ref_cycles = "";

const has_pair = has_counter("cycles") && has_counter("ref-cycles");
const core = cycles != "" ? cycles : has_pair ? "cycles" : "msr/aperf/";
const reference = ref_cycles != "" ? ref_cycles : has_pair ? "ref-cycles" : "msr/mperf/";
const is_valid = sample_freq > 0 && tsc_freq > 0;
const can_run = is_valid && has_counter(core) && has_counter(reference);

global @last;

begin /!is_valid/ {
  usage("-s and -t must be greater than 0");
}

begin /is_valid && !can_run/ {
  $known = "";
  for ($name : counters()) { $known = concat($known, concat(" ", $name)); }
  if (cycles == "" && ref_cycles == "") {
    notef("ERROR: this machine has neither cycles and ref-cycles nor msr/aperf/ and msr/mperf/; it has:%s", $known);
  } else {
    notef("ERROR: this machine has no counter %s; it has:%s", has_counter(core) ? reference : core, $known);
  }
  exit(1);
}

begin /can_run/ {
  printf("Counters Data\n");
  printf("%-4s %-16s %-16s %-16s\n", "CPU", "CLOCK", "REF-CYCLES", "FREQ");
}

// The counters of a CPU that goes offline start from zero when it comes back.
rawtracepoint:cpuhp_enter /can_run/ { delete(@last, args.cpu); }

profile:hz:${sample_freq} /can_run/ {
  $now = (counter(core), counter(reference));
  $before = @last[cpu];
  // A CPU's first sample only primes its counters, and a read that fails gives 0.
  if ($before.0 != 0 && $before.1 != 0 && $now.0 >= $before.0 && $now.1 > $before.1) {
    $clock = $now.0 - $before.0;
    $ticks = $now.1 - $before.1;
    printf("%-4d %-16d %-16d %-16.2f\n", cpu, $clock, $ticks, $clock * tsc_freq / $ticks);
  }
  @last[cpu] = $now;
}
