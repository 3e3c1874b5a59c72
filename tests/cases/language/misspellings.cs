// A slip of the fingers gets the near name or a warning.

// case: a tracepoint
// needs: root
tracepoint:sched:sched_swich { @ = count(); }  // expect-error: sched_switch

// case: a category
// needs: root
tracepoint:shed:sched_switch { @ = count(); }  // expect-error: sched:sched_switch

// case: a provider
tracepiont:sched:sched_switch { @ = count(); }  // expect-error: `tracepoint`

// case: an argument
// needs: root
tracepoint:sched:sched_switch { @[args.prevpid] = count(); }  // expect-error: `prev_pid`

// case: a field
// needs: root
tracepoint:sched:sched_switch { @[curtask.tgdi] = count(); }  // expect-error: `tgid`

// case: a function
begin { pirntf("x"); }  // expect-error: `printf`

// case: a variable
begin { $total = 1; print($totl); }  // expect-error: `$total`

// case: a map that is never written
begin { @start = 1; print(@strat + 1); }  // expect-stderr-regex: warning.*@strat

// case: a missing parameter
begin { print($1); }  // expect-stderr-regex: warning.*\$1
