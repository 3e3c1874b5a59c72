// A large script is compiled in several parts, one for each CPU that corescope may use. It must do
// the same as in one part, which is what `taskset` leaves it.
// needs: root two-cpus
fn make_large() { unroll(12) { @padding[nsecs & 1, comm] = count(); } }
end { clear(@padding); }

// case: parts share each kind of map
// kernels: all
// command: for cpus in 0 0,1; do taskset -c $cpus corescope -q $SCRIPT -c 'getppid --calls 100' | grep . | paste -s; done
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  make_large();
  @of_thread[tid] = 3;
  @keyless++;
  @keyed[comm] += 1;
  @per_cpu = count();
}
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ {
  make_large();
  @keyed[comm] += @of_thread[tid];
  delete(@of_thread, tid);
  @per_cpu = count();
  if (++@keyless == 200) { printf("last call\n"); }
}
end { clear(@of_thread); }
// expect-count ^last call\t@keyed\[getppid\]: 400\t@keyless: 200\t@per_cpu: 200$: 2

// case: both kinds of stack walker, together and apart
// kernels: all
// command: for cpus in 0 0,1; do taskset -c $cpus corescope -q $SCRIPT -c 'getppid --calls 3'; done
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { make_large(); @own = min(len(ustack) > 2); }
iter:task /task_pid(ctx.task) == cpid/ { make_large(); @other = min(len(ustack) > 2); }
// expect-count ^@own: 1$: 2
// expect-count ^@other: 1$: 2

// case: a long firing stays whole when one of another part interrupts it
// command: corescope -q $SCRIPT -c 'getppid --cpu 0 --calls 300' 2>/dev/null | awk '
// command:   NF == 0 { next }
// command:   $2 != (count + 0) || ($2 > 0 && $1 != kind) { ++broken }
// command:   { kind = $1; count = ($2 + 1) % 1000; if (count == 0) ++whole[kind] }
// command:   END { print "broken:", broken + 0; print "calls:", whole["call"] + 0; print "samples:", whole["sample"] + 0 }'
config = { perf_rb_pages = 16384 }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  make_large();
  for ($i : 0..1000) { printf("call %d %d %d %d\n", $i, nsecs, nsecs, nsecs); }
}
profile:hz:999 /pid == cpid && @samples++ < 100/ {
  make_large();
  for ($i : 0..1000) { printf("sample %d %d %d %d\n", $i, nsecs, nsecs, nsecs); }
}
end { clear(@samples); }
// expect: broken: 0
// expect: calls: 300
// expect-range samples: 1..
