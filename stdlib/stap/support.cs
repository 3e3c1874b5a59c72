// What lowered SystemTap scripts call on.

// SystemTap has only longs, so an array in a struct stands for its address.
macro stap_long(x) { is_integer(x) || is_ptr(x) ? (int64)x : (int64)&x }

macro stap_argument(n) {
  __defined(args.__syscall_nr) ? args[n] :
  n == 1 ? arg0 : n == 2 ? arg1 : n == 3 ? arg2 : n == 4 ? arg3 : n == 5 ? arg4 :
  n == 6 ? arg5 : fail("only arguments 1 to 6 can be read by number")
}

// A string whose only assignments depend on itself, as in `s .= "x"`, is at first taken for a number.
macro stap_string(x) { is_integer(x) ? "" : x }

// What a wildcard in the probe point matched, for pn(). The probe of a system call is named like
// "tracepoint:syscalls:sys_enter_read", and that of a kernel tracepoint like "rawtracepoint:sched_switch".
macro stap_function_name() {
  probe ~ "tracepoint:syscalls:sys_enter_*" ? substr(probe, 30, 64) :
  probe ~ "tracepoint:syscalls:sys_exit_*" ? substr(probe, 29, 64) :
  probetype == "rawtracepoint" ? substr(probe, 14, 128) : func
}

// `@min` and `@max`. SystemTap ends the run if the aggregate is empty.
fn stap_extreme($count, $value) {
  if ($count == 0) { warnf("an empty aggregate has no @min or @max, so this gives 0"); }
  return $value;
}

// The path of a dentry, as that task sees it.
fn stap_task_path($task, $dentry, $mount) {
  return __path_in_task((struct task_struct *)$task, (struct dentry *)$dentry, $mount);
}

// The sample variance. The squares may wrap, as long as those of the deviations do not.
fn stap_variance($count, $sum, $squares) {
  if ($count < 2) { return (int64)0; }
  let $mean = $sum / $count;
  let $rest = $sum - $mean * $count;
  let $deviations = $squares - $mean * ($sum + $rest);
  return ($deviations - ($rest * $rest + $count - 1) / $count) / ($count - 1);
}

// `$$parms` and `$$return`
macro stap_parameters() {
  !__defined(args) ? "?" : stap_parameters_from(__defined(args.__syscall_nr) ? 1 : 0)
}
macro stap_parameters_from(n) {
  if (!__defined(args[n])) {
    ""
  } else {
    sprintf("%s=%s%s%s", __argument_name(n), stap_hex(args[n]), __defined(args[n + 1]) ? " " : "",
            stap_parameters_from(n + 1))
  }
}
macro stap_hex(x) {
  is_integer(x) || is_ptr(x) || typeinfo(x).base_type == "bool" ? sprintf("0x%lx", (uint64)x) :
  is_str(x) ? x : "{...}"
}
macro stap_return_text() {
  __defined(args.__syscall_nr) ? sprintf("return=%s", stap_hex(args.ret)) :
  probetype != "kretprobe" && probetype != "uretprobe" && probetype != "fexit" ?
      fail("`$$return` belongs in a return probe") :
  __defined(sprintf("%s", stap_hex(retval))) ? sprintf("return=%s", stap_hex(retval)) : ""
}

// `argstr`. It reads the saved registers and not the tracepoint's fields, so the hundreds of calls that
// `syscall.*` matches can share one handler.
macro stap_argument_list() {
  let $saved = *__entry_registers;
  __entered_call(__ARGUMENTS_ONLY, args.__syscall_nr, __arguments_in($saved, curtask))
}

// Both give how many calls deep this thread is, for `@entry`. On leaving, 0 means that the call began
// before tracing did.
//
// In a program, an exception skips returns and a goroutine changes threads. So there each call is
// its own owner, and its depth is always 1.
macro stap_is_user_function() { probetype == "uprobe" || probetype == "uretprobe" }
macro stap_call_owner() { stap_is_user_function() ? call_id : tid }
macro stap_enter(@depth) {
  if (stap_is_user_function()) { delete(@depth, stap_call_owner()); }
  ++@depth[stap_call_owner()]
}
macro stap_leave(@depth) {
  let $depth = @depth[stap_call_owner()];
  if ($depth > 1) { @depth[stap_call_owner()] = $depth - 1; } else { delete(@depth, stap_call_owner()); }
  $depth
}

