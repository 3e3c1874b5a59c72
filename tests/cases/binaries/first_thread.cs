// With -p, uprobes go on when the target's first thread ends.
// needs: root
// kernels: all
// command: wait_for() { until grep -q "$@"; do sleep 0.02; done; }
// command: count_links() { ls -l /proc/$tracer/fd 2>/dev/null | grep -c 'bpf.link'; }
// command: trace() { wait_for stopped /proc/$1/status; corescope -p $1 $SCRIPT 2>$SCRATCH/errors & wait_for Attaching $SCRATCH/errors; tracer=$!; links=$(count_links); kill -CONT $1; }
// command: finish() { until (($(count_links) > links)); do sleep 0.02; done; wait_for stopped /proc/$1/task/*/status; kill -CONT $1; wait; cat $SCRATCH/errors; }
uprobe:libc:getppid { @calls = count(); }
// expect: @calls: 25

// case: second_thread_calls_exec
// command: thread_exec --hold -- getppid --hold --calls 25 & target=$!
// command: trace $target; wait_for getppid /proc/$target/comm; finish $target
// expect-contains: first thread ended

// case: first_thread_exits
// command: thread_exec --hold --headless 1 --pause 1 --calls 25 & target=$!
// command: trace $target; finish $target
