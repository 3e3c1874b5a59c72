// The `call:` events, which make call trees. A script's own probes fire the first three, at the entries and
// returns of functions. When the root of a tree has returned, `call:traced` fires for each call in the
// tree, in the order in which they began.
//
// A tree is a list in that order, in which each call has the index of its caller. The calls under one that
// returns are the last in the list, so cutting the list there drops them all.

/// Fire this in the entry probe of a function, before `call:entered`. It makes the call the root of a tree, unless
/// it is inside one. The tree keeps the calls that are at most `depth` levels below the root and take at least
/// `least` nanoseconds, and with `only_errors` just those that fail.
/// Example: uprobe:libc:getaddrinfo /pid == cpid/ { fire call:root(3, 1ms, false); fire call:entered(); }
event call:root(depth: int64, least: int64, only_errors: bool);

/// Fire this in the entry probe of a function. It adds the call to the current thread's tree, if there is one.
/// Example: uprobe:libc:malloc /pid == cpid/ { fire call:entered(); }
event call:entered();

/// Fire this in the return probe of each function that fires `call:entered`. A `result` from -4095 to -1, in 32 or 64
/// bits, marks the call as failed.
/// Example: uretprobe:libc:malloc /pid == cpid/ { fire call:returned(0); }
event call:returned(result: uint64);

/// One call of a finished tree; the root has the `depth` 0. `has_returned` is false if
/// no return was seen, and `took` then lasts until that became clear. `error` is the errno that the call
/// returned, or 0, and `origin` is the function under it that returned this error first.
/// Example: u:libc:read { fire call:root(0, 1ms, false); fire call:entered(); } ur:libc:read { fire call:returned(0); } call:traced { print(args.took); }
event call:traced(tid: uint32, name: string, function: string, depth: int64, took: int64, has_returned: bool,
                  error: int32, origin: string);

/// In a kretprobe, the register that holds the result, with no type. Unlike `retval`, it is the same code for every
/// function, so a block on thousands of them compiles as fast as on one.
/// Example: uretprobe:libc:getppid /pid == cpid/ { print((int32)raw_retval); }
fn raw_retval() { return (uint64)(__defined(reg("ax")) ? reg("ax") : reg("x0")); }

global @__trees;       // by their owner
global @__tree_calls;  // by owner and index

const __NO_CALL = -1;
macro __is_in_program() { probetype == "uprobe" || probetype == "uretprobe" }

// A goroutine or a thread.
fn __tree_owner() {
  $goroutine = __is_in_program ? call_id().2 : (uint64)0;
  return $goroutine != 0 ? ((uint32)pid(init), $goroutine) : ((uint32)0, (uint64)thread_key(curtask));
}

// Grows with the depth of the stack. The kernel has several stacks, so there all frames count as one.
fn __frame_depth() {
  if (!__is_in_program) { return 0; }
  return call_id().2 != 0 ? (int64)call_id().3 : -(int64)call_id().3;
}

// At a function's entry. One that is jumped to inherits both the frame and this address.
fn __return_address() {
  if (!__is_in_program) { return (uint64)0; }
  return __defined(reg("lr")) ? (uint64)reg("lr") : *(uint64 *)(__caller_stack - 8);
}

fn __error_in($result) {
  $value = $result >> 32 == 0 ? (int64)(int32)$result : (int64)$result;
  return (int32)(is_err($value) ? -$value : 0);
}

fn __report_tree($owner) {
  $tree = @__trees[$owner];
  delete(@__trees, $owner);
  for ($index : 0..$tree.size) {
    $call = @__tree_calls[$owner, $index];
    delete(@__tree_calls, ($owner, $index));
    fire call:traced($tree.tid, $tree.name, $call.function, $call.depth,
                     ($call.until != 0 ? $call.until : (int64)nsecs) - $call.since, $call.has_returned,
                     $call.has_returned ? $call.error : 0, $call.has_returned ? $call.origin : "");
  }
}

