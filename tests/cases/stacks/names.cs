// User stacks get the right names, even after the process has changed or ended.
// needs: root

// case: names outlive the child
// workload: functions --calls 1
uprobe:./build/workloads/functions:leaf /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^\s+leaf\+
// expect-regex: ^\s+outer\+
// expect-regex: ^\s+main\+

// case: names outlive a sampled child
// workload: functions --calls 1 --spin-ms 200
profile:hz:199 /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^\s+middle\+
// expect-regex: ^\s+main\+

// case: a_first_thread_that_has_ended
// command: coproc headless; read -r <&"${COPROC[0]}"; target=$COPROC_PID
// command: corescope -p "$target" "$SCRIPT" 2> >(read -r; kill -USR1 "$target"; cat >&2)
uprobe:headless:work { @calls[ustack(1)] = count(); }
// expect: work+0
// expect: ]: 10

// case: a_child_that_execs_where_its_parent_was
// command: setarch -R corescope --strict "$SCRIPT" -c 'forker --children 1 -- functions --calls 1'
uprobe:functions:add /comm == "functions"/ { @[ustack(1)] = count(); }
// expect: add+0
// expect-stderr-absent: held one file

// case: a_command_may_land_where_corescope_was
// command: setarch -R corescope --strict "$SCRIPT" -c 'functions --calls 1'
uprobe:functions:add /pid == cpid/ { @[ustack(1)] = count(); }
// expect: add+0
// expect-stderr-absent: held one file
