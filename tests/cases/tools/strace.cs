// strace.cs, beside strace and on workloads with known answers.
// needs: root

// case: the lines of git are those of strace
// needs: program:strace program:git program:python3
// command: cd $SCRATCH/data && git init -q repo && echo text > repo/file && git -C repo add file
// command: git -C repo -c user.name=test -c user.email=test@localhost commit -qm first
// command: python3 like_strace.py $(command -v git) -C repo log -p
// expect-range same: 100..
// expect: different: 0

// case: the lines of python are those of strace
// needs: program:strace program:python3
// command: cd $SCRATCH/data && python3 like_strace.py /usr/bin/python3 many_calls.py
// expect-range same: 300..
// expect: different: 0

// case: a path that is not in memory at the entry is read at the exit
// command: corescope strace.cs --strict --trace openat -c untouched
// expect-regex: ^\[pid +\d+\] openat\(AT_FDCWD</.*>, "/dev/null", O_RDONLY\|O_NOCTTY\) = \d</dev/null> <0\.\d{6}>$
// expect-absent: mmap(

// case: so is a program that is not in memory when it is run
// needs: program:python3
// command: cd $SCRATCH/data && corescope strace.cs --strict --trace execve -c 'python3 untouched_exec.py'
// expect-regex: execve\("/bin/true", \["true", "word"\], NULL\) = 0 <

// case: odd calls, and an exec by a second thread
// command: corescope strace.cs --strict -c 'odd_calls --calls 3 -- /bin/true word'
// expect-count close\(-7\) = -1 EBADF \(Bad file descriptor\): 3
// expect-count syscall_0x186a0\(.*\) = -1 ENOSYS: 3
// expect-regex: execve\("/bin/true", \["/bin/true", "word"\], .*\) = 0 <\d
// expect-regex: exit_group\(0\) = \?$
// expect-contains: +++ exited with 0 +++

// case: only failed calls, as JSON
// command: corescope strace.cs -q -f json --failed --trace 'open*' -c 'opener --times 3 /nonexistent /dev/null' |
// command:   jq -r 'select(.type == "row").data | "\(.comm) \(.name) \(.result) \(.errno) \(.ns > 0) \(.call)"'
// expect-count ^opener openat -2 2 true openat\(AT_FDCWD.*"/nonexistent", .* = -1 ENOENT: 3
// expect-absent: /dev/null

// case: only slow calls, with their stacks
// command: corescope strace.cs --ms 20 --stack --trace '*sleep,getppid' -c 'functions --calls 2 --nap-ms 30'
// expect-count nanosleep\(.*tv_nsec=\d+.* = 0 <: 2
// expect-count ^ +main\+: 2

// case: quick calls are not slow
// command: corescope strace.cs --ms 20000 -c 'getppid --calls 10'
// expect-absent: getppid(

// case: longer buffers, and entries
// command: corescope strace.cs -s 40 --entries --trace write -c '/bin/echo 0123456789012345678901234567890123456789more'
// expect-regex: write\(1<.*, "(0123456789){4}"\.\.\., 45\) <unfinished \.\.\.>$
// expect-regex: write\(1<.*, "(0123456789){4}"\.\.\., 45\) = 45 <

// case: a process that is already waiting
// command: mkfifo $SCRATCH/pipe $SCRATCH/lines; exec 5<>$SCRATCH/pipe; head -c 2 <&5 >/dev/null & waiter=$!
// command: until grep -qs pipe /proc/$waiter/wchan; do sleep 0.01; done
// command: corescope strace.cs -q -p $waiter | while read -r line; do echo "$line"; [[ $line != *unfinished* ]] || echo a >&5; done
// expect-regex: read\(0, 0x[0-9a-f]+, 2\) <unfinished \.\.\.>$
// expect-regex: read\(0</.*/pipe>, "a\\n", 2\) = 2 <unavailable>$

// case: a replay prints the same lines, and can pick among them
// command: cd $SCRATCH/data && corescope strace.cs -q --record run.rec -c 'opener /nonexistent' > live
// command: corescope strace.cs -q --replay run.rec | diff - live && corescope strace.cs --replay run.rec --failed --trace openat
// expect-count "/nonexistent".* ENOENT: 1
// expect-absent: mmap(

// case: a call that does not exist
// command: corescope strace.cs --trace opnat -c true
// expect-error: did you mean `openat`
