// A program moves probed code to anonymous memory.
// needs: root program:gcc
// command: cd $SCRATCH; ulimit -c 0; gcc -O1 data/mover.c -o mover
uprobe:./mover:work { @calls = count(); }
// expect-status: 3

// case: the_copied_breakpoint_is_taken_out
// command: corescope --strict -c './mover patient' $SCRIPT
// expect: before 2
// expect: after 3
// expect: @calls: 1
// expect-stderr-regex: moved code of ./mover to anonymous memory.*took out the breakpoints

// case: a_process_that_reaches_the_breakpoint_first
// kernels: all
// command: exec corescope --strict $SCRIPT
// during: cd $SCRATCH; ulimit -c 0; ./mover doomed > /dev/null & mover=$!
// during: until grep -q stopped /proc/$mover/status; do sleep 0.02; done; kill -STOP $TRACER
// during: while grep -h State /proc/$TRACER/task/*/status | grep -qv stopped; do sleep 0.02; done
// during: kill -CONT $mover; while [ -e /proc/$mover/exe ]; do sleep 0.02; done; kill -CONT $TRACER
// expect-stderr-contains: a probe's breakpoint was copied with it, and raised SIGTRAP

// case: code_that_was_moved_before_the_run
// command: ./mover forever > moved & trap "kill $!" EXIT; until [ -s moved ]; do sleep 0.02; done
// command: corescope --strict --duration 0.1 -p $! $SCRIPT
// expect-stderr-regex: process \d+ moved code of ./mover to anonymous memory, where probes do not fire; turn
