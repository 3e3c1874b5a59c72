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

// `futex_waitv` waits for a list of locks, whose entries have 24 bytes with the address in the middle.
fn has_list() { return current_syscall == syscall_number("futex_waitv"); }
fn listed_lock($index) { return *(uint64 *)(syscall_argument(0) + 24 * $index + 8); }

// Whether the task's system call waits for the lock, or the list, in its first argument.
fn is_wait($task) {
  if (has_list || current_syscall == syscall_number("futex_wait")) { return true; }
  // After a stop, `restart_syscall` resumes a wait that has a timeout. It resumes sleeps and polls too.
  $saved = $task.restart_block.futex;
  $is_resumed = current_syscall == syscall_number("restart_syscall") && $saved.uaddr >= 4096 &&
                $saved.uaddr == syscall_argument(0) && $saved.val == (uint32)syscall_argument(2);
  if (current_syscall != syscall_number("futex") && !$is_resumed) { return false; }
  // WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI and LOCK_PI2. The higher bits are flags.
  $op = syscall_argument(1) & 0x7f;
  return $op == 0 || $op == 6 || $op == 9 || $op == 11 || $op == 13;
}

fn account($wait, $releaser) {
  $took = nsecs - $wait.since;
  @locks[$wait.lock] = stats($took);
  @longest[$wait.lock] = max($took);
  @waiters[(lock = $wait.lock, name = $wait.name, stack = $wait.stack)] = stats($took);
  @releasers[(lock = $wait.lock, name = $releaser.name, stack = $releaser.stack)] = stats($took);
}

fn end_wait() {
  account(@waiting[tid(init)], @woken_by[tid(init)]);
  delete(@waiting, tid(init));
  delete(@woken_by, tid(init));
}

// A thread that is already waiting has had its call restarted.
tracepoint:syscalls:sys_enter_futex*, tracepoint:syscalls:sys_enter_restart_syscall
/is_target(curtask) && is_wait(curtask) && !has_key(@waiting, tid(init))/ {
  $lock = (process = pid, address = has_list ? listed_lock(0) : syscall_argument(0));
  @waiting[tid(init)] = (lock = $lock, since = nsecs, name = comm, stack = ustack, was_interrupted = false);
}

// A thread that was asleep before the run counts from its start. Its list cannot be read from here.
iter:task /!has_cpid && is_target(ctx.task) && ctx.task.mm != 0 && is_wait(ctx.task) && !ctx.task.on_cpu/ {
  $task = ctx.task;
  $lock = (process = task_pid($task), address = syscall_argument(0));
  $wait = (lock = $lock, since = nsecs, name = $task.comm, stack = ustack, was_interrupted = false);
  // It may have woken while its stack was read. The state 1 is that of a sleep.
  if (($task.__state & 1) != 0 && !has_key(@waiting, (uint32)$task.pid)) { @waiting[(uint32)$task.pid] = $wait; }
}

// This fires in the thread that does the waking. Outside the target, only its name is taken.
rawtracepoint:sched_waking /has_key(@waiting, (uint32)args.p.pid)/ {
  $woken = (uint32)args.p.pid;
  if (is_target(curtask)) {
    @woken_by[$woken] = (name = comm, stack = ustack);
  } else {
    delete(@woken_by, $woken);
    @woken_by[$woken].name = comm;
  }
}

tracepoint:syscalls:sys_exit_futex*, tracepoint:syscalls:sys_exit_restart_syscall /has_key(@waiting, tid(init))/ {
  // After a timeout or a signal, whoever happened to wake the thread released nothing.
  if (args.ret < 0) { delete(@woken_by, tid(init)); }
  if (has_list) { @waiting[tid(init)].lock.address = listed_lock(args.ret > 0 ? args.ret : 0); }
  // From -512 on, a signal has come and the call may be restarted. EAGAIN, which is -11, means that
  // the lock changed before the thread could go to sleep.
  if (args.ret <= -512) {
    @waiting[tid(init)].was_interrupted = true;
  } else if (args.ret == -11 && !@waiting[tid(init)].was_interrupted) {
    delete(@waiting, tid(init));
  } else {
    end_wait();
  }
}

// The wait is not resumed if the signal runs a handler, or ends the thread.
rawtracepoint:signal_deliver /(uint64)args.ka.sa.sa_handler > 1 && has_key(@waiting, tid(init))/ { end_wait(); }
rawtracepoint:sched_process_exit /has_key(@waiting, tid(init))/ { end_wait(); }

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
}
