// The paths of open files, and flags by name.

// case: every kind of descriptor is named as /proc names it
// needs: root program:python3
// kernels: all
tracepoint:syscalls:sys_enter_fsync /pid == cpid/ { printf("%d=%s.\n", args.fd, fd_path(args.fd)); }
// command: corescope -q $SCRIPT -o $SCRATCH/traced -c "python3 $SCRATCH/data/descriptors.py $SCRATCH" > $SCRATCH/proc
// command: grep = $SCRATCH/traced | diff - $SCRATCH/proc && wc -l < $SCRATCH/proc
// expect: 11

// case: a path starts at the process's root, and a mount of that root is not the root
// needs: root program:python3
tracepoint:syscalls:sys_enter_fsync /pid == cpid/ { print(fd_path(args.fd)); }
// command: mkdir -p $SCRATCH/jail/again && touch $SCRATCH/jail/file && cd $SCRATCH
// command: unshare -m sh -c 'mount --bind jail jail/again && corescope -q $SCRIPT -c "python3 data/jailed.py"'
// expect: /file
// expect: /again/file

// case: a path that does not fit keeps its end, and is reported
// needs: root
// command: exec 7</proc/sys/kernel/random/boot_id
// command: CORESCOPE_MAX_STRLEN=20 corescope -q -e 'iter:task_file /ctx.task.tgid == cpid && ctx.fd == 7/ { print(file_path(ctx.file)); }' -c true
// expect: ../random/boot_id
// expect-stderr-contains: did not fit

// case: user space gets the same path
// needs: root
// command: corescope -q -e 'begin { print(fd_path(7)); exit(); }' 7</proc/version
// expect: /proc/version

// case: flags
begin {
  print(flag_names("open", 0x80002));
  print(flag_names("prot", 0));
  print(flag_names("epoll", (int32)0x80000001));
  print(flag_names("READ WRITE SYNC=0x10 LAZY", 0x63));
  print(flag_names("READ WRITE", 0));
  exit();
}
// expect: O_RDWR|O_CLOEXEC
// expect: PROT_NONE
// expect: EPOLLIN|EPOLLET
// expect: READ|WRITE|LAZY|0x40
// expect: 0

// case: a misspelt set of flags
begin { print(flag_names("opne", 1)); }
// expect-error: did you mean `open`
