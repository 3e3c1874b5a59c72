#!/usr/bin/env corescope
// Prints the tree of calls under a function of the kernel or of a program, with the time of each call.
//
// Every function that may appear in the tree gets two probes, which cost microseconds at each of its calls,
// also outside the tree. So narrow them down on a busy machine. Kernel functions need kprobes.
//
//     sudo funcgraph.cs -b ./server main -m 2 -c ./server
//     sudo funcgraph.cs -b libc getaddrinfo '*nss*' --min-us 100 -p PID
//     sudo funcgraph.cs --errors do_sys_openat2 '{path_*,*_open}'

config = { limit_to_command = true }

/// The program or library that has the functions, if they are not the kernel's.
option(-b) binary = "";
/// Show the calls down to so many levels below the function.
option(-m) depth = 100, at_least(0);
/// Leave out the calls that take less than so many microseconds.
option min_us = 0, at_least(0);
/// In the kernel: show only the calls that fail, and the function that first returned their error.
option errors = false;
/// The function at the root of the tree.
argument function;
/// The functions to follow under it, with wildcards. The kernel has too many for "*".
argument callees = "*";

const columns = "{TID:%7d} {COMM:%-16s} {TIME us:%12.3f}  {depth}{has_returned}{error}{origin}%s{FUNCTION:%s}%s";

begin {
  if (errors && binary != "") { usage("--errors is for the kernel, whose functions all report an error in one way"); }
  if (callees == "*" && binary == "") { usage("name the kernel's functions to follow too, as in '{vfs_*,ext4_*}'"); }
  heading(columns);
}

// A probe whose predicate is constantly false is dropped, so only one of these two groups is attached.
macro in_program() { binary != "" && is_target(curtask) }
uprobe:${binary}:${function} /in_program/ { fire call:root(depth, min_us * 1us, false); }
uprobe:${binary}:${function}, uprobe:${binary}:${callees} /in_program/ { fire call:entered(); }
uretprobe:${binary}:${function}, uretprobe:${binary}:${callees} /in_program/ { fire call:returned(0); }

macro in_kernel() { binary == "" && callees != "*" && is_target(curtask) }
kprobe:${function} /in_kernel/ { fire call:root(depth, min_us * 1us, errors); }
kprobe:${function}, kprobe:${callees} /in_kernel/ { fire call:entered(); }
kretprobe:${function}, kretprobe:${callees} /in_kernel/ { fire call:returned(errors ? raw_retval : 0); }

call:traced {
  // Only a recording that was made with other options has calls to leave out.
  if (args.depth > depth || args.took < min_us * 1us || (errors && args.error == 0)) { return; }
  $ending = errors ? sprintf(" = %s, first from %s", errno_name(args.error), args.origin) : "";
  row(columns, args.tid, args.name, args.took / 1.0e3, args.depth, args.has_returned, errors ? errno_name(args.error) : "",
      errors ? args.origin : "", sprintf("%*s", 2 * args.depth, ""), args.function, args.has_returned ? $ending : "  (no return seen)");
}
