// Events for the calls of the workload `functions`.

/// `middle` has returned after so many nanoseconds.
event calls:middle(took: uint64);
/// A program that is not there has started.
event calls:elsewhere();

global @calls_start;

uprobe:functions:middle { @calls_start[tid] = nsecs; }
uretprobe:functions:middle { fire calls:middle(nsecs - @calls_start[tid]); }
uprobe:/no/such/file:main { fire calls:elsewhere(); }
