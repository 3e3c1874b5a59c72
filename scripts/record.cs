#!/usr/bin/env corescope
// Records what the scheduler's tools, profile.cs and offcputime.cs need, to run them later.
//
// A recording holds the events that a script handles, and what the script reads in them. So these
// blocks compute nothing. Each has the predicate of the tool that it serves, and reads the same values.
//
//     sudo record.cs --record busy.rec --duration 10
//     sudo record.cs --record cheap.rec --tracepoints --duration 10
//     sudo record.cs --record build.rec --follow-forks -c make
//     sudo record.cs --record stall.rec --keep 10s --stall-ms 50 -p PID

/// Record only the scheduler's events, and no stacks. That costs far less.
option scheduler = false;
/// Record only the scheduler's tracepoints, as perf does. That costs the least, and the tools then know no more than from perf's file.
option tracepoints = false;
/// Samples per second on each CPU. profile.cs must be given the same number.
option(-F) frequency = 99, at_least(1);
/// With --keep, take a snapshot when a thread has waited this long for a CPU; 0 for never.
option stall_ms = 0, at_least(0);

begin /!recording/ { usage("name the file with --record FILE"); }

begin /tracepoints && (has_target || stall_ms > 0)/ { usage("--tracepoints is for the whole machine, and without --stall-ms"); }

const takes_stacks = !scheduler && !tracepoints;

// For schedule.cs, schedwhy.cs, cputop.cs and runqlat.cs. A replay can make the events of the tracepoints.
thread:*, cpu:* /!tracepoints/ {}
tracepoint:sched:"sched_{switch,wakeup_new,migrate_task,process_exec}" /tracepoints/ {}
tracepoint:sched:sched_waking /tracepoints/ { $by_interrupt = in_interrupt; }

// For profile.cs.
profile:hz:${frequency} /takes_stacks && curtask.pid != 0 && is_target(curtask)/ { $stacks = (kstack, ustack); }

// For offcputime.cs: where each thread blocks, every switch, and where threads were blocked already.
tracepoint:sched:sched_switch /takes_stacks && args.prev_pid != 0 && is_target(curtask)/ {
  if (curtask.exit_state == 0) { $stacks = (kstack, ustack); }
}
tracepoint:sched:sched_switch /takes_stacks/ {}
iter:task /takes_stacks && is_target(ctx.task) && !ctx.task.on_cpu && ctx.task.exit_state == 0/ {
  $thread = (kstack, ustack, ctx.task.pid, ctx.task.comm, ctx.task.on_cpu, ctx.task.exit_state);
}

thread:on_cpu /stall_ms > 0 && args.waited >= stall_ms * 1ms/ { snapshot(); }
self:signal:SIGUSR1 { snapshot(); }
