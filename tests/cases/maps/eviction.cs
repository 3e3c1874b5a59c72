// lruhash(N) holds N keys, however many CPUs write it, and evicts those not used lately.
// needs: root
// kernels: all

// case: it holds all of N keys from two CPUs
// needs: two-cpus
// workload: getppid --threads 2 --spread 2 --calls 500
let @m = lruhash(1000);
global @next;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[@next++] = count(); }
end { print(len(@m)); clear(@m); }  // expect: 1000

// case: it keeps the newest N
// workload: getppid --calls 100
let @m = lruhash(3);
global @next;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[@next++] = comm; }
// expect: @m[97]: getppid
// expect: @m[98]: getppid
// expect: @m[99]: getppid
// expect-nothing-else:
// expect-stderr-absent: lost

// case: keys that are written or read outlive a stream of others
// workload: getppid --calls 1000
let @m = lruhash(10);
global @next;
begin { @m[-2] = 5; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @m[-1] += @m[-2]; @m[@next++] = 1; }
end { print((@m[-1], len(@m))); clear(@m); }  // expect: (5000, 10)
