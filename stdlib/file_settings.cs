// A setting of the `file:` events. It is in a file without probes, so a script may also change it in a replay.

global @__least_file_time;

/// From now on the `file:` events fire only for calls that take at least so many nanoseconds. This is cheaper than a
/// predicate, which is tested after the path has been made. Call it in `begin`.
/// Example: begin { skip_file_calls_under(10ms); }
fn skip_file_calls_under($nanoseconds) { @__least_file_time = (int64)$nanoseconds; }
