// Attaching needs no mounted tracefs, and copes with resource limits and with many probes.
// needs: root

// case: tracefs is not mounted
// kernels: all
// command: unshare -m bash -c 'umount -a -t tracefs,debugfs; corescope "$SCRIPT" -c getppid
// command:   echo "mounts: $(grep -c tracefs /proc/mounts)"'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = count(); }
// expect: @: 1000
// expect: mounts: 0

// case: locked memory is limited
// command: ulimit -l 64; setpriv --bounding-set -sys_resource corescope "$SCRIPT" -c getppid
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[comm] = count(); }
// expect: @[getppid]: 1000
// expect-stderr-count .: 1

// case: a low soft limit on descriptors
// command: ulimit -Sn 24; corescope "$SCRIPT" -c 'bash -c "ulimit -Sn; exec getppid"'
tracepoint:syscalls:sys_enter_getppid, tracepoint:timer:hrtimer_*, tracepoint:signal:* /pid == cpid/ {
  @[probe, comm] = count();
}
// expect: 24
// expect: @[tracepoint:syscalls:sys_enter_getppid, getppid]: 1000

// case: a low hard limit on descriptors
// command: ulimit -n 24; corescope "$SCRIPT" -c getppid
tracepoint:sched:* /pid == cpid/ { @[probe] = count(); }
// expect-error: ulimit -n
// expect-stderr-count .: ..3

// case: every system call
// timeout: 10
// during: getppid --calls 77
tracepoint:syscalls:sys_enter_* /comm == "getppid"/ {
  @[probe] = count();
}
// expect-range @[tracepoint:syscalls:sys_enter_getppid]: 77..
