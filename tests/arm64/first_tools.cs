// The other first tools, whose own cases expect the speed of a real processor.
// needs: guest

// case: cpuwalk.cs
// command: scripts/cpuwalk.cs -c 'spinner --cpu 1 --ms 2000'
// expect-range [1, 2): 50..

// case: schedule.cs
// command: scripts/schedule.cs -c 'sleeper --times 4 --ms 500'
// expect-range sleeping:: 1900000..4000000

// case: cputop.cs
// command: scripts/cputop.cs -c 'spinner --ms 1000'
// expect-contains: spinner

// case: tpoint.cs
// target: getppid --threads 3 --calls 2
// command: scripts/tpoint.cs -p $TARGET syscalls:sys_exit_getppid 'ret > 0'
// expect-count sys_exit_getppid: 0x: 6
