#!/usr/bin/env corescope
// Shows where the CPUs spend their time, by stack.
//
// A timer interrupts each CPU and counts the stack that it finds there, so a stack's share of the
// samples is its share of the time. Idle CPUs are left out.
//
//     sudo profile.cs --duration 10
//     sudo profile.cs -c CMD -f flamegraph -o cpu.svg

/// Samples per second on each CPU. An odd rate keeps out of step with periodic work.
option(-F) frequency = 99, at_least(1);

profile:hz:${frequency} /curtask.pid != 0 && is_target(curtask)/ {
  @samples[kstack, ustack, comm] = count();
}
