// scripts/triage.cs names planted incidents. `findings` turns its JSON into a line for each finding, in order.
// `incident NAME` plants one of data/incidents.py, and prints the weightiest finding. It passes over waits for a CPU,
// which any process has on a busy machine. With --every-call, the counts do not depend on the calls of other processes.
// needs: root program:python3 program:jq
// timeout: 90
// command: . tests/cases/targets/data/targets.sh; triage=$PWD/scripts/triage.cs; cd $SCRATCH
// command: findings() { jq -r 'select(.type == "row") | .data | if .kind then "\(.kind) \(.name) \(.finding); \(.next)" else empty end'; }
// command: plant() { unshare -n sh -c 'ip link set lo up; exec "$@"' - $triage -T 60 ${watch---every-call} --follow-forks -c "/usr/bin/python3 data/incidents.py $1" "${@:2}"; }
// command: incident() { plant $1 -f json | findings | grep -v ^cpu- | sed -n 1p; }

// case: too many threads for a CPU
// command: plant crowd -f json | findings
// expect-regex: ^cpu-queue .* wait for it, among them spinner \(\d+\); schedwhy.cs -p \d+$

// case: out of descriptors
// command: incident no_files
// expect-regex: ^failing-calls no_files failed 33 calls of openat with EMFILE .*; strace.cs

// case: a full disk, live and replayed, as text
// command: plant disk_full --record rec | tee live && $triage -T 60 --every-call --replay rec | cmp - live
// expect-regex: ^ 80  failing-calls disk_full \(\d+\)$
// expect: failed 10 calls of write with ENOSPC (No space left on device)

// case: failures among frequent calls are found in slices, live and replayed
// command: watch= plant busy_disk_full --record rec | tee live && $triage -T 99 --replay rec | cmp - live
// expect-regex: ^ 80  failing-calls busy_disk_full
// expect-range failed at least: 1..29999
// expect-range they were watched for: 1..99

// case: a storm of short processes
// command: incident fork_storm
// expect-regex: ^short-lived fork_storm started 200 processes that ended within a second, most often true; 0 failed; execsnoop.cs

// case: a crash
// command: incident crasher
// expect: crash crasher was killed by SIGSEGV, 1 in all; exitsnoop.cs

// case: a server that is down
// command: incident refused
// expect: connect-fails refused failed 30 times to connect to 127.0.0.1 port 7002, with ECONNREFUSED; tcpconnect.cs --failed

// case: a server that does not accept
// command: incident deaf_server
// expect-regex: ^accept-queue deaf_server has let 5 connections fill its queue on port 7001

// case: lost packets
// command: incident lossy
// expect-regex: ^retransmits lossy had to send \d+ TCP segments to ::1 again; tcpretrans.cs

// case: a thread that hangs
// command: /usr/bin/python3 data/incidents.py stuck & pid=$!
// command: until [[ -p fifo && -n $(</proc/$pid/task/$pid/children) ]]; do sleep 0.01; done
// command: $triage -T 2 -p $pid -f json | findings; : >fifo
// expect-regex: ^blocked stuck has a thread in an uninterruptible wait, 100% of the time
// expect-count ^[a-z]: 1

// case: an ordinary program has no finding
// command: echo "found: $(incident calm)"
// expect: found:

// case: a healthy machine
// needs: guest
// kernels: one guest
// command: $triage --duration 2
// expect-regex: ^In 2\.\d s, 0\.\d of 2 CPUs were busy\. Healthy

// case: five incidents on one machine
// CPU 1 is left to the hog.
// needs: guest
// kernels: one guest
// command: taskset -pc 0 $$ >/dev/null; echo +cpu +memory >$top/cgroup.subtree_control; make_groups capped tight doomed
// command: echo 5000 100000 >$top/capped/cpu.max; echo 8M | tee $top/{tight,doomed}/memory.max >/dev/null
// command: modprobe null_blk irqmode=2 completion_nsec=60000000; cp $WORKLOADS/spinner hog
// command: held spinner --hold --ms 900000; echo $pid >$top/capped/cgroup.procs
// command: held ./hog --hold --cpu 1 --ms 900000; held disk_io --hold --reads 20000 /dev/nullb0; workloads=("${started[@]}")
// command: trace $triage -T 600 -n 20 -f json -o out; kill -CONT "${workloads[@]}"
// command: inside doomed tail /dev/zero; inside tight dd if=/dev/vda of=/dev/null bs=1M; stop
// command: findings <out | awk '{ print NR, $0 }'; kill -9 "${workloads[@]}"; wait; rmmod null_blk
// expect-regex: ^1 oom-kill tail was killed for lack of memory, .* cgroup \S*doomed
// expect-regex: ^\d memory dd spends \d+% of the time freeing memory, since its cgroup is at its limit
// expect-regex: ^\d throttled spinner ran out of the CPU quota of the cgroup capped in
// expect-regex: ^\d disk-slow disk_io waits most for the slow disk nullb0
// expect-regex: ^\d+ cpu-bound hog has a thread that uses
