// -f json. jq reads every line, so each must be valid.
// needs: program:jq

// case: shapes
// command: corescope -f json $SCRIPT | jq -c 'if .time > 1e9 then del(.time) else "no time" end'
enum State { Busy }
begin {
  printf("a\"\t\\%d\n", 1);
  print((1, "x", true, (name = Busy, ratio = 0.5)));
  print(1.0e308 * 10.0);
  @average = avg(4); @count["k"] = count(); @hist = hist(-1); @hist = hist(2);
  @linear[7] = lhist(10, 0, 10, 5); @pair[1, "a"] = "v"; @stats = stats(3);
}
// expect: {"type":"attached_probes","data":{"probes":1}}
// expect: {"type":"printf","data":"a\"\t\\1\n","values":[1]}
// expect: {"type":"value","data":[1,"x",true,{"name":"Busy","ratio":0.5}]}
// expect: {"type":"value","data":null}
// expect: {"type":"stats","data":{"@average":4}}
// expect: {"type":"map","data":{"@count":{"k":1}}}
// expect: {"type":"hist","data":{"@hist":[{"max":-1,"count":1},{"min":0,"max":0,"count":0},{"min":1,"max":1,"count":0},{"min":2,"max":3,"count":1}]}}
// expect: {"type":"hist","data":{"@linear":{"7":[{"min":10,"count":1}]}}}
// expect: {"type":"map","data":{"@pair":{"1,a":"v"}},"keys":[[1,"a"]]}
// expect: {"type":"stats","data":{"@stats":{"count":1,"average":3,"total":3}}}
// expect-nothing-else:

// case: any_bytes_in_a_key_of_two_parts
// needs: root
// command: corescope -q -f json $SCRIPT -c "renamed $(printf "'a,\377\033\"'")" > $SCRATCH/out
// command: iconv -f UTF-8 -t UTF-8 $SCRATCH/out | jq -c '.keys, (.data["@"] | keys[0] | split(",") | length)'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[comm, 2] = count(); }
// expect: [["a,\\xff\u001b\"",2]]
// expect: 2

// case: no_key_hides_another
// command: corescope -q -f json $SCRIPT | jq -c '.data["@"]'
begin { @["\xff"] = 1; @["\\xff"] = 2; }
// expect: {"\\xff":1,"\\xff #2":2}

// case: losses_are_records
// command: corescope -q -f json $SCRIPT | jq -c 'select(.type == "lost_events") | .data | [.cause, .events]'
begin { @zero = 0; print(1 / @zero); print(@zero); }
// expect: ["division_by_zero",1]

// case: times_and_messages
// command: corescope -q -f json $SCRIPT | jq -c '[.type, .msg // (.data[] | .Idle? // .[0].value)]'
enum State { Busy, Idle }
begin { warnf("careful"); @dwell = dwell(Busy); @series = tseries(5, 1s, 2); }
// expect: ["warnf","careful"]
// expect: ["dwell",0]
// expect: ["tseries",5]

// case: a_printf_has_its_arguments_as_values
// command: corescope -q -f json $SCRIPT | jq -c .values
begin {
  printf("%-8s %x %.1f %s\n", "a\"b", 255, 2.25, ntop(0x0100007f));
  printf("none\n");
}
// expect: ["a\"b",255,2.25,"127.0.0.1"]
// expect: []

// case: the_time_is_when_the_probe_ran
// The reader is held up for a while, and the probe's own clock is the oracle.
// needs: root
// command: corescope -q -f json --unsafe $SCRIPT -c 'sleeper --times 3 --ms 50' |
// command:   jq -c 'select(.values) | (.time - (.values[0] | tonumber) | fabs) < 0.02'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ {
  printf("%s\n", strftime("%s.%f", nsecs));
  system("sleep 0.1");
}
// expect-count ^true$: 3

// case: a_recording_gives_its_own_times
// command: corescope -q -f json --replay recordings/workloads.dat $SCRIPT |
// command:   jq -sc 'map(.time - .values[0] / 1e9 | fabs < 2e-6) | unique'
tracepoint:sched:sched_switch { printf("%d\n", nsecs); }
// expect: [true]
