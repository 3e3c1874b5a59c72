// --test runs the `test:NAME` blocks.

// case: each_way_to_pass_and_to_fail
// flags: --test
fn double($n) { return 2 * $n; }
begin { @ready = 1; print("not shown"); }
test:passes { print("not shown"); assert(double(@ready) == 2, "begin has run"); }
test:returns_zero { return double(0); }
test:returns_more { print("shown"); for ($i : 0..3) { if ($i == 2) { return 256; } } }
test:asserts { assert(double(2) == 5, "twice two"); print("not shown"); }
test:has_an_error { errorf("wrong: %d", 7); }
test:exits { exit(); }
test:exits_badly { exit(4); }
test:the_last_still_runs { return false; }
tracepoint:sched:sched_switch { @never = count(); }
// expect: ok     passes
// expect: ok     returns_zero
// expect: FAILED returns_more
// expect: shown
// expect-contains: the test returned 256
// expect: FAILED asserts
// expect-contains: assertion failed: twice two
// expect: FAILED has_an_error
// expect: ok     exits
// expect: FAILED exits_badly
// expect: the test called exit(4)
// expect: ok     the_last_still_runs
// expect: 4 passed, 4 failed
// expect-absent: not shown
// expect-absent: @ready
// expect-status: 1

// case: tests_check_the_maps_of_a_recording
// needs: root program:trace-cmd
// command: switches=$(unshare -m trace-cmd report recordings/workloads.dat | grep -c ' sched_switch:')
// command: corescope --test --replay recordings/workloads.dat $SCRIPT $switches
argument switches = 0;
tracepoint:sched:sched_switch { @switches++; }
end { clear(@switches); }
test:all_are_counted { assert(switches > 0 && @switches == switches, "as many as trace-cmd sees"); }
// expect: ok     all_are_counted
// expect: 1 passed, 0 failed
// expect-nothing-else:

// case: an_ordinary_run_leaves_them_out
test:one { print("tested"); }
begin { print("ran"); }
// expect: ran
// expect-nothing-else:
// expect-stderr-absent: warning

// case: a_script_without_tests
// flags: --test
begin { }
// expect-error: has no tests

// case: another_format
// flags: -f json --test
test:one { }
// expect-error: --test cannot go with
// expect-status: 2

// case: a_status_whose_low_byte_is_zero
// flags: --test
test:constant { exit(256); }
test:computed { exit(nsecs > 0 ? 1 << 32 : 0); }
// expect: 0 passed, 2 failed
// expect-status: 1

// case: a_signal_fails_the_test_that_it_ends
// flags: --test --unsafe
test:before { }
test:hangs { system("kill -TERM %d", pid); while (true) { } }
// expect: ok     before
// expect: FAILED hangs
// expect: a signal asked corescope to stop
// expect-status: 1
