#!/usr/bin/env corescope
// Shows where threads spend their time off the CPU, by stack.
//
// A profiler sees only running code. This adds up the rest: the microseconds from each switch out
// to the next switch in, under the stack at which the thread blocked or was preempted. A thread that
// was already blocked counts from the start of the run, so this also shows where a process hangs.
// If the target is written in Go, the waits of its goroutines count too.
//
//     sudo offcputime.cs -p PID --duration 10
//     sudo offcputime.cs -c CMD -f flamegraph -o offcpu.svg

config = { limit_to_command = true }

/// Leave goroutines out. Following them costs a Go program some microseconds each time that one blocks.
option threads_only = false;

global @away;          // the threads that have left a CPU during the run
global @already_away;  // those that had left it before

fn account($away) {
  @usecs[$away.kernel, $away.user, $away.name] = sum((nsecs - $away.since) / 1000);
}

// The tracepoint fires in the thread that leaves, so the stacks are its own. The idle task is not
// waiting, and a thread that has exited will not come back.
tracepoint:sched:sched_switch /args.prev_pid != 0 && is_target(curtask)/ {
  delete(@already_away, args.prev_pid);
  if (curtask.exit_state == 0) {
    @away[args.prev_pid] = (since = nsecs, kernel = kstack, user = ustack, name = comm);
  }
}

tracepoint:sched:sched_switch /has_key(@away, args.next_pid)/ {
  account(@away[args.next_pid]);
  delete(@away, args.next_pid);
}

tracepoint:sched:sched_switch /has_key(@already_away, args.next_pid)/ {
  account(@already_away[args.next_pid]);
  delete(@already_away, args.next_pid);
}

// This runs once for each thread, just after the probes above have started. Here the stacks are
// those of `ctx.task`. The command of -c has not started yet, so it has no wait to show.
iter:task /!has_cpid && is_target(ctx.task) && !ctx.task.on_cpu && ctx.task.exit_state == 0/ {
  // The thread may wake while its stacks are read, and the probes above then take over.
  $kernel = kstack;
  if (!ctx.task.on_cpu) {
    @already_away[ctx.task.pid] = (since = nsecs, kernel = $kernel, user = ustack, name = ctx.task.comm);
  }
  if (ctx.task.on_cpu || ctx.task.exit_state != 0 || has_key(@away, ctx.task.pid)) {
    delete(@already_away, ctx.task.pid);
  }
}

// A goroutine blocks without the kernel, so its kernel stack is empty.
goroutine:waited /traces_go && !threads_only/ {
  let $no_stack: typeof(@away[0].kernel);
  @usecs[$no_stack, args.stack, args.name] = sum(args.took / 1000);
}

// The longest waits are often those that have not ended.
end {
  for ($thread, $away : @away) { account($away); }
  for ($thread, $away : @already_away) { account($away); }
}
