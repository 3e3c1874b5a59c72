// -p with several processes.
// needs: root
// command: . $SCRATCH/data/targets.sh

// case: by commas and repeated, until the last has ended
// kernels: all
// beside: while :; do getppid; sleep 0.05; done
// command: held getppid --hold --calls 1; a=$pid
// command: held getppid --hold --calls 10 --threads 2; b=$pid
// command: held getppid --hold --calls 100; c=$pid
// command: trace corescope "$SCRIPT" -p $a,$b -p $c -p $a
// command: for pid in $a $b $c; do kill -CONT $pid; wait $pid; done; finish
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect: @calls: 121

// case: is_target by task and by tid
// beside: while :; do getppid; sleep 0.05; done
// command: held getppid --hold --calls 1; a=$pid
// command: held getppid --hold --calls 10 --threads 2; b=$pid
// command: trace corescope "$SCRIPT" -p $a,$b; kill -CONT $a $b; finish
tracepoint:syscalls:sys_enter_getppid /is_target(curtask)/ { @by_task = count(); }
tracepoint:syscalls:sys_enter_getppid /is_target(tid)/ { @by_tid = count(); }
// expect: @by_task: 21
// expect: @by_tid: 21

// case: uprobes fire in each
// command: held functions --hold --calls 3; a=$pid
// command: held functions --hold --calls 40; b=$pid
// command: trace corescope "$SCRIPT" -p $a,$b; functions --calls 500; kill -CONT $a $b; finish
uprobe:functions:run_round { @calls = count(); }
// expect: @calls: 43

// case: a stranger that gets the pid of one that has ended
// needs: guest
// command: held getppid --hold --calls 1; a=$pid
// command: held getppid --hold --calls 10; b=$pid
// command: trace corescope "$SCRIPT" -p $a,$b; kill -CONT $a; wait $a
// command: echo $((a - 1)) >/proc/sys/kernel/ns_last_pid; getppid --calls 100 & echo "reused $(($! == a))"; wait $!
// command: kill -CONT $b; finish
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect: reused 1
// expect: @calls: 11

// case: target is only the first, and says so
// command: corescope "$SCRIPT" -p $$,$PPID | sed "s/$$/first/; s/$PPID/second/"
begin { print(target); print(target_name); }
// expect: first
// expect: first,second
// expect-stderr-contains: `target` is only the first

// case: one that does not exist
// command: corescope -p $$,4194304 -e 'begin {}'
// expect-error: there is no process 4194304

// case: a list with a gap
// command: corescope -p $$,,1 -e 'begin {}'
// expect-error: -p takes a process id
// expect-status: 2

// case: the tools honour it
// beside: while :; do getppid; sleep 0.05; done
// command: for tool in syscount 'schedule --by name'; do
// command:   held getppid --hold --calls 1; a=$pid; held getppid --hold --calls 10 --threads 2; b=$pid
// command:   trace corescope $tool -p $a,$b; kill -CONT $a $b; finish
// command: done
// expect-regex: ^getppid +21 +0 
// expect-regex: ^traced pid: \d+,\d+$
// expect-regex: ^3 +getppid 

// case: as pidof and pgrep print them
// command: held getppid --hold --calls 1; a=$pid
// command: held getppid --hold --calls 10; b=$pid
// command: held getppid --hold --calls 100; c=$pid
// command: trace corescope "$SCRIPT" -p "$a $b"$'\n'"$c"$'\n'; kill -CONT $a $b $c; finish
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }
// expect: @calls: 111
// expect-stderr-absent: --follow-forks

// case: a list with no pid
// command: corescope -e 'begin {}' -p ' '
// expect-error: -p takes a process id
// expect-status: 2
