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

// case: a_flame_graph_is_valid_xml_with_a_character_that_xml_lacks
// needs: root program:xmllint
// command: corescope -f flamegraph $SCRIPT -c "renamed $(printf 'a\357\277\277z')" | xmllint --xpath '//*[@id="frames"]/*/*[1]/text()' -
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[comm, ustack(1)] = sum(5); }
// expect-regex: ^a.+z \(5, 100

// case: a_still_flame_graph_cuts_a_label_between_letters
// needs: root
// flags: -f flamegraph
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @["größenänderung", ustack(1)] = sum(4); @["rest", ustack(1)] = sum(96); }
// expect-contains: >größe…</text>

// case: the_title_of_a_flame_graph_names_the_target
// needs: root
// target: sleeper --times 1 --ms 20000
// command: corescope offcputime.cs -f flamegraph -p $TARGET --duration 0.1
// expect-regex: ^<title>offcputime.cs on sleeper \(pid \d+\), for [\d.]+ s</title>

// case: a_flame_graph_tells_of_losses
// needs: root
// flags: -f flamegraph
// workload: getppid --calls 9
config = { max_map_keys = 2 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[nsecs, ustack(1)] = count(); }
// expect-contains: >Some data was lost</text>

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
