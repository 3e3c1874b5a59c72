// Remembers what each watched thread has done lately, so that spans.cs can look back when a span was slow.
//
// A thread's past is a chain of slices, from the newest to the oldest, with no gaps. A wait links to the
// chain of the thread that ended it, and a wait for a CPU links to that CPU's chain of holders.
//
//   client:  on a CPU <-- waits for a thread <------------------------------- on a CPU
//                                 | link
//   server:       on a CPU <-- waits for a disk <-- on a CPU
//
// All slices share one ring, so memory does not grow, and a thread that has ended can still be followed.

const __keeps_history = !replaying && (is_handled("span:part") || is_handled("span:explained"));

// A slice has a number that is never used again. Its fields are in arrays, which cost far less than a hash.
const __SLICES = 131072;
let @__slice_thread = hash(__SLICES);
let @__slice_start = hash(__SLICES);
let @__slice_end = hash(__SLICES);
let @__slice_activity = hash(__SLICES);
let @__slice_previous = hash(__SLICES);  // 0 at the start of a chain
let @__slice_waker = hash(__SLICES);     // the thread that ended the wait
let @__slice_link = hash(__SLICES);      // the newest slice of that thread, or of the CPU, at that time
let @__slice_call = hash(__SLICES);      // the system call of a wait, or -1
let @__slice_object = hash(__SLICES);    // the address of its futex, or the number of its peer
let @__slice_stacks = hash(__SLICES);    // the number of its stacks, or 0
macro __at(slice) { slice & 131071 }

// Each CPU takes a block of numbers at a time, so that CPUs seldom write the same memory.
const __BLOCK = 64;
global @__blocks_taken, @__next_slice;

// A slice that ends while no span is open cannot be a part of one, so it is not stored, and has this number. A walk
// meets it only in a thread that has been on a CPU ever since.
const __UNNEEDED = 1;

fn __slices_since($slice) { return (int64)((@__blocks_taken + 1) * __BLOCK - $slice); }
fn __is_slice_kept($slice) { return $slice >= __BLOCK && __slices_since($slice) < __SLICES - 1024; }

fn __add_slice($thread, $start, $activity, $previous) {
  $slice = (uint64)@__next_slice[cpu];
  // A quiet CPU gives up its block before the ring comes round to it.
  if ($slice % __BLOCK == 0 || __slices_since($slice) > __SLICES / 4) { $slice = (uint64)(++@__blocks_taken * __BLOCK); }
  @__next_slice[cpu] = $slice + 1;
  @__slice_thread[__at($slice)] = (uint64)$thread;
  @__slice_start[__at($slice)] = (uint64)$start;
  @__slice_end[__at($slice)] = firing_time;
  @__slice_activity[__at($slice)] = $activity;
  @__slice_previous[__at($slice)] = (uint64)$previous;
  @__slice_stacks[__at($slice)] = (uint64)0;
  return $slice;
}

// Who a thread is. This outlives the thread, as its slices do. `process` is for one that is not watched yet.
let @__identities = lruhash(8192);

fn __identify($task) {
  $thread = __thread_or_idle($task);
  $name = $task.pid != 0 ? $task.comm : "(idle)";
  if (@__identities[$thread].name != $name) {
    @__identities[$thread] = (tid = task_tid($task), pid = task_pid($task), name = $name, process = (uint32)$task.tgid);
  }
  return $thread;
}

// ---- Stacks and peers, which are too large to keep for every slice. Each has a small ring of its own.

const __STACKS = ncpus > 8 ? 16384 : 4096;
const __PEERS = 1024;
let @__stacks = hash(__STACKS);
let @__stack_digests = hash(16384);  // of the innermost user frames
let @__peers = hash(__PEERS);
global @__stacks_taken, @__peers_taken;

// A kernel thread makes no system calls.
fn __current_call() { return curtask.mm != 0 ? max(current_syscall, -1) : -1; }

