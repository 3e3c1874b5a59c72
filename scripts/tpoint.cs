#!/usr/bin/env corescope
// Prints each firing of a tracepoint, as ftrace would.
//
//   tpoint.cs -l | grep open                  find a tracepoint
//   tpoint.cs -v sched:sched_switch           show its fields
//   tpoint.cs -s block:block_rq_issue         trace it, with kernel stacks
//   tpoint.cs -p 181 'syscalls:sys_exit_*' 'ret < 0'
//
// It changes no global tracing state, so any number can run at once.

/// Trace for this many seconds.
option(-d) duration = 0.0, at_least(0, "-d must not be negative");
/// Print the names of the columns.
option(-H) headers = false;
/// List the tracepoints.
option(-l) list = false;
/// Print the kernel's stack after each event.
option(-s) stacks = false;
/// Show the tracepoint's format, and trace nothing.
option(-v) view = false;
/// The tracepoint, as category:name; it may have wildcards.
argument tracepoint = "";
/// Print only the events that pass this filter, in ftrace's syntax.
argument filter = "";

// `corescope -l` puts the kind of probe in front.
const name = tracepoint ~ "tracepoint:*" ? substr(tracepoint, 11, 256) : tracepoint;
const probe_name = concat("tracepoint:", name);
const is_named = name != "" && !(name ~ "*:") && !(name ~ "*:*:*");
const is_found = !list && is_named && has_probe(probe_name);
const is_tracing = is_found && !view;
const period = (int64)(duration * 1e9);

begin {
  if (list) {
    for ($name : tracepoints(name != "" ? name : "*")) { print($name); }
    return;
  }
  if (!is_named) { usage("name a tracepoint, as category:name"); }
  if (view && duration > 0) {
    notef("ERROR: use either -d or -v.");
    exit(1);
  }
  if (is_named && !is_found) {
    notef("ERROR: tracepoint %s not found. Exiting", name);
    notef("help: %s", probe_hint(probe_name));
    exit(1);
  }
  if (view) {
    for ($name : tracepoints(name)) { printf("%s", tracepoint_format($name)); }
  } else if (duration > 0) {
    printf("Tracing %s for %g seconds (buffered)...\n", name, duration);
  } else {
    printf("Tracing %s. Ctrl-C to end.\n", name);
  }
  if (headers && is_tracing) {
    printf("#           TASK-PID     CPU#    TIMESTAMP  FUNCTION\n");
    printf("#              | |         |        |         |\n");
  }
}

tracepoint:${name} /is_tracing && matches(filter)/ {
  print(event);
  if (stacks) {
    $stack = kstack;
    for ($i : 0..len($stack)) { printf(" => %s\n", ksym($stack[$i])); }
  }
}

interval:${period} /is_tracing && period > 0/ { exit(); }

end /is_tracing/ { printf("\nEnding tracing...\n"); }
