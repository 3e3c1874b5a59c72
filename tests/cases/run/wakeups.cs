// When probes wake corescope. By itself it wakes once a second.
// needs: root
// command: cd $SCRATCH; mkfifo lines; corescope $SCRIPT $$ >lines 2>&1 & tracer=$!
// command: exec 3<lines; read -r banner <&3
// command: lone_line() { kill -0 $$; read -r line <&3; echo $line; }
tracepoint:syscalls:sys_enter_kill /pid == $1 && args.sig == 0/ { print("lone"); }

// case: each_lone_line_wakes_it
// If the lines waited for those seconds, the case would time out.
// command: for round in $(seq 50); do lone_line; sleep 0.01; done; kill $tracer; wait
// expect-count ^lone$: 50

// case: an_idle_run_does_not_poll
// command: sleeps() { awk '/^voluntary_ctxt/ { print $2 }' /proc/$tracer/status; }
// command: lone_line; before=$(sleeps); SECONDS=0; sleep 1
// command: echo "beyond one a second: $(($(sleeps) - before > SECONDS ? $(sleeps) - before - SECONDS : 0))"; kill $tracer; wait
// expect-range beyond one a second: ..8
