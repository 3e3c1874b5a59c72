// A map keeps every key, or says how many updates it dropped.
// needs: root

// case: five thousand keys
// workload: getppid --calls 5000
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @n++; @keys[@n] = count(); @values[@n] = 1; }
// expect-count ^@keys\[: 5000
// expect-count ^@values\[: 5000
// expect-stderr-count .: 1

// case: more keys than the limit
// kernels: all
// workload: getppid --calls 1000
// flags: --strict
config = { max_map_keys = 100 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @n++; @keys[@n * 7919] = count(); }
// expect-count ^@keys\[: 100
// expect-stderr-regex: capacity.cs:\d+.*\b900\b
// expect-stderr-contains: max_map_keys
// expect-status: 3

// case: counters do not use up the kernel maps that a probe may have
// command: corescope -c 'getppid --calls 3' -e "t:syscalls:sys_enter_getppid /pid == cpid/ { $(seq -f '@n%g++;' 80) $(seq -f '@k%g[tid > 0] = count();' 80) }"
// expect-count ^@[nk].*: 3$: 160
