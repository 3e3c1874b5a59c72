// Known answers for scripts/oomkill.cs. The kills are in a memory cgroup of the test's own.
// needs: guest
// command: . tests/cases/targets/data/targets.sh
// command: echo +memory >$top/cgroup.subtree_control; make_groups small; echo 32M >$top/small/memory.max

// case: a_process_dies_of_its_own_request
// kernels: one guest
// command: held memory_hog --hold --megabytes 64; echo $pid >$top/small/cgroup.procs
// command: trace scripts/oomkill.cs -p $pid -f json --record $SCRATCH/r >$SCRATCH/live; kill -CONT $pid; finish; cat $SCRATCH/live
// command: rows() { grep '"row"' | sed 's/, "time": [0-9.]*}$//'; }  # when the line was printed
// command: scripts/oomkill.cs -f json --replay $SCRATCH/r | rows | diff <(rows <$SCRATCH/live) - && echo same
// expect-regex: "pid": ?(\d+), ?"comm": ?"memory_hog", ?"bytes": ?3\d{7},.*"trigger_pid": ?\1,.*"cgroup": ?"small"
// expect-regex: "stack".*fill_memory.*main
// expect-count "row": 2
// expect: same

// case: the_victim_is_not_the_trigger_and_other_kills_are_left_out
// kernels: all
// command: cp $WORKLOADS/memory_hog $SCRATCH/victim; trace scripts/oomkill.cs --cgroup small
// command: inside small bash -c 'ulimit -t 1; exec spinner --ms 100000'
// command: inside small choom -n 1000 -- $SCRATCH/victim --megabytes 20 --spin 1 --cpu 0 &
// command: until (($(<$top/small/memory.current) > 20 << 20)); do sleep 0.1; done
// command: inside small memory_hog --megabytes 16 --cpu 1; wait $!; stop; grep '^oom_kill ' $top/small/memory.events
// expect-regex: ^\S+ +\d+ victim +2\d\.\d MiB +\d+ memory_hog +small$
// expect-regex: ^victim \(\d+\) died at:$
// expect-regex: ^\s+(spin_with|fill)_memory\+
// expect-absent: spinner
// expect: oom_kill 1
