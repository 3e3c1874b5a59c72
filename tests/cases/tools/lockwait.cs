// Known answers for scripts/lockwait.cs, on a program without frame pointers.
// needs: root

// case: waiters_and_releasers
// kernels: all
// command: scripts/lockwait.cs --strict -c 'contender --times 5 --ms 40' > $SCRATCH/out
// command: awk '/^waited/ { own = $2 / 1000 } /^Lock busy_lock/ { seen = $8 } END { print "percent", int(100 * seen / own) }' $SCRATCH/out
// command: awk '/^Lock/ { lock = $2 } /^  [0-9]/ { row = $4 " " $6 } /nobody/ { print lock, row, "by nobody" }
// command:   /^ +(hold_the|want_the|wait_in)/ { sub(/\+.*/, ""); print lock, row, $1 }' $SCRATCH/out
// expect-range percent: 70..100
// expect: busy_lock 5 by want_the_lock
// expect: busy_lock 5 released hold_the_lock
// expect: never_posted 1 by wait_in_vain
// expect: never_posted 1 released by nobody

// case: priority_inheritance
// command: scripts/lockwait.cs -n 1 -c 'contender --times 5 --ms 40 --inherit 1'
// expect-regex: ^Lock busy_lock .* in 5 waits
// expect-count ^Lock: 1
// expect-contains: want_the_lock
// expect-contains: hold_the_lock

// case: a_wait_that_has_not_ended_counts
// target: contender --times 0 --ms 20000
// command: scripts/lockwait.cs -n 1 -p $TARGET --duration 1
// expect-regex: ^Lock never_posted .* in 1 waits
// expect-range the longest: 300..1500

// case: a_wait_from_before_the_run_counts_from_its_start
// kernels: all
// command: contender --times 0 --ms 200000 & trap 'kill $!' EXIT
// command: until grep -qs futex /proc/$!/task/*/wchan && ! grep -qs '^State:.[RD]' /proc/$!/task/*/status; do sleep 0.01; done
// command: scripts/lockwait.cs -p $! --duration 0.5
// command: kill -STOP $!; until grep -q stopped /proc/$!/status; do sleep 0.01; done; kill -CONT $!
// command: scripts/lockwait.cs -p $! --duration 0.5
// expect-count ^Lock never_posted .* in 1 waits: 2
// expect-count wait_in_vain: 2
// expect-range the longest: 100..1500

// case: restarted_waits_and_the_newer_calls
// needs: program:gcc
// command: gcc $SCRATCH/data/odd_waits.c -o program
// command: for way in resumed restarted handled list new; do
// command:   scripts/lockwait.cs --strict -s 0 -c "./program $way" |
// command:     awk -v way=$way '/^address/ { lock = $2 } /^waited/ { own = $2 }
// command:       /^Lock/ { print way, $(NF - 12) == lock, $(NF - 5), "percent", int(100 * $(NF - 8) / own) }'
// command: done
// expect-count ^(resumed|restarted|handled|list|new) 1 1 percent: 5
// expect-range percent: 60..101
