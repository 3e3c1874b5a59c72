// The file: who may read it, where it is written, and what becomes of one that is cut or damaged.
// needs: root
// command: cd $SCRATCH; record() { corescope -q --record "$1" $SCRIPT -c "${2:-getppid --calls 50}"; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @calls = count(); }

// case: only_its_owner_can_read_it
// command: umask 0; echo old >r; ln r other; record r; stat -c %a r; cat other; echo r.*
// expect: 600
// expect: old
// expect: r.*

// case: a_link_is_not_followed
// command: echo precious >victim; ln -s victim r; record r; status=$?; cat victim; exit $status
// expect: precious
// expect-error: cannot record to r: it is a symbolic link

// case: a_run_that_never_starts_keeps_the_old_file
// command: echo old >r; corescope -q --dry-run --record r $SCRIPT -c true; cat r; echo r.*
// expect: old
// expect: r.*

// case: cut_anywhere
// command: record r >/dev/null; size=$(stat -c %s r)
// command: for ((keep = 20; keep < size; keep += size / 12)); do
// command:   head -c $keep r >cut; corescope -q --replay cut $SCRIPT 2>&1 | grep -c 'cut short'
// command: done | sort -u
// command: head -c -1 r >cut; corescope -q --replay cut $SCRIPT
// expect: 1
// expect: @calls: 50
// expect-nothing-else:
// expect-stderr-contains: cut is cut short

// case: damaged_anywhere
// command: record r >/dev/null; size=$(stat -c %s r)
// command: for ((at = 16; at < size; at += size / 12)); do
// command:   cp r bad; printf 'XYZ' | dd of=bad bs=1 seek=$at conv=notrunc status=none
// command:   corescope -q --replay bad $SCRIPT 2>&1
// command: done | sort -u; true
// expect-regex: error: cannot replay bad: it is damaged$
// expect-count .: 1

// case: a_later_version
// command: record r >/dev/null; printf '\2' | dd of=r bs=1 seek=14 conv=notrunc status=none
// command: corescope --replay r $SCRIPT
// expect-error: it is in version 2 of the format

// case: killed
// command: corescope -q --record r $SCRIPT -c 'sh -c "exec getppid --calls 4000000000"' &
// command: until corescope -q --no-warnings --replay r -e "$(grep -o '^tracepoint.*/' $SCRIPT)"' { print("calls"); exit(); }' 2>/dev/null | grep -q calls; do sleep 0.1; done
// command: child=$(cat /proc/$!/task/$!/children); kill -9 $! $child; wait
// command: corescope --replay r --info
// expect-regex: sys_enter_getppid [1-9]
// expect: the file is cut short

// case: a_full_disk
// command: mkdir small; unshare -m bash -c 'mount -t tmpfs -o size=64k none small
// command:   corescope -q --record small/r $SCRIPT -c "getppid --calls 400000"; echo "status $?"; corescope -q --replay small/r $SCRIPT'
// expect: status 1
// expect-stderr-contains: cannot record to small/r: No space left on device
// expect-stderr-contains: small/r is cut short
