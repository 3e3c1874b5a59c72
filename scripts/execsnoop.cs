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

macro file_name(path) { regex_replace(path, ".*/", "") }

// This fires once an exec has succeeded. By then the arguments lie on the new program's stack, one
// after another, each with a zero byte at its end.
rawtracepoint:sched_process_exec /is_target(curtask) || is_target(curtask.real_parent)/ {
  printf("%9.3f %7d %7d", elapsed / 1000000000.0, pid, ppid);
  $next = curtask.mm.arg_start;
  $end = curtask.mm.arg_end;
  // The first argument is the program's name only by convention.
  if (file_name(str(args.bprm.interp)) != file_name(str($next))) { printf(" [%s]", str(args.bprm.interp)); }
  for ($i : 0..MOST_ARGUMENTS) {
    printf(" %s", str($next));
    $next = after_string($next);
    if ($next >= $end) { break; }
  }
  printf("%s\n", $next < $end ? " ..." : "");
}
