// --base. tests/browser tests how a comparison looks.
// `weights` prints each stack's weight now, and in the base.
// needs: root program:xmllint program:jq
// command: cd $SCRATCH
// command: weights() { xmllint --xpath 'string(//*[@id="data"])' - | jq -c '[.stacks[][:2]]'; }
// command: compare() { corescope $SCRIPT -f flamegraph -c 'getppid --calls 8' --base "$@"; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @calls++; @[comm, @calls > 2 ? "late" : "early", ustack(1)] = count(); }

// case: a_folded_profile_is_scaled_to_the_same_total
// command: corescope $SCRIPT -f folded -c 'getppid --calls 4' >base
// command: compare base | weights
// expect: [[2,4],[6,4]]

// case: a_recording_is_run_through_the_same_script
// command: corescope $SCRIPT --record base -c 'getppid --calls 4' >/dev/null
// command: compare base | weights
// expect: [[2,4],[6,4]]
// expect-stderr: base: @calls: 4

// case: the_program_may_have_another_name
// command: corescope $SCRIPT -f folded -c 'getppid --calls 4' | sed 's/^getppid/old/' >base
// command: compare <(cat base) | weights
// expect: [[2,4],[6,4]]

// case: the_still_picture_has_the_colours
// command: corescope $SCRIPT -f folded -c 'getppid --calls 4' >base
// command: compare base
// expect-regex: <title>late .*fill="rgb\(255, 105, 90\)"
// expect-regex: <title>early .*fill="rgb\(90, 155, 255\)"
// expect-regex: <title>all .*fill="rgb\(232, 232, 232\)"

// case: nothing_in_common
// command: echo 'main;parse 1.5' >base; compare base >/dev/null
// expect-stderr-contains: no stack is also in base

// case: bad_bases_are_refused_before_the_output_is_touched
// command: printf 'a;b 1\na;b -1\n' >negative; : >empty; echo kept >out
// command: for base in negative empty missing . /dev/zero; do ! compare $base -o out 2>&1; done; cat out
// expect-contains: negative:2: this is not a folded stack
// expect-contains: empty has no stacks
// expect-contains: cannot read missing: No such file
// expect-contains: cannot read .: Is a directory
// expect-contains: /dev/zero:1: this is not a folded stack
// expect: kept

// case: a_recording_that_lacks_the_events
// command: compare "$OLDPWD/recordings/sched.perf"
// expect-error: sched.perf

// case: only_for_a_flame_graph
// command: corescope $SCRIPT --base base
// expect-error: --base needs -f flamegraph
// expect-status: 2
