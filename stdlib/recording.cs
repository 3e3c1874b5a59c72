// The script's side of --record.

/// With --record FILE and --keep, writes the last seconds to FILE.1, FILE.2 and so on, while tracing
/// goes on. Without --keep, and in a replay, it does nothing.
/// Example: thread:on_cpu /args.waited > 50ms/ { snapshot(); }
fn snapshot() {}

/// Whether this run writes a recording, or replays one whose script has asked. A constant.
/// Example: begin { print(recording); }
fn recording() { return false; }

// What a recording holds of every firing.
fn __firing() { return (firing_time, cpu, pid, tid, comm); }
