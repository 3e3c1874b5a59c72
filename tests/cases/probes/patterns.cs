// Patterns that are wrong, or that name what corescope leaves out.

// case: unknown_kind
tracepont:sched:sched_switch { @ = count(); }
// expect-error: `tracepont` is not a kind of probe
// expect-stderr-contains: did you mean `tracepoint`?

// case: near_tracepoint
// needs: root
tracepoint:sched:sched_swich { @ = count(); }
// expect-error: no probe matches `tracepoint:sched:sched_swich`
// expect-stderr-contains: sched:sched_switch

// case: wrong_category
// needs: root
tracepoint:task:sched_switch { @ = count(); }
// expect-error: did you mean `tracepoint:sched:sched_switch`?

// case: near_raw_tracepoint
rawtracepoint:sched_swich { @ = count(); }
// expect-error: did you mean `sched_switch`?

// case: near_software_event
software:page-fault:1 { @ = count(); }
// expect-error: did you mean `page-faults`?

// case: zero_rate
profile:hz:0 { @ = count(); }
// expect-error: the number must not be 0

// case: unknown_unit
interval:weeks:1 { exit(); }
// expect-error: `weeks` is not a unit

// case: huge_period
interval:s:99999999999999999999 { exit(); }
// expect-error: is too large

// case: faster_than_the_clock
profile:us:1 { @ = count(); }
// expect-error: shortest period is 10 microseconds

// case: every_spelling_of_a_period
interval:ms:20, interval:20ms, i:us:20000, interval:hz:50, interval:2e7 { @ticks[probe] = count(); }
interval:ms:110 { exit(); }
// expect-count ^@ticks\[interval:.*\]: [1-5]$: 5

// case: pinned_iterator
iter:task:list { @ = count(); }
// expect-error: does not pin iterators

// case: asynchronous_watchpoint
asyncwatchpoint:main+arg1:4:w { @ = count(); }
// expect-error: corescope has no `asyncwatchpoint` probes

// case: watchpoint_without_a_process
watchpoint:0x10000:8:w { @ = count(); }
// expect-error: name the process with -p or -c

// case: probe_on_a_bpf_program
fentry:bpf:123:main { @ = count(); }
// expect-error: no probes on other BPF programs

// case: offset_of_a_return
kretprobe:vfs_read+4 { @ = count(); }
// expect-error: a return has no offset

// case: not_root
// needs: root program:setpriv
// command: setpriv --reuid 65534 corescope -e 't:sched:sched_switch { @ = count(); }'
// expect-error: tracing the kernel needs root
// expect-stderr-contains: sudo

// case: no_btf
// needs: root
// command: unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf && corescope -e "rt:sched_switch { @ = count(); }"'
// expect-error: CONFIG_DEBUG_INFO_BTF

// case: one_of_a_list_is_missing
begin, software:nothing:1 { print("ran"); }
// expect: ran
// expect-stderr-contains: warning: no probe matches `software:nothing:1`

// case: one_of_a_list_is_missing_and_that_is_an_error
config = { missing_probes = "error" }
begin, software:nothing:1 { print("ran"); }
// expect-error: error: no probe matches `software:nothing:1`

// case: a_function_can_rule_out_a_missing_probe
fn is_large($n) { return $n > 5; }
tracepoint:no:such /is_large(1)/ { @never = count(); }
begin /is_large(sizeof(@pair))/ { print("ran"); }
begin { @pair = (1, 2); exit(); }
// expect: ran
// expect-stderr-absent: no:such
