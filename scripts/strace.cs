#!/usr/bin/env corescope
// Prints system calls as `strace -f -T -y` does, without ever stopping the process.
//
// A call is printed when it returns. If calls come too fast, the missing lines are counted.
//
//     sudo strace.cs --follow-forks --trace 'open*,connect' --failed -c CMD
//     sudo strace.cs --ms 10 --stack -p PID

/// Show only these calls, such as `open*,read`, or all but some: `!futex,epoll*`.
option trace = "*";
/// Show only the calls that fail.
option(-Z) failed = false;
/// Show only the calls that take at least this many milliseconds.
option ms = 0.0, at_least(0);
/// Show the user stack of each call.
option stack = false;
/// Show this many bytes of each buffer.
option(-s) string_limit = 32, at_least(1), at_most(800);
/// Start each line with the time of day.
option(-t) timestamps = false;
/// Also print each call as it is entered, to see those that do not return.
option entries = false;

config = { perf_rb_pages = 8192 }

const least_time = (int64)(ms * 1ms);
const shows_all = !failed && ms == 0;
const who = concat(timestamps ? "{time:%s} " : "%s", "[pid {tid:%5d}] {pid}{comm}");
const call = concat(who, "{name}{call:%s}");
const result = concat(call, "{result}{errno} <%s>{ns}", stack ? "{stack:%s}" : "%s");

macro now() { timestamps ? strftime("%H:%M:%S.%f", nsecs) : "" }

begin {
  show_syscall_bytes(string_limit);
  for ($number : 0..512) { if (!is_syscall($number, trace)) { skip_syscall($number); } }
}

syscall:found /has_target && !has_cpid && shows_all && is_syscall(args.number, trace)/ {
  row(concat(call, " <unfinished ...>"), now, args.tid, args.pid, args.comm, args.name, args.call);
}

syscall:entered /shows_all && is_syscall(args.number, trace) && (entries || is_syscall(args.number, "exit*"))/ {
  row(concat(call, " %s"), now, tid, pid, comm, args.name, args.call, args.name ~ "exit*" ? "= ?" : "<unfinished ...>");
}

syscall:returned /is_syscall(args.number, trace) && (!failed || args.error != 0) && args.took >= least_time/ {
  // The process of -c is still waiting for its turn as the run starts.
  if (has_cpid && args.took == 0 && is_syscall(args.number, "*poll")) { return; }
  row(result, now, tid, pid, comm, args.name, args.call, args.result, args.error,
      args.took != 0 ? sprintf("%.6f", args.took / 1.0e9) : "unavailable", args.took, stack ? ustack : "");
}

// Signals and exits are shown only with all the calls. A file of perf does not say how a process ended.
const shows_processes = shows_all && trace == "*" && !is_recorded("*");
macro show(what, value) { row(concat(who, what), now, args.pid, args.pid, args.name, value); }

process:signalled /shows_processes/ {
  row(concat(who, "--- {signal:%s} from {sender:%d} ---"), now, args.pid, args.pid, args.name,
      signal_name(args.signal), args.sender);
}

process:ended /shows_processes && args.signal != 0/ { show("+++ killed by {signal:%s} +++", signal_name(args.signal)); }
process:ended /shows_processes && args.signal == 0/ { show("+++ exited with {status:%d} +++", args.status); }