// For `@defined` in a return probe, the type of what was saved tells whether it exists.
macro stap_if_defined(x) { __defined(x) ? x : (stap_missing = true, stap_unused = true) }
macro stap_defined_at_entry(x) {
  __defined(x.stap_missing) ? fail("this is not defined where the call begins") : x
}

// Bucket 64 holds zero. Those above it double from 1, and those below it from -1.
fn stap_log_bucket($value) {
  let $rest = (uint64)($value < 0 ? -$value : $value);
  let $bits = 0;
  let $shift = 32;
  unroll(6) {
    let $step = (int64)($rest >> $shift != 0) * $shift;
    $rest >>= $step;
    $bits += $step;
    $shift >>= 1;
  }
  $bits += (int64)$rest;
  return $value < 0 ? 64 - $bits : 64 + $bits;
}

// Bucket 0 holds what is below the range, and the last what is above it.
fn stap_linear_bucket($value, $low, $step, $last) {
  let $steps = (uint64)($value - $low) / $step;
  return $value < $low ? 0 : $steps >= $last ? $last : (int64)$steps + 1;
}

fn stap_bucket_count(histogram, $number) {
  for ($bucket : buckets(histogram)) {
    if ($bucket.0 == $number) { return (int64)$bucket.2; }
  }
  return (int64)0;
}

// A step of 0 means a logarithmic histogram.
fn stap_bucket_label($bucket, $low, $step, $last) {
  if ($step == 0) {
    let $size = $bucket == 64 ? 0 : (int64)1 << ($bucket > 64 ? $bucket - 65 : 63 - $bucket);
    return sprintf("%s%d", "", $bucket < 64 ? -$size : $size);
  }
  let $inside = $bucket == 0 ? 1 : $bucket == $last ? $last - 1 : $bucket;
  return sprintf("%s%d", $bucket == 0 ? "<" : $bucket == $last ? ">" : "", $low + ($inside - 1) * $step);
}

fn stap_print_row($width, $label, $count, $largest) {
  printf("%*s |%-50.*s %*d\n", $width, $label, $count / (($largest + 49) / 50),
         "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@", strlen(sprintf("%d", $largest)), $count);
}

// Two empty rows are shown on each side of one that is not, and a `~` stands for the rest.
macro stap_print_histogram(histogram, low, step, last) {
  let $first = -1;
  let $end = -1;
  let $largest = 0;
  for ($bucket : buckets(histogram)) {
    if ($first < 0) { $first = $bucket.0; }
    $end = $bucket.0;
    if ($bucket.2 > $largest) { $largest = (int64)$bucket.2; }
  }
  let $floor = step == 0 ? ($first >= 64 ? 64 : 0) : (int64)($first > 0);
  let $ceiling = step == 0 || $end == last ? last : last - 1;
  $first = $first - 2 > $floor ? $first - 2 : $floor;
  $end = $largest == 0 ? -1 : $end + 2 < $ceiling ? $end + 2 : $ceiling;

  let $width = 5;
  for ($row : $first..$end + 1) {
    let $length = (int64)strlen(stap_bucket_label($row, low, step, last));
    if ($length > $width) { $width = $length; }
  }
  printf("%*s |-------------------------------------------------- count\n", $width, "value");
  let $next = $first;
  let $previous = $first;
  for ($bucket : buckets(histogram)) {
    if ($bucket.2 == 0) { continue; }
    for ($row : $next..$bucket.0 + 1) {
      if ($row <= $previous + 2 || $row >= $bucket.0 - 2) {
        let $count = $row == $bucket.0 ? (int64)$bucket.2 : 0;
        stap_print_row($width, stap_bucket_label($row, low, step, last), $count, $largest);
      } else if ($row == $previous + 3) {
        printf("%*s ~\n", $width, "");
      }
    }
    $previous = $bucket.0;
    $next = $previous + 1;
  }
  for ($row : $next..$end + 1) {
    stap_print_row($width, stap_bucket_label($row, low, step, last), 0, $largest);
  }
  printf("\n");
}
