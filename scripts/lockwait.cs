#!/usr/bin/env corescope
// Shows which locks threads wait for, where they wait, and who makes them wait.
//
// A thread that finds a mutex taken sleeps in the system call `futex`, and the thread that releases
// the mutex wakes it. Condition variables, semaphores and joins sleep in the same way, so idle
// workers show up too. A lock that is free, or that is won by spinning, costs nothing and is not seen.
//
//     sudo lockwait.cs -p PID --duration 10
//     sudo lockwait.cs -n 3 -s 1 -c CMD

const limits = "--top must be at least 1, and --stacks at least 0";

/// Show this many locks.
option(-n) top = 5, at_least(1, limits);
/// For each lock, show this many stacks of waiters, and as many of releasers.
option(-s) stacks = 3, at_least(0, limits);

global @waiting;   // by thread
global @woken_by;  // by the thread that was woken
global @locks;
global @longest;
global @waiters;
global @releasers;
global @asleep_at_start;  // by kernel stack

// WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI and LOCK_PI2. The higher bits are flags.
fn is_wait($op) { return $op == 0 || $op == 6 || $op == 9 || $op == 11 || $op == 13; }

fn account($wait, $releaser) {
  $took = nsecs - $wait.since;
  @locks[$wait.lock] = stats($took);
  @longest[$wait.lock] = max($took);
  @waiters[(lock = $wait.lock, name = $wait.name, stack = $wait.stack)] = stats($took);
  @releasers[(lock = $wait.lock, name = $releaser.name, stack = $releaser.stack)] = stats($took);
}

tracepoint:syscalls:sys_enter_futex /is_wait(args.op & 0x7f) && is_target(curtask)/ {
  $lock = (process = pid, address = (uint64)args.uaddr);
  @waiting[tid(init)] = (lock = $lock, since = nsecs, name = comm, stack = ustack);
}

// This fires in the thread that does the waking. Outside the target, only its name is taken.
tracepoint:sched:sched_waking /has_key(@waiting, (uint32)args.pid)/ {
  $woken = (uint32)args.pid;
  if (is_target(curtask)) {
    @woken_by[$woken] = (name = comm, stack = ustack);
  } else {
    delete(@woken_by, $woken);
    @woken_by[$woken].name = comm;
  }
}

tracepoint:syscalls:sys_exit_futex /has_key(@waiting, tid(init))/ {
  // After a timeout or a signal, whoever happened to wake the thread released nothing.
  if (args.ret != 0) { delete(@woken_by, tid(init)); }
  // EAGAIN means that the lock changed before the thread could go to sleep.
  if (args.ret != -11) { account(@waiting[tid(init)], @woken_by[tid(init)]); }
  delete(@waiting, tid(init));
  delete(@woken_by, tid(init));
}

// A wait that began before the run has no known lock. The kernel stack at least tells that there is one.
iter:task /!has_cpid && is_target(ctx.task) && !ctx.task.on_cpu && !has_key(@waiting, (uint32)ctx.task.pid)/ {
  @asleep_at_start[kstack] = count();
}

fn note_earlier_waits() {
  $earlier = 0;
  for ($stack, $threads : @asleep_at_start) {
    if (strcontains(sprintf("%s", $stack), "futex")) { $earlier += $threads; }
  }
  if ($earlier > 0) { notef("Waits from before the run, which only offcputime.cs shows: %d", $earlier); }
}

fn show_stacks(@times, $lock, $role) {
  for ($key, $time : @times[$lock] by $time.total desc limit stacks) {
    row("  {total_ms:%.3f} ms in {waits:%d} waits, {role:%s} {comm:%s}{stack:%s}",
        $time.total / 1000000.0, $time.count, $role, $key.name == "" ? "nobody" : $key.name, $key.stack);
  }
}

end {
  // The longest waits are often those that have not ended.
  for ($thread, $wait : @waiting) { account($wait, @woken_by[$thread]); }
  for ($lock, $time : @locks by $time.total desc limit top) {
    // One variable can hold several locks, so a name does not replace the address.
    $name = sprintf("%s", usym($lock.address, $lock.process));
    row("Lock {lock:%s} at 0x{address:%lx} in process {pid:%d}: "
        "{total_ms:%.3f} ms in {waits:%d} waits, the longest {longest_ms:%.3f} ms",
        $name ~ "0x*" ? "without a name" : $name, $lock.address, $lock.process,
        $time.total / 1000000.0, $time.count, @longest[$lock] / 1000000.0);
    show_stacks(@waiters, $lock, "by");
    show_stacks(@releasers, $lock, "released by");
  }
  note_earlier_waits();
}
