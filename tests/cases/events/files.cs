// The `file:` events.
// needs: root

// case: each_kind_of_call
// needs: program:python3
// kernels: all
// command: mkdir $SCRATCH/here; cd $SCRATCH/here
// command: corescope -q --strict $SCRIPT -c "python3 -IS ../data/file_calls.py" | sed -n "s|$PWD|.|; /^file:opened openat .\/one/,\$p"
file:* { printf("%s %s %s %d %d %d %d\n", probe, args.call, args.path, args.offset, args.bytes, args.error, args.took > 0); }
// expect: file:opened openat ./one 0 0 0 1
// expect: file:opened openat ./two 0 0 0 1
// expect: file:written write ./one 0 100 0 1
// expect: file:written writev ./one 100 20 0 1
// expect: file:written pwrite64 ./one 500 7 0 1
// expect: file:read read ./one 30 11 0 1
// expect: file:read pread64 ./one 400 107 0 1
// expect: file:read preadv2 ./one 41 13 0 1
// expect: file:read copy_file_range ./one -1 17 0 1
// expect: file:written copy_file_range ./two -1 17 0 1
// expect: file:synced fsync ./one 0 0 0 1
// expect: file:synced fdatasync ./two 0 0 0 1
// expect: file:opened openat . 0 0 0 1
// expect: file:synced fsync . 0 0 0 1
// expect: file:read read ./two 17 0 9 1
// expect: file:opened openat absent 0 0 2 1
// expect: file:read sendfile ./one -1 19 0 1
// expect-nothing-else:

// case: what_cannot_be_seen_is_a_loss
// needs: x86-64 program:gcc
// command: gcc -o $SCRATCH/uring tests/cases/tools/data/open_by_io_uring.c
// command: for program in $SCRATCH/uring compat_calls; do corescope --strict $SCRIPT -c $program; echo "status $?"; done
file:opened { @ = count(); }
// expect-count status 3: 2
// expect-stderr-contains: through io_uring or AIO
// expect-stderr-contains: a 32-bit system call