fn __take_stacks($slice) {
  $number = (uint64)++@__stacks_taken;
  $user = ustack;
  $digest = (uint64)0;
  $frame = 0;
  unroll(12) { $digest = $digest * 31 + $user[$frame++]; }
  @__stack_digests[$number & 16383] = $digest;
  @__stacks[$number % __STACKS] = (user = $user, kernel = kstack(32), is_kept = true, call = __current_call());
  @__slice_stacks[__at($slice)] = $number;
}

// Whether two waits are known to have been at the same place in the program.
fn __is_same_place($one, $other) {
  $first = @__slice_stacks[__at($one)];
  $second = @__slice_stacks[__at($other)];
  if ($first == 0 || $second == 0 || @__stacks_taken - min($first, $second) >= 16384) { return false; }
  return @__stack_digests[$first & 16383] == @__stack_digests[$second & 16383];
}

fn __take_peer($socket) {
  $number = (uint64)++@__peers_taken;
  @__peers[$number % __PEERS] = remote_address($socket);
  return $number;
}

// Where such a ring has the entry of this number. If it has been overwritten, the result is a key with no entry.
fn __ring_key($number, $taken, $size) { return $number != 0 && $taken - $number < $size ? $number % $size : $size; }

// ---- The chains of the CPUs. A timer looks at who has each CPU, so other tasks' switches cost nothing.

global @__newest_holder;  // by CPU, a slice
global @__holder_seen_at;

// The current task has had the CPU since the last look, or since `$earliest` if that is later.
fn __note_holder($earliest) {
  $newest = (uint64)@__newest_holder[cpu];
  $thread = __identify(curtask);
  if (!__is_slice_kept($newest) || @__slice_thread[__at($newest)] != $thread) {
    @__newest_holder[cpu] = __add_slice($thread, max(@__holder_seen_at[cpu], $earliest), HoldingCpu, $newest);
  }
  @__holder_seen_at[cpu] = firing_time;
}

// ---- The chains of the threads.

// Each watched thread has a row of these arrays, for the slice that has not ended yet.
const __ROWS = 16384;
let @__row_owner = hash(__ROWS);
let @__row_claims = hash(__ROWS);
let @__open_since = hash(__ROWS);
let @__open_state = hash(__ROWS);
let @__open_cpu = hash(__ROWS);
let @__open_call = hash(__ROWS);
let @__open_futex = hash(__ROWS);
let @__newest_slice = hash(__ROWS);
let @__last_wait = hash(__ROWS);  // the slice of the sleep that it is coming back from, or 0
// For a sleep, what has begun to end it: an Activity, and the waker and its newest slice, or the peer.
let @__woken_by = hash(__ROWS);
let @__woken_by_whom = hash(__ROWS);
let @__woken_by_link = hash(__ROWS);
macro __in(row) { row & 16383 }

// A thread has the row that its tid picks, unless another has taken that. Row 0 stands for none.
global @__other_rows;

fn __row_of($thread) {
  return __unlikely(@__row_owner[__in($thread)] != $thread) ? (uint64)@__other_rows[$thread] : __in($thread);
}

// Of two CPUs that want one row, only one sees the count at 0.
fn __claim_row($thread) {
  for ($try : 0..64) {
    $row = __in($thread + (uint64)$try * 257);
    if ($row == 0 || @__row_claims[__in($row)]++ != 0) { continue; }
    @__row_owner[__in($row)] = $thread;
    if ($try != 0) { @__other_rows[$thread] = $row; }
    return $row;
  }
  lose("history_full", "there were too many threads to keep the history of another");
  return (uint64)0;
}

fn __newest_slice_of($thread) {
  $row = __row_of($thread);
  return $row != 0 ? (uint64)@__newest_slice[__in($row)] : 0;
}

// Ends the open slice of a thread that is awake, and opens one in the new state.
fn __turn($thread, $row, $state, $cpu) {
  $slice = __is_any_span_open ? __close_turn($thread, $row) : __UNNEEDED;
  __open_slice_after($slice, $row, $state, $cpu);
  return $slice;
}

