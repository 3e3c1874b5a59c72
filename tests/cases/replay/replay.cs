// `trace-cmd convert` mounts tracefs, so it runs in a mount namespace of its own.
// flags: --replay recordings/workloads.dat

// case: fields_and_names
tracepoint:syscalls:sys_enter_openat /args.flags == 256/ { @opens[comm, args.dfd] = count(); }
tracepoint:sched:sched_process_exec { @names[comm] = count(); }
tracepoint:sched:sched_process_fork /comm == "forker"/ { @forks = count(); }
// expect: @forks: 5
// expect: @names[ping_pong]: 1
// expect: @opens[opener, -100]: 15

// case: threads_belong_to_their_process
tracepoint:syscalls:sys_enter_write /comm == "ping_pong"/ { @processes[pid] = 1; @threads[tid] = 1; }
END { printf("%d %d\n", len(@processes), len(@threads)); }
// expect: 1 2
// expect-stderr-absent: warning

// case: intervals_follow_the_recording
BEGIN { @start = nsecs; }
interval:ms:250 { printf("%d %d\n", elapsed, nsecs - @start); }
interval:ms:600 { exit(); }
// expect: 250000000 250000000
// expect: 500000000 500000000
// expect-absent: 750000000

// case: events_equal_those_of_trace_cmd
// needs: root program:trace-cmd
// command: cd $SCRATCH; cp $OLDPWD/recordings/workloads.dat 7.dat
// command: unshare -m trace-cmd convert -i 7.dat -o 6.dat --file-version 6 --compression none >/dev/null 2>&1
// command: unshare -m trace-cmd report -t 7.dat | sed -En 's/^.*-([0-9]+) +\[0*([0-9]+)\].* ([0-9]+)\.([0-9]+): ([a-z_]+):.*/\1 \2 \3\4 \5/p' >expected
// command: wc -l <expected
// command: for file in 6.dat 7.dat; do corescope -q --replay $file $SCRIPT | sed 's/tracepoint:.*://' | grep . | cmp - expected && echo same; done
tracepoint:*:* { printf("%d %d %d %s\n", tid, cpu, nsecs, probe); }
// expect-regex: ^\d{4}$
// expect-count ^same$: 2

// case: many_batches_in_bounded_memory
// needs: root program:trace-cmd program:perl
// command: cd $SCRATCH; unshare -m trace-cmd convert -i $OLDPWD/recordings/workloads.dat -o 6.dat --file-version 6 --compression none >/dev/null 2>&1
// command: perl data/stretch.pl 500 77 <6.dat >long.dat; unshare -m trace-cmd convert -i long.dat -o packed.dat --compression zstd >/dev/null 2>&1
// command: ulimit -d 60000; corescope --strict --replay packed.dat $SCRIPT
tracepoint:syscalls:sys_enter_openat /args.flags == 256/ { @ = count(); }
// expect: @: 7500
// expect-stderr-contains: the recorder lost 77 events
// expect-status: 3

// case: event_as_an_ftrace_line
tracepoint:sched:sched_process_exec /comm == "opener"/ { print(event); }
// expect-regex: opener-\d+ +\[00\d\] +\d+\.\d{6}: sched_process_exec: filename=.*/opener pid=\d+

// case: listing
// command: corescope --replay recordings/workloads.dat -l
// expect: tracepoint:sched:sched_switch
// expect-count ^tracepoint: 17
// expect-regex: ^thread:on_cpu$

// case: event_that_was_not_recorded
tracepoint:block:block_rq_issue { @bytes = sum(args.bytes); }
tracepoint:sched:sched_process_exec { @execs = count(); }
// expect: @execs: 9
// expect-stderr-count warning.*block_rq_issue: 1

// case: kernel_memory_is_refused
tracepoint:syscalls:sys_enter_openat { print(str(args.filename)); }
// expect-error: recording
// expect-stderr-regex: replay\.cs:\d+:\d+: error

// case: what_was_not_recorded_is_refused
// command: for probe in 'profile:hz:9 { }' 'kprobe:vfs_read { }' 'end { print(uid); }' 'end { time(); }' 't:sched:sched_switch { @ = cgroup; }'; do
// command: corescope --replay recordings/workloads.dat -e "$probe" || echo "status $?"; done
// expect-count status 1: 5
// expect-stderr-count ^stdin:1:\d+: error: a recording cannot: 5

// case: target_and_its_threads
// command: replay() { corescope -q --replay recordings/workloads.dat "$@"; }
// command: replay -p $(replay -e 't:sched:sched_process_exec /comm == "ping_pong"/ { print(pid); }') $SCRIPT
tracepoint:syscalls:sys_enter_write /is_target(tid)/ { @ = count(); }
// expect: @: 400

// case: mounts_nothing
// needs: root
// command: unshare -m sh -c 'umount -qa -t tracefs; corescope --replay recordings/workloads.dat $SCRIPT; echo "mounts: $(grep -c tracefs /proc/mounts)"'
tracepoint:sched:sched_process_exec { @ = count(); }
// expect: @: 9
// expect: mounts: 0

// case: needs_no_root
// needs: root program:setpriv
// command: exec 3<recordings/workloads.dat; setpriv --bounding-set=-all --inh-caps=-all corescope --replay /dev/fd/3 $SCRIPT
tracepoint:sched:sched_process_exec { @ = count(); }
// expect: @: 9

// case: cut_damaged_and_foreign_files
// command: cd $SCRATCH; whole=$OLDPWD/recordings/workloads.dat; echo text >foreign; mkfifo fifo
// command: for size in 11 100 3000 20000; do head -c $size $whole >cut$size; done
// command: cp $whole damaged; head -c 3000 /dev/zero | dd of=damaged bs=1 seek=21000 conv=notrunc status=none
// command: for file in cut* damaged foreign fifo; do corescope -q --replay $file $SCRIPT || echo "status $?"; done
tracepoint:sched:sched_switch { @ = count(); }
// expect-count status 1: 7
// expect-stderr-count is cut short or damaged: 5
// expect-stderr-contains: foreign is not a trace-cmd recording
// expect-stderr-contains: it is not a regular file

// case: a_target_that_started_before_the_recording
// command: corescope --replay recordings/workloads.dat -p 1 -e 't:sched:sched_switch { @ = count(); }'
// expect-stderr-contains: the start of process 1 is not in the recording
