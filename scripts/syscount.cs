#!/usr/bin/env corescope
// Shows which system calls are made, how often they fail and how long they take.
//
// A call is counted when it starts and timed when it returns, so the times include any sleep.
// The calls of 32-bit programs have other numbers, and share one row.
//
//     sudo syscount.cs --duration 10
//     sudo syscount.cs -t -c CMD
//     syscount.cs --replay perf.data

/// Show this many system calls.
option(-n) top = 20, at_least(1);
/// Sort by the total time, not by the number of calls.
option(-t) by_time = false;

// A recording may hold the events of single calls, in place of the two that cover all.
const by_call = replaying && !is_recorded("raw_syscalls:sys_enter");

const ALL_32_BIT_CALLS = 1 << 40;  // stands in for their numbers

global @current;
global @in_exec;
global @has_returned;
global @calls;
global @errors;
global @time;
global @longest;

fn is_exec($id) { return $id == syscall_number("execve") || $id == syscall_number("execveat"); }

fn enter($id) {
  @calls[$id] = count();
  @current[tid] = (id = $id, since = nsecs);
}

fn leave($result) {
  $call = @current[tid];
  delete(@current, tid);
  if (!replaying && is_exec($call.id)) { delete(@in_exec, curtask); }
  $took = nsecs - $call.since;
  @time[$call.id] = stats($took);
  @longest[$call.id] = max($took);
  // A failure is an error number from 1 to 4095, negated.
  if ($result < 0 && $result >= -4095) { @errors[$call.id] = count(); }
}

tracepoint:raw_syscalls:sys_enter /!replaying && is_target(curtask)/ {
  $id = in_32_bit_call() ? ALL_32_BIT_CALLS : args.id;
  enter($id);
  if (is_exec($id)) { @in_exec[curtask] = @current[tid]; }
}

// A call that seccomp denies has an exit but no entry. A thread's first exit may also be that of the
// fork that made it, or of a call from before the run, so there only EPERM, EACCES and ENOSYS count.
tracepoint:raw_syscalls:sys_exit /!replaying && curtask.seccomp.mode != 0 && is_target(curtask)/ {
  $is_denial = @has_returned[tid] || args.ret == -1 || args.ret == -13 || args.ret == -38;
  if ($is_denial && !has_key(@current, tid)) { enter(in_32_bit_call() ? ALL_32_BIT_CALLS : args.id); }
  @has_returned[tid] = true;
}

tracepoint:raw_syscalls:sys_exit /!by_call && has_key(@current, tid)/ { leave(args.ret); }

// A thread that calls exec takes over the tid of its process's first thread in the middle of the call.
rawtracepoint:sched_process_exec /!replaying && has_key(@in_exec, curtask)/ { @current[tid] = @in_exec[curtask]; }

tracepoint:raw_syscalls:sys_enter /replaying && !by_call && is_target(tid)/ { enter(args.id); }
tracepoint:syscalls:sys_enter_* /by_call && is_target(tid)/ { enter((int64)args.__syscall_nr); }
tracepoint:syscalls:sys_exit_* /by_call && has_key(@current, tid)/ { leave(args.ret); }

const columns = "{SYSCALL:%-22s} {CALLS:%10d} {ERRORS:%8d} {TOTAL ms:%12.3f} {MEAN us:%12.1f} {MAX us:%12.1f}";

end {
  heading(columns);
  for ($id, $calls : @calls by (by_time ? @time[$id].total : $calls) desc limit top) {
    row(columns, $id == ALL_32_BIT_CALLS ? "(32-bit calls)" : syscall_name($id), $calls, @errors[$id],
        @time[$id].total / 1000000.0, @time[$id].average / 1000.0, @longest[$id] / 1000.0);
  }
  $unfinished = 0;
  for ($id, $calls : @calls) {
    if ($id != syscall_number("exit") && $id != syscall_number("exit_group")) { $unfinished += $calls - @time[$id].count; }
  }
  if ($unfinished > 0) { notef("Calls that had not returned, and are not in the times: %d", $unfinished); }
}
