// -f folded and -f flamegraph.

// case: folded_goes_from_the_root_to_the_leaf
// needs: root
// flags: -f folded
// workload: functions --calls 7
uprobe:functions:leaf /pid == cpid/ { @[ustack, "a;b"] = count(); @other = count(); }
begin { print("hello"); }
// expect-count .: 1
// expect-regex: ^a:b;.*main;.*leaf 7$
// expect-stderr: hello
// expect-stderr: @other: 7

// case: windows_add_up_and_repeats_do_not
// needs: root
// flags: -f folded
// workload: sleeper --times 20 --ms 10
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @cleared[ustack(1)] = count(); @kept[ustack(1)] = count(); }
interval:ms:30 { print(@cleared); clear(@cleared); print(@kept); }
// expect-regex: ^@cleared;\S+ 20$
// expect-regex: ^@kept;\S+ 20$

// case: a_flame_graph_is_valid_xml_whatever_the_names
// needs: root program:xmllint
// command: corescope -f flamegraph $SCRIPT -c "renamed $(printf "'<b>&]]>\377\033'")" > $SCRATCH/graph.svg
// command: xmllint --xpath '//*[@id="frames"]/*/*[1]/text()' $SCRATCH/graph.svg
// command: grep -c 'fill="#f5' $SCRATCH/graph.svg | sed 's/^/kernel frames: /'
// command: grep -c 'fill="#....eb"' $SCRATCH/graph.svg | sed 's/^/user frames: /'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[comm, kstack(2), ustack(1)] = sum(5); }
// expect: all (5, 100.00%)
// expect: &lt;b&gt;&amp;]]&gt;\xff\x1b (5, 100.00%)
// expect: kernel frames: 2
// expect: user frames: 1

// case: no_stacks
// flags: -f flamegraph
begin { @ = count(); }
// expect-error: a stack in its key

// case: a_frame_of_a_flame_graph_has_a_unit
// needs: root
// command: corescope profile.cs -f flamegraph -c 'spinner --ms 200'
// command: corescope offcputime.cs -f flamegraph -c 'sleeper --times 2'
// expect-regex: <title>all \(\d+ samples, 100
// expect-regex: <title>all \(\d+ usecs, 100

// case: a_total_beyond_64_bits_is_not_cut
// command: corescope -f folded -c 'getppid --calls 3' $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = sum((uint64)1 << 63); }
// expect-absent: getppid
// expect-stderr-contains: that pass 64 bits: 1 in all
