// The calls of a program's functions, as uprobes and uretprobes see them. The bits of `__probe_tag`
// are those of frontend/probes/probe_tag.h.

macro __has_returned() { (__probe_tag & 1) != 0 }
macro __is_own_return() { (__probe_tag & 2) != 0 }
macro __is_own_tail_call() { (__probe_tag & 4) != 0 }
macro __is_callee_entry() { (__probe_tag & 8) != 0 }
macro __is_callee_return() { (__probe_tag & 16) != 0 }
macro __is_callee_tail_call() { (__probe_tag & 32) != 0 }
macro __is_bound_by_loader() { (__probe_tag & 64) != 0 }
macro __is_on_goroutine() { (__probe_tag & 128) != 0 }
macro __is_out_of_sight() { (__probe_tag & 256) != 0 }

/// A key that is the same in the uprobe and in the uretprobe of one call, and differs between calls
/// that are under way together. Unlike `tid`, it stays right in recursion, after an exception, and
/// when a goroutine moves to another thread.
/// Example: uprobe:libc:read /pid == cpid/ { @start[call_id] = nsecs; }
fn call_id() {
  if (probetype != "uprobe" && probetype != "uretprobe") {
    fail("`call_id` needs a uprobe or a uretprobe");
  }
  $goroutine = (uint64)0;
  $frame = (uint64)__caller_stack;
  // Go moves a stack to grow it, so a frame is measured from the top, the goroutine's second word.
  if (__is_on_goroutine()) {
    $goroutine = (uint64)__goroutine;
    $frame = *(uint64 *)($goroutine + 8) - $frame;
  }
  return ((uint32)pid(init), (uint32)(__probe_tag >> 9), $goroutine, $frame);
}

// A string of Go's is an address and a length, and has no NUL at its end.
fn __go_string($text) { return str($text.str, $text.len); }
fn __go_length($text_or_slice) { return $text_or_slice.len; }

fn __go_element($slice, $index) {
  let $element: typeof($slice.array[0]);
  if ((uint64)$index < (uint64)$slice.len) {
    $element = $slice.array[$index];
  } else {
    __lose(out_of_bounds);
  }
  return $element;
}

// Whether a uretprobe's block runs, for a function without tail calls to follow.
fn __function_returns($block) {
  if (__is_out_of_sight()) {
    __lose(return_unseen);
    return false;
  }
  // The kernel follows 64 nested calls. Since Linux 6.13 the one that is returning no longer counts.
  if (__has_returned() && curtask.utask.depth >= (__defined(curtask.utask.ri_timer) ? 63 : 64)) {
    __lose(return_depth);
  }
  return __uprobe_fires($block);
}

// The calls that have left their function by a tail call, for each block that probes it and for
// each name that it is probed by. The value is the return address while the jump is being made, and
// 1 once it has arrived.
global @__tail_calls;

// Whether a uretprobe's block runs, for a function whose tail calls are followed. One instruction
// can have several parts to play: a callee may consist of nothing but a jump.
fn __function_or_callee_returns($block) {
  $call = (call_id(), (uint64)$block << 32 | __hook_index);
  $mark = @__tail_calls[$call];
  if ($mark == 0 && !__is_own_tail_call()) { return __is_own_return() && __function_returns($block); }

  // A mark that does not fit this call was left by an exception, or by a branch that was not taken.
  $return_address = (uint64)reg("ip");
  $is_ours = $mark == $return_address || ($mark == 1 && !__is_callee_entry());
  if (__is_own_return() || __is_callee_return() || !($is_ours || __is_own_tail_call())) {
    delete(@__tail_calls, $call);
    return (__is_own_return() || ($is_ours && __is_callee_return())) && __function_returns($block);
  }
  // The last jump from this frame never arrived, so the loader chose a function that has no probes.
  if (__is_bound_by_loader() && __is_own_tail_call() && $mark > 1) { __lose(return_unseen); }
  @__tail_calls[$call] = __is_own_tail_call() || __is_callee_tail_call() ? $return_address : 1;
  return false;
}