fn __close_turn($thread, $row) {
  $was = @__open_state[__in($row)];
  $since = @__open_since[__in($row)];
  $activity = $was == Running ? OnCpu : $was == Throttled ? ForQuota : $was == OverBudget ? ForBudget :
              $was == Preempted || $was == WaitingAfterWakeup ? ForCpu : ForUnknown;
  $slice = __add_slice($thread, $since, $activity, @__newest_slice[__in($row)]);
  if ($activity != OnCpu) {
    $queue = @__open_cpu[__in($row)];
    $has_holders = @__holder_seen_at[__cpu_index($queue)] > $since;
    @__slice_link[__at($slice)] = $has_holders ? (uint64)@__newest_holder[__cpu_index($queue)] : 0;
    @__slice_call[__at($slice)] = -1;
    @__slice_object[__at($slice)] = (uint64)0;
  }
  return $slice;
}

fn __open_slice_after($slice, $row, $state, $cpu) {
  @__newest_slice[__in($row)] = $slice;
  @__open_since[__in($row)] = firing_time;
  @__open_state[__in($row)] = $state;
  @__open_cpu[__in($row)] = (uint32)$cpu;
}

thread:found, thread:renamed /__keeps_history/ {
  @__identities[args.thread] = (tid = args.tid, pid = args.pid, name = args.name, process = (uint32)0);
}

// A chain starts with an empty slice, so that a wait can link to a thread that has not left its CPU yet.
thread:found /__keeps_history/ {
  $row = __row_of(args.thread) ?: __claim_row(args.thread);
  __open_slice_after(__add_slice(args.thread, firing_time, OnCpu, 0), $row, args.state, args.cpu);
  @__open_call[__in($row)] = -1;
  @__open_futex[__in($row)] = (uint64)0;
  @__last_wait[__in($row)] = (uint64)0;
  @__woken_by[__in($row)] = ForUnknown;
}

thread:off_cpu /__keeps_history/ {
  // Without this, the end of each of its turns would count towards the next task.
  if (args.ran >= 50us && args.tid == tid) { __note_holder(firing_time - (uint64)args.ran); }
  $row = __row_of(args.thread);
  __turn(args.thread, $row, args.state, args.cpu);
  // After a missed switch, this fires in another thread.
  $call = !args.is_runnable && args.tid == tid ? __current_call() : -1;
  @__open_call[__in($row)] = $call;
  @__open_futex[__in($row)] = $call == syscall_number("futex") ? syscall_argument(0) : 0;
}

thread:woken /__keeps_history/ {
  $row = __row_of(args.thread);
  $slice = __is_any_span_open ? __close_wait(args.thread, args.pid, $row) : __UNNEEDED;
  @__woken_by[__in($row)] = ForUnknown;
  __open_slice_after($slice, $row, args.state, args.cpu);
  @__last_wait[__in($row)] = $slice;
}

thread:throttled /__keeps_history/ { __turn(args.thread, __row_of(args.thread), args.state, args.cpu); }

thread:migrated /__keeps_history && __is_queued(__record_of(args.thread))/ {
  $row = __row_of(args.thread);
  __turn(args.thread, $row, @__open_state[__in($row)], args.cpu);
}

thread:on_cpu /__keeps_history/ {
  // The current task is still the one that leaves. It is not worth naming for a short wait.
  if (args.waited >= 50us && args.tid != tid) { __note_holder((uint64)0); }
  __turn(args.thread, __row_of(args.thread), Running, args.cpu);
}

thread:ended /__keeps_history/ {
  $row = __row_of(args.thread);
  delete(@__other_rows, args.thread);
  @__row_owner[__in($row)] = (uint64)0;
  @__row_claims[__in($row)] = 0;
  __stop_watching(args.thread & 0x3fffff);  // the key ends in the tid, and a process has that of its first thread
}

