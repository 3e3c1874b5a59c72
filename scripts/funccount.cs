#!/usr/bin/env corescope
// Counts the calls of the functions that match a pattern, in the kernel or in a program.
//
// This shows which of many functions run at all, and how often. A probe costs a program's function a
// microsecond or more for each call. A kernel function needs kprobes.
//
//     sudo funccount.cs -i 1 'vfs_*'
//     sudo funccount.cs -b libc '*alloc' -p PID
//     sudo funccount.cs 't:sched:*' -c CMD

config = { limit_to_command = true }

/// The program or library that has the functions, if they are not the kernel's.
option(-b) binary = "";
/// Print and restart the counts every so many seconds; with 0, only at the end.
option(-i) interval = 0, at_least(0);
/// Show only this many functions; with 0, all.
option(-n) top = 0, at_least(0);
/// The functions' names, with wildcards; or t:CATEGORY:NAME for tracepoints.
argument pattern;

const of_tracepoints = binary == "" && substr(pattern, 0, 2) == "t:";
const tracepoint_names = substr(pattern, 2, 1000);

global @count;

// A probe whose predicate is constantly false is dropped, so only one of these is attached.
uprobe:${binary}:${pattern} /binary != "" && is_target(curtask)/ { @count[func] = count(); }
kprobe:${pattern} /binary == "" && !of_tracepoints && is_target(curtask)/ { @count[func] = count(); }
tracepoint:${tracepoint_names} /of_tracepoints && is_target(curtask)/ { @count[probe] = count(); }

const columns = "{COUNT:%12d}  {FUNCTION:%s}";

fn report() {
  heading(columns);
  for ($function, $count : @count by $count desc limit top > 0 ? top : len(@count)) { row(columns, $count, $function); }
  clear(@count);
}

interval:s:${interval} /interval > 0/ { report(); }
end { report(); }
