#!/usr/bin/env corescope
// Prints each program that is started, with its arguments.
//
// This shows the short-lived processes that top misses. With -p or -c it shows the target and its
// children, and with --follow-forks all its descendants.
//
//     sudo execsnoop.cs
//     sudo execsnoop.cs --follow-forks -c make

const MOST_ARGUMENTS = 32;

begin { heading("{TIME s:%9.3f} {PID:%7d} {PPID:%7d} {COMMAND:%s}"); }

// This fires once an exec has succeeded. By then the arguments lie on the new program's stack, one
// after another, each with a zero byte at its end.
rawtracepoint:sched_process_exec /is_target(curtask) || is_target(curtask.real_parent)/ {
  printf("%9.3f %7d %7d", elapsed / 1000000000.0, pid, ppid);
  $next = curtask.mm.arg_start;
  $end = curtask.mm.arg_end;
  for ($i : 0..MOST_ARGUMENTS) {
    $argument = str($next);
    printf(" %s", $argument);
    $next += len($argument) + 1;
    // Where a string was cut, the start of the next one is unknown.
    if ($next >= $end || len($argument) >= default_str_length - 1) { break; }
  }
  printf("%s\n", $next < $end ? " ..." : "");
}
