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

// case: a_full_disk_refuses_the_snapshots_and_cuts_the_file
// Random numbers do not compress, so the window is several times as large as the disk.
// command: mkdir small; unshare -m bash -c 'mount -t tmpfs -o size=1m none small
// command:   corescope -q --record small/r --keep 1h $SCRIPT -c "getppid --calls 100000" >/dev/null; echo "status $?"
// command:   ls small; corescope -q --replay small/r $SCRIPT'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @last = (rand, rand, rand, rand, rand, rand); if (++@calls == 99999) { snapshot(); } }
// expect: status 1
// expect: r
// expect-absent: r.1
// expect-range @calls: 1..99999
// expect-stderr-contains: cannot record to small/r: No space left on device
// expect-stderr-contains: small/r is cut short

// case: the_memory_cap_shortens_the_window
// command: corescope -q --record r --keep 1h --keep-megabytes 1 $SCRIPT -c 'getppid --calls 100000' >/dev/null
// command: echo "bytes $(stat -c %s r)"; corescope -q --replay r $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @last = (rand, rand, rand, rand, rand, rand); @calls = count(); }
// expect-range bytes: 200000..1100000
// expect-range @calls: 1..99999
// expect-stderr-contains: the events of --keep passed its memory

// case: flags
// command: corescope --keep 1s -e 'begin {}'; corescope --record r --keep soon -e 'begin {}'; corescope --record r --replay r -e 'begin {}'
// expect-status: 2
// expect-stderr-contains: --keep needs --record FILE
// expect-stderr-contains: --keep takes a time from 100ms to 24h
// expect-stderr-contains: --replay cannot go with --record