// Ends the innermost call. Until then, its `error` and `origin` are those of its last callee that failed.
fn __end_call($owner, $now, $has_returned, $error) {
  $tree = @__trees[$owner];
  $call = @__tree_calls[$owner, $tree.innermost];
  if ($error == 0) { $call.origin = ""; } else if ($error != $call.error) { $call.origin = $call.function; }
  $call.error = $error;
  $call.until = $now;
  $call.has_returned = $has_returned;
  if ($error != 0 && $call.caller != __NO_CALL && @__tree_calls[$owner, $call.caller].error != $error) {
    @__tree_calls[$owner, $call.caller].error = $error;
    @__tree_calls[$owner, $call.caller].origin = $call.origin;
  }
  if ($call.depth <= $tree.deepest && $now - $call.since >= $tree.least && ($error != 0 || !$tree.only_errors)) {
    @__tree_calls[$owner, $tree.innermost] = $call;
  } else {
    for ($index : $tree.innermost..$tree.size) { delete(@__tree_calls, ($owner, $index)); }
    @__trees[$owner].size = $tree.innermost;
  }
  @__trees[$owner].innermost = $call.caller;
  if ($call.caller == __NO_CALL) { __report_tree($owner); }
}

// An exception, a longjmp or a jump through a pointer ends calls unseen. The next entry shows which.
fn __end_abandoned_calls($owner) {
  while (__is_in_program && @__trees[$owner].size > 0) {
    $call = @__tree_calls[$owner, @__trees[$owner].innermost];
    $has_jumped_here = $call.frame == __frame_depth() && $call.returns_to == __return_address() && $call.function != func;
    if ($call.frame < __frame_depth() || $has_jumped_here) { break; }
    __end_call($owner, (int64)nsecs, false, (int32)0);
  }
}

call:root /!replaying/ {
  $owner = __tree_owner();
  __end_abandoned_calls($owner);
  if (has_key(@__trees, $owner)) { return; }
  @__trees[$owner] = (tid = tid, name = comm, size = (int64)0, innermost = (int64)__NO_CALL, deepest = args.depth,
                      least = args.least, only_errors = args.only_errors, in_interrupt = in_interrupt);
}

// An interrupt's calls are not those of the function that it has interrupted.
fn __is_in_tree($owner) { return has_key(@__trees, $owner) && @__trees[$owner].in_interrupt == in_interrupt; }

call:entered /!replaying/ {
  $owner = __tree_owner();
  __end_abandoned_calls($owner);
  if (!__is_in_tree($owner)) { return; }
  $tree = @__trees[$owner];
  $depth = $tree.size == 0 ? 0 : @__tree_calls[$owner, $tree.innermost].depth + 1;
  @__tree_calls[$owner, $tree.size] = (function = func, origin = func, caller = $tree.innermost, depth = $depth,
                                       frame = __frame_depth(), returns_to = __return_address(), since = (int64)nsecs,
                                       until = (int64)0, error = (int32)0, has_returned = false);
  if (!has_key(@__tree_calls, ($owner, $tree.size))) {  // the map is full, which is counted as a loss
    if ($tree.size == 0) { delete(@__trees, $owner); }
    return;
  }
  @__trees[$owner].innermost = $tree.size;
  @__trees[$owner].size++;
}

call:returned /!replaying/ {
  $now = (int64)nsecs;
  $owner = __tree_owner();
  if (!__is_in_tree($owner)) { return; }
  $frame = __frame_depth();
  $index = @__trees[$owner].innermost;
  while ($index != __NO_CALL) {
    $call = @__tree_calls[$owner, $index];
    if ($call.frame < $frame || $call.since == 0) { return; }
    if ($call.frame == $frame && $call.function == func) { break; }
    $index = $call.caller;
  }
  // The calls that it has jumped to return with it. Any others under it have ended unseen.
  while ($index != __NO_CALL && @__trees[$owner].size > 0 && @__trees[$owner].innermost >= $index) {
    $innermost = @__trees[$owner].innermost;
    $has_returned = $innermost == $index || (__is_in_program && @__tree_calls[$owner, $innermost].frame == $frame);
    __end_call($owner, $now, $has_returned, $has_returned ? __error_in(args.result) : (int32)0);
  }
}

fn __report_unfinished_tree($owner) {
  $now = (int64)nsecs;
  while (@__trees[$owner].size > 0) { __end_call($owner, $now, false, (int32)0); }
}

// A function such as `main` may never return, and the call that hangs is the one of most interest.
end { for ($owner, $tree : @__trees) { __report_unfinished_tree($owner); } }
