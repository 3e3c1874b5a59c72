#!/usr/bin/env corescope
// Shows the frequency that each CPU really runs at.
//
// One counter ticks with the core's own clock and another at a fixed rate, and both stop while the
// CPU idles. Their ratio, times that rate, is the core's. `ref-cycles` has the rate of the time stamp
// counter (TSC), and `msr/mperf/` the processor's base frequency.
//
// arm64 has no such reference counter. There the tool makes its own, "busy-time": it adds up the
// cycles and the nanoseconds between each end of the idle task and its next start.

const limits = "-s and -t must be greater than 0";

/// Samples per second on each CPU.
option(-s) sample_freq = 1, above(0, limits);
/// The rate of the reference counter, in GHz; for msr/mperf/, the default is the base frequency.
option(-t) tsc_freq = tsc_ghz > 0 ? tsc_ghz : 2.5, above(0, limits);
/// The counter of the core's clock; by default cycles, else msr/aperf/.
option cycles = "";
/// The reference counter; by default ref-cycles, else msr/mperf/, else busy-time.
option ref_cycles = "";

const has_pair = has_counter("cycles") && has_counter("ref-cycles");
const has_only_cycles = has_counter("cycles") && !has_pair && !has_counter("msr/mperf/");
const core = cycles != "" ? cycles : has_pair || has_only_cycles ? "cycles" : "msr/aperf/";
const reference = ref_cycles != "" ? ref_cycles : has_pair ? "ref-cycles" : has_only_cycles ? "busy-time" : "msr/mperf/";
const uses_busy_time = reference == "busy-time";
const reference_ghz = uses_busy_time ? 1.0 : reference == "msr/mperf/" && tsc_freq == tsc_ghz ? base_ghz : tsc_freq;
const can_run = has_counter(core) && (uses_busy_time || has_counter(reference));
const columns = "{CPU:%-4d} {CLOCK:%-16d} {REF-CYCLES:%-16d} {FREQ:%-16.2f}";

global @last, @since, @busy_cycles, @busy_ns;

begin /!can_run/ {
  $known = "";
  for ($name : counters()) { $known = concat($known, " ", $name); }
  if (cycles == "" && ref_cycles == "") {
    notef("ERROR: this machine has neither cycles and ref-cycles nor msr/aperf/ and msr/mperf/; it has:%s", $known);
  } else {
    notef("ERROR: this machine has no counter %s; it has:%s", has_counter(core) ? reference : core, $known);
  }
  exit(1);
}

begin /can_run/ {
  if (uses_busy_time) {
    notef("REF-CYCLES are the nanoseconds in which the CPU was not idle. In a virtual machine, time that the host takes away lowers FREQ.");
  }
  if (!uses_busy_time && tsc_ghz == 0) {
    notef("The rate of the reference counter is not known here, and is taken as %.2f GHz. -t sets it.", tsc_freq);
  }
  printf("Counters Data\n");
  heading(columns);
}

// The counters of a CPU that goes offline start from zero when it comes back.
rawtracepoint:cpuhp_enter /can_run/ {
  delete(@last, args.cpu);
  if (uses_busy_time) { delete(@since, args.cpu); }
}

// Ends a stretch in which this CPU was either idle or busy throughout, and adds up the busy ones.
fn end_stretch($was_busy) {
  $now = (clock = counter(core), ticks = nsecs);
  $since = @since[cpu];
  if ($was_busy && $since.clock != 0 && $now.clock >= $since.clock) {
    @busy_cycles[cpu] += $now.clock - $since.clock;
    @busy_ns[cpu] += $now.ticks - $since.ticks;
  }
  @since[cpu] = $now;
}

fn read_counters() {
  if (!uses_busy_time) { return (clock = counter(core), ticks = counter(reference)); }
  end_stretch(curtask.pid != 0);
  return (clock = @busy_cycles[cpu], ticks = @busy_ns[cpu]);
}

rawtracepoint:sched_switch /can_run && uses_busy_time/ {
  if (args.prev.pid == 0 || args.next.pid == 0) { end_stretch(args.prev.pid != 0); }
}

profile:hz:${sample_freq} /can_run/ {
  $now = read_counters();
  $before = @last[cpu];
  // A CPU's first sample only primes its counters, and a read that fails gives 0.
  if ($before.clock != 0 && $before.ticks != 0 && $now.clock >= $before.clock && $now.ticks > $before.ticks) {
    $clock = $now.clock - $before.clock;
    $ticks = $now.ticks - $before.ticks;
    row(columns, cpu, $clock, $ticks, $clock * reference_ghz / $ticks);
  }
  @last[cpu] = $now;
}
