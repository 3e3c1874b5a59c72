// -f pprof, read back by Go's pprof.
// needs: root program:go
// command: cd $SCRATCH; corescope -f pprof -o out.pb.gz -c 'functions --calls 7' $SCRIPT; gzip -t out.pb.gz

// case: stacks_and_labels
// command: go tool pprof -traces out.pb.gz
usdt:functions:round /pid == cpid/ { @calls[comm, ustack(2), 1 + 1] = count(); }
// expect: Type: calls
// expect: comm:  functions
// expect: key2:  2
// expect: 7   run_round
// expect: main

// case: named_key_with_the_kernel_on_top
// command: go tool pprof -traces out.pb.gz | tr -s ' \n' ' '
tracepoint:sched:sched_process_exit /pid == cpid/ { @[(who = "me", user = ustack(1), kernel = kstack)] = count(); }
// expect-regex: who: me 1 .*do_exit .* _[eE]xit -

// case: each_map_is_a_kind_of_value
// command: for kind in calls wait_usecs; do go tool pprof -top -sample_index=$kind out.pb.gz; done
usdt:functions:round /pid == cpid/ { @calls[ustack(1)] = count(); @wait_usecs[ustack(1)] = sum(2000); }
interval:ms:1 { print(@calls); clear(@calls); }
// expect-regex: ^\s+7\s+100%.* run_round$
// expect-regex: ^\s+14ms\s+100%.* run_round$

// case: no_samples
// command: go tool pprof -raw out.pb.gz
usdt:functions:round /pid == 1 && cpid == 1/ { @[ustack] = count(); }
// expect: samples/count

// case: not_to_a_terminal
// needs: program:script
// command: script -qec "corescope -f pprof -c true $SCRIPT" /dev/null
usdt:functions:round /pid == cpid/ { @[ustack(1)] = count(); }
// expect-contains: a pprof profile is binary
// expect-status: 1
