// The tools, when a thread calls exec and so takes over the id of its process's first thread.
// needs: root

// case: schedule.cs stops the clock of the old id
// The shell's `times` is the kernel's account of all the CPU time that the process has used.
// command: scripts/schedule.cs -c "thread_exec --ms 200 -- bash -c 'sleep 1; times'" 2>&1 |
// command:   awk '{ print } /^running:/ { traced = $2 } /^0m/ && !used { split($0, t, /[ms]/); used = t[2] + t[4] }
// command:        END { print "percent", int(traced / 1e4 / used) }'
// expect-range percent: 90..125
// expect-count ^\d+ +bash : 1
// expect-count ^\d+ +thread_exec : 1

// case: schedule.cs after the first thread has ended
// command: scripts/schedule.cs -c 'thread_exec --headless 1 --ms 200 -- sleep 1'
// expect-range running:: 195000..300000
// expect-range sleeping:: 995000..1500000

// case: cputop.cs misses no switch
// kernels: all
// command: scripts/cputop.cs -n 1000 -c 'thread_exec --ms 100 -- spinner --ms 300'
// expect-regex: ^thread_exec +\d+ +[1-9]\d*\.\d\d %
// expect-regex: ^spinner +\d+ +[1-9]\d*\.\d\d %

// case: execsnoop.cs shows the process
// command: scripts/execsnoop.cs -c "thread_exec -- sh -c 'echo shell \$\$'" |
// command:   awk '$1 == "shell" { shell = $2 } $4 == "sh" { shown = $2 } END { print shell && shell == shown }'
// expect: 1

// case: opensnoop.cs goes on
// target: thread_exec -- opener --times 3 /no/such/file
// command: scripts/opensnoop.cs -p $TARGET
// expect-count ENOENT +/no/such/file$: 3

// case: runqlat.cs goes on
// target: thread_exec --headless 1 -- sleeper --times 100 --ms 2
// command: scripts/runqlat.cs -p $TARGET | tr ']' ')'
// expect-sum ) : 30..250

// case: syscount.cs times the exec
// target: thread_exec -- true
// command: scripts/syscount.cs -n 100 -p $TARGET | awk '$1 == "execve" { print "longest", int($6) }'
// expect-range longest: 50..

// case: profile.cs and offcputime.cs name the new program's functions
// The first nap may come before the new program's unwind table does, so there is a second.
// command: for tool in profile offcputime; do
// command:   corescope -q $tool -f folded -c 'thread_exec --headless 1 -- functions --calls 2 --spin-ms 300 --nap-ms 50' | sed "s/^/$tool /"
// command: done
// expect-regex: ^profile functions;.*;main;run_round;
// expect-regex: ^offcputime functions;.*;main;run_round;.*nanosleep

// case: funclatency.cs times the kernel function in which the id changes
// A return that had lost its entry would seem to have taken as long as the machine has been up.
// needs: kprobes
// command: scripts/funclatency.cs begin_new_exec -c 'thread_exec -- true'
// expect-regex: ^\[\d+[KM], \w+\) +[12] 
// expect-count ^\[\d+G: 0
