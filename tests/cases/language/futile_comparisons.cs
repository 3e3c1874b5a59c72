// A comparison that can never hold gets a warning.
// needs: root
// flags: -l

// case: strings
const WANTED = "sixteen_bytes_xx";
t:sched:sched_switch /comm == "my_long_test_program"/ { }  // expect-stderr-contains: write "my_long_test_pr"
t:sched:sched_switch /WANTED != comm/ { }
t:sched:sched_switch /args.next_comm == WANTED/ { }
t:sched:sched_switch /curtask.real_parent.comm == WANTED/ { }
t:sched:sched_switch /pcomm == WANTED/ { }
t:sched:sched_switch /strncmp(comm, WANTED, 16) == 0/ { }
t:sched:sched_switch /(comm, 1) == (WANTED, 1)/ { }
t:sched:sched_switch { $wanted = WANTED; $name = comm; if ($name == $wanted) { } }
t:sched:sched_switch /comm == @wanted/ { } begin { @wanted = WANTED; }
t:syscalls:sys_enter_openat /str(args.filename, 4) == "/proc"/ { }
// expect-stderr-count never equal: the constant has \d+ bytes.* at most 15$: 9
// expect-stderr-count has 5 bytes.* at most 4$: 1

// case: searches
t:sched:sched_switch /comm ~ "my_long_test_pro*"/ { }
t:sched:sched_switch /globmatch(comm, "[a-z]?_long_test_pro")/ { }
t:sched:sched_switch /strcontains(comm, "my_long_test_pro")/ { }
// expect-stderr-count never matches: it takes 16 bytes: 3

// case: map_keys
t:sched:sched_switch { @seen[comm] = count(); @pairs[cpu, comm] = 1; }
end { print(@seen["my_long_test_program"]); print(has_key(@pairs, (0, "my_long_test_program"))); }
begin { @wanted["short"] = 1; @wanted["my_long_test_program"] = 1; }
t:sched:sched_switch /@wanted[comm]/ { }
// expect-stderr-contains: @seen never has this key
// expect-stderr-contains: @pairs never has this key
// expect-stderr-count no lookup in @wanted finds this key: 1

// case: integers
t:sched:sched_switch /pid == -1/ { }  // expect-stderr-contains: cast it to int32 first
t:sched:sched_switch /args.prev_pid == 0xffffffff/ { }  // expect-stderr-contains: cast it to uint32 first
t:sched:sched_switch /(uint8)cpu > 255/ { }
t:sched:sched_switch /0 > (uint16)cpu/ { }
t:sched:sched_switch /(int8)cpu <= -129/ { }
t:sched:sched_switch /256 != (uint8)cpu/ { }
t:sched:sched_switch /(uint8)cpu < 300/ { }
t:sched:sched_switch /0 > nsecs/ { }  // expect-stderr-contains: the right side is unsigned
// expect-stderr-count always false: 5
// expect-stderr-count always true.* 0 to 255: 2

// case: what_can_hold_gets_no_warning
t:sched:sched_switch /comm == "fifteen_bytes_x" || comm < "my_long_test_program"/ { }
t:sched:sched_switch /strncmp(comm, "my_long_test_program", 15) == 0/ { }
t:sched:sched_switch /comm ~ "*[abcdefghijklmnop]ifteen_bytes\\_x*"/ { }
t:sched:sched_switch /(uint8)cpu == 255 || (int8)cpu == -128 || pid >= 0 || abs(cpu) == 1/ { }
t:sched:sched_switch { $name = cpu == 0 ? comm : "a long name in place of none"; if ($name == "a long name in place of none") { } }
t:sched:sched_switch { @rows[comm] = @rows[comm] + 1; @rows["all of the processes"] = @rows["all of the processes"] + 1; }
// expect-contains: sched_switch
// expect-stderr-absent: warning

// case: systemtap
// command: corescope -l --lang stap -e 'probe kernel.trace("sched_switch") { if (execname() == "my_long_test_program") println(1) }'
// expect-stderr-contains: never equal
