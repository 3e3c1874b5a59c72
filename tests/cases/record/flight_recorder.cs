// needs: root
// command: cd $SCRATCH

// case: each_snapshot_holds_its_cause
// command: corescope -q --record r --keep 1s $SCRIPT -c 'sleeper --times 5 --ms 300' >/dev/null; stat -c %a r.1
// command: for n in 1 2 3 4 5; do corescope -q --replay r.$n -e "my:stall /args.number == $n/ { print(args.number); }"; done
// command: corescope -q --replay r -e 'my:stall /args.number == 1/ { print("too old"); } my:stall /args.number == 5/ { print("last"); }'
event my:stall(number);
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { fire my:stall(++@stalls); }
my:stall { snapshot(); }
// expect: 600
// expect: 1
// expect: 2
// expect: 3
// expect: 4
// expect: 5
// expect: last
// expect-nothing-else:

// case: a_storm_is_limited_and_reported
// command: corescope -q --record r --keep 10s $SCRIPT -c 'getppid --calls 20000'; ls r.* | wc -l
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { snapshot(); }
// expect-regex: ^(\d\d?|10[01])$
// expect-stderr-regex: \d{5} times, snapshot\(\) came so soon after another

// case: a_window_opens_with_the_threads_that_sleep_through_it
// command: record.cs() { corescope $OLDPWD/scripts/record.cs "$@"; }
// command: record.cs -q --scheduler --record r --keep 200ms --duration 1 -c 'sleeper --threads 3 --times 1 --ms 60000'
// command: corescope -q --replay r $SCRIPT
thread:found { @[args.name, args.state, elapsed] = count(); }
end { print(elapsed < 900ms); }
// expect: true
// expect-regex: ^@\[sleeper, Sleeping, 0\]: [34]$

// case: an_iterator_before_the_window_is_reported
// command: corescope -q --record r --keep 100ms --duration 0.5 $SCRIPT -c 'sleeper --ms 60000' >/dev/null; corescope -q --replay r $SCRIPT
iter:task /ctx.task.pid == cpid/ { @ = count(); }
// expect-stderr-contains: ran before the recording's window begins

// case: flags
// command: corescope --keep 1s -e 'begin {}'; corescope --record r --keep soon -e 'begin {}'; corescope --record r --replay r -e 'begin {}'
// expect-status: 2
// expect-stderr-contains: --keep needs --record FILE
// expect-stderr-contains: --keep takes a time from 100ms to 24h
// expect-stderr-contains: --replay cannot go with --record
