// What the scheduler's tools draw. The two threads of ping_pong wake each other.
// needs: program:jq
// command: trace() { rm -f $SCRATCH/trace.json; corescope -q -f perfetto -o $SCRATCH/trace.json "$@" 2>$SCRATCH/errors || cat $SCRATCH/errors; }
// command: ask() { jq -r -L $SCRATCH/data "include \"slices\"; $1" $SCRATCH/trace.json; }
// command: rallies() { ask '[arrows | select(.from != .to and (.from + .to | test("^ping_pong.*ping_pong")))] | length'; }

// case: a_wakeup_goes_from_a_running_thread_to_the_start_of_a_run
// The recording has 247 `sched_waking` events in which one thread of ping_pong wakes the other.
// command: trace schedule.cs --replay recordings/workloads.dat; echo "arrows: $(rallies)"
// command: ask '([slices | select(.state == "Running" and (.track | startswith("ping_pong")))] | group_by(.track) | INDEX(.[0].track)) as $runs
// command:   | [arrows | select($runs[.from] and $runs[.to]) | . as $arrow
// command:      | select(any($runs[.from][]; .start <= $arrow.start and $arrow.start <= .start + .time)
// command:               and any($runs[.to][]; .start == $arrow["end"]))] | "in place: \(length)"'
// expect: arrows: 247
// expect: in place: 247

// case: the_other_tools_draw_the_same_wakeups
// command: for tool in schedwhy cputop; do trace $tool.cs --replay recordings/workloads.dat; echo "$tool: $(rallies)"; done
// expect: schedwhy: 247
// expect: cputop: 247

// case: live_wakeups_are_arrows
// needs: root
// kernels: one guest
// command: for tool in schedule cputop; do trace $tool.cs -c 'ping_pong --rounds 100'; echo "$tool: $(rallies)"; done
// command: ask '[.traceEvents[] | select(.name == "thread_name").args.name | select(test("^CPU") | not)][0]'
// expect-range schedule: 20..210
// expect-range cputop: 20..210
// expect-regex: ^ping_pong \d+$

// case: the_tracks_of_cpus_show_their_threads
// The thread 256 calls exec, so its labels have two names.
// command: trace cputop.cs --replay recordings/workloads.dat
// command: ask '[slices | select(.track | test("^CPU"))] | "unlabelled: \(map(select(.state == "Busy" and .["label"] == "")) | length)"'
// command: ask '[slices] | "difference: \((map(select(.["label"] | endswith(" 256")).time) | add) - (map(select(.track | endswith(" 256")).time) | add))"'
// command: ask '[.traceEvents[] | select(.name == "thread_name").args.name][:2] | join(", ")'
// expect: unlabelled: 0
// expect: difference: 0
// expect: CPU 0, CPU 1

// case: a_file_of_record_cs_has_arrows
// needs: root
// command: corescope -q record.cs --scheduler --record $SCRATCH/rec -c 'ping_pong --rounds 100' >/dev/null
// command: for tool in schedule cputop; do trace $tool.cs --replay $SCRATCH/rec; echo "$tool: $(rallies)"; done
// expect-range schedule: 20..210
// expect-range cputop: 20..210

// case: a_file_without_wakers_still_gives_a_timeline
// needs: root
// command: for tool in schedule cputop; do
// command:   corescope -q $tool.cs --record $SCRATCH/rec -c 'ping_pong --rounds 100' >/dev/null
// command:   trace $tool.cs --replay $SCRATCH/rec; ask '"arrows: \([arrows] | length), has slices: \([slices] | length > 2)"'
// command:   grep -o '`thread:waking` was not recorded, so the timeline lacks' $SCRATCH/errors
// command: done
// expect-count ^arrows: 0, has slices: true$: 2
// expect-count so the timeline lacks: 2