// A sample ends a slice, and gives it the stacks.
profile:hz:997 /__keeps_history/ {
  __note_holder((uint64)0);
  if (!__is_any_span_open || !__is_followed(curtask)) { return; }
  $thread = thread_key(curtask);
  $row = __row_of($thread);
  if ($row != 0 && @__open_state[__in($row)] == Running) {
    $slice = __close_turn($thread, $row);
    __open_slice_after($slice, $row, Running, cpu);
    __take_stacks($slice);
  }
}

// A thread comes back to a CPU with the stacks that it left with, and by then the length of its wait is
// known. So the many waits that cannot matter cost no stacks.
fn __resume() {
  if (!__is_any_span_open) { return; }
  // The switch has worked out which thread this is, unless it was missed.
  $thread = __is_last_task(curtask) ? (uint64)@__thread_on[cpu] : __is_followed(curtask) ? thread_key(curtask) : 0;
  if ($thread == 0) { return; }
  $row = __row_of($thread);
  $slice = (uint64)@__last_wait[__in($row)];
  @__last_wait[__in($row)] = (uint64)0;
  if (!__is_slice_kept($slice) || @__slice_thread[__at($slice)] != $thread) { return; }
  if (__may_delay_slow_span(@__slice_end[__at($slice)] - @__slice_start[__at($slice)])) { __take_stacks($slice); }
}

const __has_resume_tracepoint = !replaying && has_probe("rawtracepoint:sched_exit_tp");  // since Linux 6.16
rawtracepoint:sched_exit_tp /__keeps_history && __has_resume_tracepoint/ { __resume(); }
kprobe:finish_task_switch /__keeps_history && !__has_resume_tracepoint/ { __resume(); }

// ---- What ends a wait.

// The kernel delivers a packet in a soft interrupt, even over loopback. A packet that comes from this
// machine is the very one that its sender has just queued on this CPU. These are by CPU.
global @__queued_packet, @__packet_sender, @__receiving_socket, @__is_packet_local;

rawtracepoint:netif_rx /__keeps_history && !in_interrupt/ {
  @__queued_packet[cpu] = (uint64)arg0;
  @__packet_sender[cpu] = curtask;
}

rawtracepoint:tcp_probe /__keeps_history && in_interrupt/ {
  @__receiving_socket[cpu] = (uint64)arg0;
  @__is_packet_local[cpu] = (uint64)arg1 == @__queued_packet[cpu];
}

// The answer to `connect` does not pass the probe above.
rawtracepoint:inet_sock_set_state /__keeps_history && (int32)arg1 == TCP_SYN_SENT && in_interrupt/ {
  @__receiving_socket[cpu] = (uint64)arg0;
  @__is_packet_local[cpu] = false;
}

rawtracepoint:softirq_exit /__keeps_history && (uint32)arg0 == NET_RX_SOFTIRQ/ {
  @__queued_packet[cpu] = (uint64)0;
  @__receiving_socket[cpu] = (uint64)0;
}

// This is `thread:waking`, but that event would work out its arguments before a predicate could turn it away.
rawtracepoint:sched_waking /__keeps_history && __is_any_span_open && __is_woken_by_other(args.p)/ {
  $row = __row_of(thread_key(args.p));
  $by = __waker_kind();
  $socket = $by == ByInterrupt ? (uint64)@__receiving_socket[cpu] : 0;
  $activity = $by == ByTimer ? ForTimer : ForInterrupt;
  if ($by == ByThread || ($socket != 0 && @__is_packet_local[cpu])) {
    $activity = ForThread;
    $task = $by == ByThread ? curtask : @__packet_sender[cpu];
    $waker = thread_key($task);
    $link = __newest_slice_of($waker);
    // A name is needed only if a walk may come here: that of a slow span, or one that looks for new processes.
    if (__is_any_span_old() || $link == 0) { __identify($task); }
    @__woken_by_whom[__in($row)] = $waker;
    @__woken_by_link[__in($row)] = $link;
  } else if ($socket != 0) {
    $activity = ForNetwork;
    @__woken_by_whom[__in($row)] = __is_any_span_old() ? __take_peer($socket) : 0;
  }
  @__woken_by[__in($row)] = $activity;
}

