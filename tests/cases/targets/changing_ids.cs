// Targets whose threads exec or end, and whose children were there before the run.
// needs: root
// kernels: all
// command: . $SCRATCH/data/targets.sh
// command: second_thread() { ls /proc/$pid/task | grep -vx $pid; }
tracepoint:syscalls:sys_enter_getppid /is_target(curtask)/ { @by_task++; }
tracepoint:syscalls:sys_enter_getppid /is_target(tid)/ { @by_tid++; }
end { printf("%d %d\n", @by_task, @by_tid); }

// case: a process goes on after a thread's exec
// command: held thread_exec --pause 1 --calls 1 -- getppid --threads 2 --calls 10
// command: trace corescope "$SCRIPT" -p $pid; kill -CONT $pid; finish
// expect: 21 21

// case: a process whose first thread had ended, with its children
// command: held thread_exec --headless 1 --pause 1 --calls 1 -- forker --children 2 --calls 10
// command: trace corescope "$SCRIPT" -p $pid --follow-forks; kill -CONT $pid; finish
// expect: 21 21

// case: a thread goes on under its new id
// command: held thread_exec --pause 1 --calls 1 -- getppid --threads 2 --calls 10
// command: trace corescope "$SCRIPT" -L $(second_thread); kill -CONT $pid; finish
// expect: 11 11

// case: a thread goes on under its new id, with its children
// command: held thread_exec --pause 1 --calls 1 -- forker --children 2 --calls 10
// command: trace corescope "$SCRIPT" -L $(second_thread) --follow-forks; kill -CONT $pid; finish
// expect: 21 21

// case: a first thread ends when another takes its id
// command: held thread_exec --pause 1 --calls 1 -- getppid --calls 100000000000
// command: trace corescope "$SCRIPT" -L $pid; kill -CONT $pid; finish
// expect: 0 0

// case: descendants that were there before
// command: forker --children 1 -- forker --children 1 -- getppid --hold --threads 2 --calls 10 & server=$!
// command: until child=$(pgrep -P $server) && worker=$(pgrep -P $child); do sleep 0.01; done
// command: started+=($worker); until_stopped $worker
// command: trace corescope "$SCRIPT" -p $server --follow-forks; getppid; kill -CONT $worker; finish
// expect: 20 20
