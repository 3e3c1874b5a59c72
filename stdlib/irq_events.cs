// The `irq:` event, which times the handlers of interrupts.
//
// A CPU runs one hard interrupt at a time and one soft interrupt at a time, but a hard one may come in
// the middle of a soft one. So each CPU needs two starting times, and the hard time to take off the soft.

/// A CPU has handled an interrupt, which `took` so many nanoseconds. `name` is a device's, with its `number`
/// in /proc/interrupts; or one of x86's own vectors, such as `local_timer`; or a row of /proc/softirqs. Those two have
/// the number -1. With a target, this fires for the interrupts that come while it is on the CPU.
/// Example: irq:handled /args.took > 1ms/ { printf("%s took %s\n", args.name, duration(args.took)); }
event irq:handled(name: string, number: int32, is_soft: bool, took: uint64);

// By CPU. A start is 0 outside a handler, and in one that began before the run.
global @__hard_irq_since, @__soft_irq_since, @__hard_time_in_soft;

macro __interrupts_target() { replaying ? is_target(tid) : is_target(curtask) }

fn __leave_hard_irq(name, number) {
  $since = @__hard_irq_since[cpu];
  if ($since == 0) { return; }
  @__hard_irq_since[cpu] = 0;
  $took = nsecs - $since;
  @__hard_time_in_soft[cpu] += $took;
  if (__interrupts_target) { fire irq:handled(name, number, false, $took); }
}

// From a probe's name, such as rawtracepoint:vmlinux:local_timer_exit.
fn __vector_name($probe) {
  $start = len($probe);
  while ($start > 0 && $probe[$start - 1] != 58) { $start--; }  // a colon
  return substr($probe, $start, len($probe) - $start - len("_exit"));
}

fn __soft_irq_name($n) {
  return $n == 0 ? "HI" : $n == 1 ? "TIMER" : $n == 2 ? "NET_TX" : $n == 3 ? "NET_RX" : $n == 4 ? "BLOCK" :
         $n == 5 ? "IRQ_POLL" : $n == 6 ? "TASKLET" : $n == 7 ? "SCHED" : $n == 8 ? "HRTIMER" : "RCU";
}

// A hard interrupt may also come in the middle of these two functions. Their order makes sure that its time
// is taken off only if it lies between the two readings of the clock.
fn __enter_soft_irq() {
  @__soft_irq_since[cpu] = nsecs;
  @__hard_time_in_soft[cpu] = 0;
}

fn __leave_soft_irq($number) {
  if (@__soft_irq_since[cpu] == 0) { return; }
  $hard = @__hard_time_in_soft[cpu];
  $took = nsecs - @__soft_irq_since[cpu] - $hard;
  @__soft_irq_since[cpu] = 0;
  if (__interrupts_target) { fire irq:handled(__soft_irq_name($number), -1, true, $took); }
}

// These are raw tracepoints, because the kernel skips the others while it has interrupted a BPF program.
rawtracepoint:irq_handler_entry /!replaying/ { @__hard_irq_since[cpu] = nsecs; }
rawtracepoint:irq_handler_exit /!replaying/ { __leave_hard_irq(str(args.action.name, 63), args.irq); }
rawtracepoint:softirq_entry /!replaying/ { __enter_soft_irq(); }
rawtracepoint:softirq_exit /!replaying/ { __leave_soft_irq(args.vec_nr); }

// x86 takes its timer and the calls between CPUs on vectors that have no such handler.
const __vectors = "{local_timer,reschedule,call_function,call_function_single,irq_work,x86_platform_ipi,*_apic}";
const __has_vectors = !replaying && has_probe("rawtracepoint:local_timer_entry");

rawtracepoint:${__vectors}_entry /__has_vectors/ { @__hard_irq_since[cpu] = nsecs; }
rawtracepoint:${__vectors}_exit /__has_vectors/ { __leave_hard_irq(__vector_name(probe), -1); }

global @__recorded_irq_name;  // by CPU, since only the entry has it

tracepoint:irq:irq_handler_entry /replaying/ {
  @__hard_irq_since[cpu] = nsecs;
  @__recorded_irq_name[cpu] = args.name;
}
tracepoint:irq:irq_handler_exit /replaying/ { __leave_hard_irq(@__recorded_irq_name[cpu], args.irq); }
tracepoint:irq:softirq_entry /replaying/ { __enter_soft_irq(); }
tracepoint:irq:softirq_exit /replaying/ { __leave_soft_irq(args.vec); }

const __has_recorded_vectors = is_recorded("irq_vectors:local_timer_exit");

tracepoint:irq_vectors:${__vectors}_entry /__has_recorded_vectors/ { @__hard_irq_since[cpu] = nsecs; }
tracepoint:irq_vectors:${__vectors}_exit /__has_recorded_vectors/ { __leave_hard_irq(__vector_name(probe), -1); }
