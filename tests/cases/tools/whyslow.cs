// Known answers for scripts/whyslow.cs. Each cause is planted in 1 request of 500, in a program without frame
// pointers, and `first` repeats the first sentence. The programs run at a real-time priority, or else a wait for a
// CPU would be the true first cause on a busy machine. A host that hides some tasks from BPF can miss the wakeup
// in a request, so where a wakeup matters, three of the five will do.
// needs: root
// timeout: 120
// command: . tests/cases/targets/data/targets.sh; export PATH=$PWD/scripts:$PATH; cd $SCRATCH
// command: first() { awk '{ print } /^[0-9]+ of [0-9]+ slow/ && !seen++ { first = $0 } END { print "first:", first }'; }
// command: planted() { whyslow.cs --ms 30 -b slow_server handle -c "slow_server --realtime 1 --ms 100 --requests 2500 $1" "${@:2}"; }
// command: served() {
// command:   held slow_server --hold --stay 1 --serve 1 --realtime 1 --ms 100 --requests 2500 $1
// command:   trace whyslow.cs --ms 30 -p $pid "${@:2}" >live; kill -CONT $pid; until_stopped $pid; stop; first <live
// command: }

// case: a slow path on the CPU, with its label
// The replay needs none of the options that named the requests.
// command: planted computes --label arg1 --id arg0 --record slow.rec >live; whyslow.cs --ms 30 -n 100 --replay slow.rec | first
// expect-regex: ^\d+ of 2500 requests took 30 ms or more\.$
// expect-count ^Request \d+ took .* in slow_server \d+, from [\d:.]+: (499|999|1499|1999|2499) the slow one$: 5
// expect-regex: ^first: 5 of \d+ slow requests spent \d+ ms on a CPU in slow_path, called by handle\.$

// case: a lock whose holder sleeps, between two probes
// command: whyslow.cs --ms 30 --from uprobe:slow_server:handle --to uretprobe:slow_server:handle \
// command:   -c 'slow_server --realtime 1 --ms 100 --requests 2500 holder-sleeps' | first
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms on table_lock in update_table for holder \d+, which was sleeping in clock_nanosleep, called by nap_with_lock\.$

// case: a lock whose holder computes, in parts that add up
// Each row of the JSON is checked against the rows under it.
// needs: program:jq
// command: planted holder-computes -f json >out; jq -r '.data.sentence? // empty' out | first
// command: jq -r 'select(.type == "row").data | select(.request) | "\(.depth // -1) \(.ns // .took_ns)"' out | awk '
// command:   function close_to(depth) { for (; top >= depth; top--) if (under[top] > 0) { checked++; wrong += (under[top] - ns[top]) ^ 2 > (0.02 * ns[-1]) ^ 2 } }
// command:   BEGIN { top = -2 } { close_to($1); top = $1; ns[top] = $2; under[top] = 0; under[top - 1] += $2 }
// command:   END { close_to(-1); print "checked", checked; print "wrong", wrong }'
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms on table_lock in update_table for holder \d+, which was on a CPU in compute_with_lock
// expect-range checked: 6..
// expect: wrong 0

// case: a neighbour on the same CPU
// command: planted '--cpu 0 neighbour' | first
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms for a CPU, held longest by neighbour \d+\.$
// expect-regex: ^ +(9\d|1\d\d)\.\d+ ms +\d+% +held by neighbour \d+$

// case: a quota
// needs: guest
// kernels: one guest
// command: echo +cpu >$top/cgroup.subtree_control; make_groups capped; echo 20000 200000 >$top/capped/cpu.max
// command: held slow_server --hold --ms 600 --requests 1500 quota; echo $pid >$top/capped/cgroup.procs
// command: trace whyslow.cs --ms 250 -b slow_server handle -p $pid >out; kill -CONT $pid; finish; first <out
// expect-regex: ^first: \d+ of \d+ slow requests spent \d+ ms throttled by a cgroup's CPU quota

// case: fsync
// The scratch folder may be in memory.
// command: folder=$(mktemp -dp /var/tmp); cd $folder
// command: whyslow.cs --ms 1 -b slow_server handle -c 'slow_server --realtime 1 --requests 2500 fsync' | first; rm -r $folder
// With a quick disk, the call's own work takes about as long as its wait, so either can come first.
// expect-regex: ^first: [3-5] of \d+ slow requests \w+ [\d.]+ ms (for a disk|on a CPU) in fsync, called by commit\.$
// expect-regex: ^[3-5] of \d+ slow requests waited [\d.]+ ms for a disk in fsync, called by commit\.$