// The kernel's threads that finish a write or commit a journal only pass on what the disk has done.
fn __waits_for_disk($state, $call) {
  $is_syncing = $call == syscall_number("fsync") || $call == syscall_number("fdatasync");
  return $state == DiskIO || ($state == Uninterruptible && $is_syncing);
}

fn __close_wait($thread, $pid, $row) {
  $state = @__open_state[__in($row)];
  $call = @__open_call[__in($row)];
  $futex = @__open_futex[__in($row)];
  $activity = @__woken_by[__in($row)];
  if (__waits_for_disk($state, $call)) { $activity = ForDisk; }
  if ($state == Reclaim) { $activity = ForMemory; }
  if ($state == Stopped) { $activity = ForContinue; }

  $slice = __add_slice($thread, @__open_since[__in($row)], $activity, @__newest_slice[__in($row)]);
  @__slice_call[__at($slice)] = $call;
  @__slice_object[__at($slice)] = $activity == ForNetwork ? @__woken_by_whom[__in($row)] : $futex;
  @__slice_waker[__at($slice)] = @__woken_by_whom[__in($row)];
  @__slice_link[__at($slice)] = @__woken_by_link[__in($row)];
  if ($activity == ForTimer && $futex != 0) { __note_timeout($slice, __futex_key($pid, $futex)); }
  return $slice;
}

// ---- Locks that are taken in a loop of timed waits, as Python's interpreter lock is.
//
// A timer ends each of those waits, yet they are waits for the thread that at last releases the lock. So the
// waits that have timed out on a futex are listed, through their links, and its next release claims them.

global @__timed_out_on, @__newest_timeout;  // in the slot that the futex picks

// A condition variable of glibc takes turns between two neighbouring words.
fn __futex_key($pid, $address) { return (uint64)$pid << 42 ^ $address >> 3; }

fn __note_timeout($slice, $futex) {
  @__slice_link[__at($slice)] = @__timed_out_on[__slot($futex)] == $futex ? (uint64)@__newest_timeout[__slot($futex)] : 0;
  @__timed_out_on[__slot($futex)] = $futex;
  @__newest_timeout[__slot($futex)] = $slice;
}

fn __claim_timeouts($newest) {
  $waker = __identify(curtask);
  $link = __newest_slice_of($waker);
  $slice = $newest;
  $awaited_from = firing_time;
  while (__is_slice_kept($slice) && @__slice_activity[__at($slice)] == ForTimer) {
    $start = @__slice_start[__at($slice)];
    $end = @__slice_end[__at($slice)];
    // The next try follows at once, though it may have to wait for a CPU. After a longer pause, there was none.
    if ($awaited_from > $end + ($end - $start) + 100ms) { break; }
    $older = @__slice_link[__at($slice)];
    if (@__slice_thread[__at($slice)] != $waker) {
      @__slice_waker[__at($slice)] = $waker;
      @__slice_link[__at($slice)] = $link;
      @__slice_activity[__at($slice)] = ForThread;
    }
    $awaited_from = $start;
    $slice = $older;
  }
}

tracepoint:syscalls:sys_enter_futex /__keeps_history && __is_watched(curtask)/ {
  $futex = __futex_key(pid, (uint64)args.uaddr);
  $op = args.op & 0x7f;  // the higher bits are flags
  $is_release = $op == 1 || $op == 10;  // WAKE and WAKE_BITSET
  if (!$is_release || @__timed_out_on[__slot($futex)] != $futex) { return; }
  @__timed_out_on[__slot($futex)] = (uint64)0;
  __claim_timeouts((uint64)@__newest_timeout[__slot($futex)]);
}
