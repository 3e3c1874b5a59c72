// offcputime.cs shows where goroutines wait.
// needs: root program:go
// timeout: 120
// command: tool=$PWD/scripts/offcputime.cs; cd $SCRATCH

// case: the_time_is_what_the_program_has_measured
// command: go build -o waiters data/waiters.go; $tool -f folded --record r -c './waiters 8' >live 2>errors
// command: awk '$1 == "slept" { theirs = $2 } /^waiters;runtime.goexit.*;main.takeNaps;main.nap;time.Sleep / { ours += $NF }
// command:   END { print "percent", int(100 * ours / theirs) }' errors live
// command: grep 'main.stuck;runtime.chanrecv1;runtime.chanrecv ' live | sed 's/.* /stuck /'
// command: $tool -q -f folded --replay r | diff - live && echo "same on its recording"
// command: $tool -q -f folded --threads-only -c './waiters 1' | grep -c 'main.nap;time.Sleep [0-9]' || true
// expect-range percent: 90..100
// expect-range stuck: 300000..
// expect: same on its recording
// expect: 0

// case: goroutines_that_were_blocked_before_the_run
// The program is stripped, and loaded at a random address. Each of three goroutines waits for the whole run.
// command: go build -buildmode=pie -ldflags='-s -w' -o waiters data/waiters.go
// command: exec 3< <(exec ./waiters 0); go=$!; read -ru 3
// command: exec 4< <(exec corescope $SCRIPT -f folded -p $go 2>&1); tracer=$!; read -ru 4
// command: kill -USR1 $go; read -ru 3; kill -INT $tracer; cat <&4; kill $go
goroutine:waited { @waits[args.stack, args.name] = count(); }
// expect-regex: ^waiters;runtime.goexit;main.main.func\d;main.stuck;runtime.chanrecv1;runtime.chanrecv 3$
// expect-regex: ^waiters;runtime.goexit;runtime.main;main.main;main.awaitSignal;runtime.chanrecv1;runtime.chanrecv 1$
// expect-absent: incomplete
