// Events that are imported, and how those of stdlib/ are listed.

// case: only_the_probes_that_lead_to_a_named_event_are_attached
// needs: root
// target: functions --calls 6
import "data/calls.cs";
calls:middle /args.took < 10s/ { @calls = count(); }
// expect: @calls: 6
// expect-stderr-contains: Attaching 2 probes

// case: a_library_that_is_not_used_needs_no_root
import "data/calls.cs";
begin { print("ran"); }
// expect: ran
// expect-stderr-contains: Attaching 1 probe.

// case: a_missing_probe_is_reported_where_it_is_written
// needs: root
import "data/calls.cs";
calls:elsewhere { @ = count(); }
// expect-error: data/calls.cs:12

// case: a_library_s_events_leave_the_filter_of_p_on
// needs: root
// beside: getppid --calls 2000000000
// target: getppid --calls 9
thread:ended { @ended = count(); }
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect: @calls: 9

// case: they_are_listed_like_probes
// command: corescope -l 'thread:o*'; corescope -lv process:exec; corescope --replay recordings/sched.perf -l cpu
// expect: thread:off_cpu
// expect: thread:on_cpu
// expect: process:exec
// expect: uint32 pid
// expect: string name
// expect: string path
// expect: cpu:found
// expect: cpu:switch

// case: they_have_help
// command: corescope --help thread:on_cpu; corescope --help fire; corescope "$SCRATCH/data/calls.cs" --help
// expect-contains: thread:on_cpu(thread: uint64, tid: uint32
// expect-contains: A thread gets a CPU.
// expect-contains: Runs the blocks that name an event
// expect: event calls:middle(took: uint64)
// expect: `middle` has returned after so many nanoseconds.

// case: the_page_of_events_has_every_one
// command: for event in $(corescope -l 'thread:*,cpu:*,process:*'); do grep -qF "\`$event\`" docs/events.md && echo listed || echo "$event"; done | sort | uniq -c
// expect-regex: ^ *\d\d listed$
// expect-count .: 1
