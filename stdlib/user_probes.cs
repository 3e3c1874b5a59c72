// The calls of a program's functions, as uprobes and uretprobes see them.

// Whether the instruction that fired has this meaning. frontend/probes/user/probe_tag.h lists them.
macro __is(meaning) { __probe_tag(meaning) != 0 }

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
  if (__is(on_goroutine)) {
    $goroutine = (uint64)__goroutine;
    $frame = *(uint64 *)($goroutine + 8) - $frame;
  }
  return ((uint32)pid(init), (uint32)__probe_tag(function), $goroutine, $frame);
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
  if (__is(out_of_sight)) {
    __lose(return_unseen);
    return false;
  }
  // The kernel follows 64 nested calls. Since Linux 6.13 the one that is returning no longer counts.
  if (__is(has_returned) && curtask.utask.depth >= (__defined(curtask.utask.ri_timer) ? 63 : 64)) {
    __lose(return_depth);
  }
  return __uprobe_fires($block);
}
