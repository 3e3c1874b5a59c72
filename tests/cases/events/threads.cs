// The `thread:` and `cpu:` events. A guest's kernel misses no switch, so the exact counts are taken there.
// command: . tests/cases/targets/data/targets.sh

// case: each_thread_goes_round_in_order
// needs: guest
// command: corescope --strict "$SCRIPT" --follow-forks -c "sh -c 'ping_pong --rounds 300; thread_exec -- forker --children 5'"
global @last;
fn step($now) { @steps[@last[args.thread], $now] = count(); @last[args.thread] = $now; }
thread:found { step(args.is_on_cpu ? "on" : args.is_runnable ? "queued" : "asleep"); @alive++; }
thread:woken { step("woken"); }
thread:on_cpu { step("on"); }
thread:off_cpu { step(args.is_runnable ? "queued" : "asleep"); }
thread:ended { step("ended"); @alive--; }
// expect-range @steps[asleep, woken]: 300..
// expect-count ^@steps\[(?!, |asleep, woken|(woken|queued), on|on, (queued|asleep|ended)): 0
// expect-range @alive: 0..1
// expect-range @steps[on, ended]: 9..10

// case: the_times_are_those_that_the_kernel_counts
// needs: guest
// command: held sleeper --hold --times 20 --ms 20
// command: trace corescope --strict "$SCRIPT" -p $pid; kill -CONT $pid; finish
thread:found { print(args.state); }
thread:woken /args.slept > 0 && args.slept < 15ms/ { @short = count(); }
thread:woken /args.slept >= 15ms/ { @naps = count(); }
thread:off_cpu { @why[args.state] = count(); }
thread:waking { @by[args.by] = count(); }
// expect: Stopped
// expect-range @naps: 18..22
// expect-range @why[Sleeping]: 19..22
// expect-range @by[ByTimer]: 19..20

// case: threads_whose_slots_collide_are_followed_too
// The shell and `sleep` make two more.
// needs: root
// command: corescope "$SCRIPT" --follow-forks -c "sh -c 'sleeper --threads 1500 --times 1 --ms 500; sleep 0.1'"
thread:found { @found = count(); }
thread:ended /args.name == "sleeper"/ { @ended = count(); }
// expect: @ended: 1500
// expect: @found: 1502

// case: exec_from_a_thread_keeps_the_thread_and_changes_the_tid
// needs: root
// kernels: all
// command: corescope "$SCRIPT" -c 'thread_exec -- sleeper --times 1 --ms 50'
global @first_tid;
thread:found { @first_tid[args.thread] = args.tid; @found = count(); }
thread:renamed /args.name == "sleeper"/ { print((@first_tid[args.thread] != cpid, args.tid == cpid, args.pid == cpid)); }
// expect: (true, true, true)
// expect: @found: 2

// case: the_waker_is_named
// needs: root
// command: corescope "$SCRIPT" -c 'ping_pong --rounds 200 --cpu 0'
thread:waking /args.by == ByThread && pid == cpid && args.waker == thread_key(curtask) && args.tid != tid/ { @ = count(); }
// expect-range @: 200..402

// case: migrations
// needs: root two-cpus
// command: taskset -c 0 corescope "$SCRIPT" -c 'migrator --moves 20'
thread:migrated { @target[args.from, args.cpu] = count(); }
cpu:migration /args.is_target/ { @any = count(); }
// expect: @any: 20
// expect: @target[0, 1]: 10
// expect: @target[1, 0]: 10

// case: in_a_pid_namespace
// needs: root
// command: unshare -pf --mount-proc corescope "$SCRIPT" -c 'sleeper --threads 2 --times 3'
thread:on_cpu { @[args.pid, args.tid - args.pid < 50] = count(); }
// expect-regex: ^@\[2, true\]: \d+
// expect-count ^@: 1

// case: cpus_come_and_go
// needs: guest
// command: cpu() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }; export -f cpu
// command: corescope --strict "$SCRIPT" -c "bash -c 'cpu 2 1; spinner --cpu 2 --ms 50; cpu 2 0'"
global @is_online;
cpu:online { @is_online[args.cpu] = true; printf("online %d\n", args.cpu); }
cpu:offline { @is_online[args.cpu] = false; printf("offline %d\n", args.cpu); }
cpu:switch /args.cpu == 2/ { @switches[@is_online[args.cpu]] = count(); }
// expect: online 0
// expect: online 1
// expect: online 2
// expect: offline 2
// expect-range @switches[true]: 2..
// expect-absent: false

// case: a_recording_has_the_switches_that_its_tracepoint_has
// command: for file in workloads.dat sched.perf; do corescope -q --strict "$SCRIPT" --replay recordings/$file; done
global @differ, @all;
tracepoint:sched:sched_switch { @all++; if (args.next_pid != 0) { @differ[args.next_comm]++; } }
thread:on_cpu { @differ[args.name]--; }
cpu:switch { @all--; }
end { for ($name, $count : @differ) { if ($count != 0) { print($name); } } print((@all, len(@differ) > 5)); }
// expect-count ^\(0, true\)$: 2
// expect-count .: 2

// case: exec_from_a_thread_in_a_recording_is_no_loss
// needs: guest program:perf
// command: cd $SCRATCH; perf record -q -N --no-bpf-event --synth=no -a -o exec.data -e sched:sched_switch \
// command:   -e 'sched:sched_wakeup*' -e sched:sched_process_exec -- thread_exec --ms 20 -- sleeper --times 2 >/dev/null
// command: corescope -q --strict "$SCRIPT" --replay exec.data
global @first_tid;
thread:found { @first_tid[args.thread] = args.tid; }
thread:ended /args.name == "sleeper"/ { printf("changed its tid: %d\n", @first_tid[args.thread] != args.tid); }
// expect: changed its tid: 1

// case: missed_switches_are_a_loss_of_every_tool
// A recording of one process has its switches out, and none in.
// needs: root program:perf
// command: cd $SCRATCH; unshare -m perf record -q -N -e sched:sched_switch -o half.data -- sleeper --times 50 --ms 2
// command: for tool in cputop schedule schedwhy runqlat; do corescope --strict $tool --replay half.data >/dev/null; echo "status $?"; done
// expect-count ^status 3$: 4
// expect-stderr-count ^warning: perf has recorded only some threads: 4
// expect-stderr-count ^\S+(cputop|schedule|runqlat).cs:\d+: warning: \d+ times, .* was missed.* in doubt, or [\d.]+%: 3
