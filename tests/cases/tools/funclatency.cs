// Known answers for scripts/funclatency.cs.
// needs: root

// case: a_function_of_a_program
// command: scripts/funclatency.cs -b functions nap -c 'functions --calls 4 --nap-ms 140'
// expect: @nsecs[nap]:
// expect-regex: ^\[128M, 256M\) +4 
// expect-sum ) : 4

// case: nested_calls_keep_their_own_start
// target: functions --calls 3 --nap-ms 140
// command: scripts/funclatency.cs -b functions '*n*' -p $TARGET | grep -A1 'nap\]\|run_round\]'
// expect-count ^\[128M, 256M\) +3 : 2

// case: a_function_of_the_kernel
// needs: kprobes
// beside: while :; do sleeper; done
// command: scripts/funclatency.cs do_nanosleep -c 'sleeper --times 4 --ms 190'
// expect: @nsecs[do_nanosleep]:
// expect-regex: ^\[128M, 256M\) +4 
// expect-sum ) : 4

// case: no_function
// command: scripts/funclatency.cs
// expect-error: usage: funclatency.cs
// expect-status: 2

// case: after_an_exception
// needs: program:g++
// command: cd $SCRATCH; cp -r $OLDPWD/tests/cases/binaries/data .; source data/exits.sh; build g++ -O2
// command: $OLDPWD/scripts/funclatency.cs -b ./exits unwinds -c './exits 1'
// expect-regex: ^\[(128M, 256M|256M, 512M)\) +1 
// expect-sum ) : 1
