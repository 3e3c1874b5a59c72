// needs: root

// case: lines look like ftrace's, under a header
// target: sleeper --times 3 --ms 1
// command: scripts/tpoint.cs -Hp $TARGET syscalls:sys_enter_clock_nanosleep
// expect: Tracing syscalls:sys_enter_clock_nanosleep. Ctrl-C to end.
// expect-regex: ^# +TASK-PID +CPU# +TIMESTAMP +FUNCTION$
// expect-count ^ +sleeper-\d+ +\[\d{3}\] +\d+\.\d{6}: sys_enter_clock_nanosleep: which_clock: 3
// expect: Ending tracing...

// case: a filter, a wildcard and threads that start later
// target: getppid --threads 3 --calls 2
// command: scripts/tpoint.cs -p $TARGET 'syscalls:sys_exit_getp*id' "ret > 0 && comm ~ \"getp?i*\" && !(cpu > 4096)"
// expect-count sys_exit_getppid: 6

// case: states appear by name
// target: sleeper --times 2 --ms 5
// command: scripts/tpoint.cs -p $TARGET sched:sched_switch 'prev_state & 1'
// expect-count prev_comm=sleeper .* prev_state=S ==>: 2

// case: stacks
// target: sleeper --times 1 --ms 1
// command: scripts/tpoint.cs -sp $TARGET sched:sched_process_exit
// expect: => do_exit

// case: one thread
// target: getppid --threads 3 --calls 2
// command: scripts/tpoint.cs -L $TARGET syscalls:sys_enter_getppid
// expect-count sys_enter_getppid: : 2

// case: a duration
// command: scripts/tpoint.cs -d 0.1 sched:sched_process_exit 'pid == 0'
// expect: Tracing sched:sched_process_exit for 0.1 seconds (buffered)...
// expect: Ending tracing...
// expect-nothing-else:

// case: the list
// command: scripts/tpoint.cs -l
// expect: sched:sched_switch
// expect-count ^(?![\w-]+:\w+$).+: 0

// case: the format
// command: scripts/tpoint.cs -v sched:sched_switch
// expect: name: sched_switch
// expect-contains: print fmt:

// case: a bad filter
// command: scripts/tpoint.cs sched:sched_switch 'prev_pdi == 3'
// expect-error: ^~~~~~~~
// expect-stderr-contains: next_prio

// case: an unknown tracepoint
// command: scripts/tpoint.cs sched:nothing
// expect-error: ERROR: tracepoint sched:nothing not found. Exiting

// case: a duration and the format
// command: scripts/tpoint.cs -d 1 -v sched:sched_switch
// expect-error: ERROR: use either -d or -v.

// case: no tracepoint
// command: scripts/tpoint.cs
// expect-error: usage: tpoint.cs
// expect-status: 2

// case: a name as corescope lists it, and no banner where nothing is traced
// command: scripts/tpoint.cs -v tracepoint:sched:sched_switch
// expect: name: sched_switch
// expect-stderr-nothing-else:

// case: the near name, in plain words
// command: ! scripts/tpoint.cs sched_switch && ! scripts/tpoint.cs sched:sched_swich
// expect-stderr-count ^ERROR. tracepoint \S+ not found: 2
// expect-stderr-count ^help. did you mean .*sched_switch`: 2

// case: a filter that many events cannot answer
// command: scripts/tpoint.cs --check 'sched:*' 'prev_pid > 0'
// expect-error: has no field `prev_pid`
// expect-stderr-count error. tracepoint.sched.sched_\w+ has no field: 1

// case: a process and a thread
// command: scripts/tpoint.cs -p $$ -L $$ sched:sched_switch
// expect-error: use at most one of -p and -L
// expect-status: 2

// case: a name with too many parts
// command: scripts/tpoint.cs sched:sched_switch:now
// expect-error: as category:name
// expect-status: 2
