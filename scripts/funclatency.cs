#!/usr/bin/env corescope
// Shows how long a function of the kernel or of a program takes, as a histogram.
//
// The time runs from entry to return, and includes any sleep. The probes add their own cost, which
// for a program's function is a microsecond or more. A kernel function needs kprobes.
//
//     sudo funclatency.cs vfs_read
//     sudo funclatency.cs -b libc getaddrinfo -p PID
//     sudo funclatency.cs -b ./server 'parse_*' -c ./server

config = { limit_to_command = true }

/// The program or library that has the function, if it is not the kernel's.
option(-b) binary = "";
/// The function's name. A wildcard gives a histogram for each match.
argument function;

// A probe whose predicate is constantly false is dropped, so only one pair is attached.

// In a program, `call_id` pairs a return with its entry. It does so in recursion, after an exception
// has skipped some returns, and when a goroutine moves to another thread.
global @called_at;

uprobe:${binary}:${function} /binary != "" && is_target(curtask)/ { @called_at[call_id] = nsecs; }

uretprobe:${binary}:${function} /binary != "" && has_key(@called_at, call_id)/ {
  @nsecs[func] = hist(nsecs - @called_at[call_id]);
  delete(@called_at, call_id);
}

// In the kernel every call returns, and calls can nest, so each thread has a stack of start times.
// Those are kept by task, because a thread that calls exec returns under another tid.
global @depth;
global @entered_at;

kprobe:${function} /binary == "" && is_target(curtask)/ {
  @depth[tid]++;
  @entered_at[curtask, @depth[tid]] = nsecs;
}

kretprobe:${function} /binary == "" && @depth[tid] > 0/ {
  @nsecs[func] = hist(nsecs - @entered_at[curtask, @depth[tid]]);
  delete(@entered_at, (curtask, @depth[tid]));
  @depth[tid]--;
}