// case: page faults
// command: planted faults | first
// expect-regex: ^first: 5 of \d+ slow requests spent \d+ ms in page faults in touch_pages, called by handle\.$

// case: a process behind a pipe, in a server that is given by its pid
// command: served pipe
// expect-regex: ^\d+ of 2500 requests took
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms in ask for backend \d+, which was sleeping in clock_nanosleep, called by slow_answer\.$
// expect-absent: overlapped

// case: a process behind TCP that waits for a lock, live and in snapshots
// The server's own questions to the backend are no requests.
// command: served tcp --record slow.rec --keep 60s
// command: whyslow.cs --ms 30 --replay slow.rec | diff - live && echo same
// command: merged=$(sed -nE '/so far/d; s/.*: ([0-9]+) times?, snapshot.* one file serves both.*/\1/p' err)
// command: echo snapshots $(($(ls slow.rec.* | wc -l) + ${merged:-0}))
// command: whyslow.cs --ms 30 --replay slow.rec.1 | grep -c '^Request'  | sed 's/^/in the first /'
// command: whyslow.cs --ms 30 --replay slow.rec -f folded
// command: whyslow.cs --ms 30 --replay slow.rec -f perfetto | grep -o '"ph": *"s"' | wc -l | sed 's/^/arrows /'
// expect-regex: ^\d+ of 2500 requests took
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms in ask for backend \d+, which was waiting on table_lock in update_table for holder \d+, which was sleeping in clock_nanosleep, called by nap_with_lock\.$
// expect: same
// expect-range snapshots: 5..
// expect-range in the first: 1..
// expect-regex: ^slow_server: waiting;_start;.*;handle;ask;.*;backend: waiting;.*;update_table;.*;holder: sleeping;.*;nap_with_lock;.* \d{9}$
// expect-range arrows: 6..

// case: the interpreter lock of Python
// needs: program:python3
// command: whyslow.cs --ms 30 -c '/usr/bin/python3 data/python_lock.py' | first
// expect-regex: ^first: [3-5] of \d+ slow requests waited \d+ ms on Python's interpreter lock for python3 \d+, which was on a CPU in crunch@python_lock\.py:12

// case: a chain through a Unix socket, pipes, TCP and a futex
// Each of the first slow requests may lead to one more process, which is watched from then on. Those are no
// target, and may have ended before their stacks are named.
// kernels: all
// command: planted '--requests 96 --every 12 --ms 500 chain' --ms 400 | first
// expect-regex: ^first: [5-8] of \d+ slow requests waited \d+ ms in ask for first \d+, which was waiting in (ask|read) for second \d+, which was waiting in (ask|read) for backend \d+, which was waiting (on table_lock in update_table|in futex) for holder \d+, which was sleeping in clock_nanosleep(, called by nap_with_lock)?\.$

// case: a packet that no thread has just sent is named by its peer
// A slow queue holds the packets back, as a network would. Both connections are served by one thread.
// needs: program:tc
// command: unshare -n bash -c 'ip link set lo up; tc qdisc add dev lo root tbf rate 16kbit burst 100 limit 10000
// command:   whyslow.cs --ms 20 -c "slow_server --realtime 1 --serve 1 --connections 2 --requests 6 tcp"' | first
// expect-regex: ^first: \d of \d slow requests waited \d+ ms for the network peer 127\.0\.0\.1:\d+ \(not followed\) in read, called by ask\.$
// expect-regex: ^6 requests overlapped in one thread

// case: a request must be named in one way
// command: whyslow.cs --from uprobe:libc:getppid -c true
// expect-error: --from and --to go together
// expect-status: 2

// case: in Go it says what a wait means
// needs: program:go
// command: go build -o waiters $OLDPWD/tests/cases/stacks/data/waiters.go; whyslow.cs --ms 30 -b ./waiters main.nap -c './waiters 1'
// expect: 5 of 5 requests took 30 ms or more.
// expect-regex: ^In Go, a wait in epoll_pwait or futex is an idle thread's\.
