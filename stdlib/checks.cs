// Assertions, and helpers for maps.

/// Ends the run with an error and status 1 unless the condition holds.
/// Example: begin { assert(ncpus > 0, "no CPUs"); }
macro assert(condition, message) {
  if (!condition) {
    errorf("assertion failed: %s", message);
    exit(1);
  }
}

/// Refuses to compile the script, with this message, unless the condition holds. The condition must be a constant.
/// Example: begin { static_assert(sizeof(pid) == 4, "a pid is 4 bytes"); }
macro static_assert(condition, message) {
  if comptime (!condition) { fail("%s", message); }
}

/// Refuses to compile the script unless the value is a string, an array or a pointer.
/// Example: begin { assert_str(comm); }
macro assert_str(value) {
  static_assert(is_str(value) || is_array(value) || is_ptr(value), "expected something like a string");
}

/// Whether the map has the key. If so, its value is put in the variable.
/// Example: begin { @m[1] = 10; let $value; if (find(@m, 1, $value)) { print($value); } }
macro find(@map, key, $result) {
  let $key = key;
  let $found = has_key(@map, $key);
  if ($found) { $result = @map[$key]; }
  $found
}

// A process's status has eight bits. The failure of `exit(256)` must not turn into the success of 0.
fn __exit_status($status) { return (uint8)($status != 0 && (uint8)$status == 0 ? 255 : $status); }

// The sum of an array, such as the buckets of a histogram.
fn __sum_of($words) {
  $sum = (int64)0;
  for ($i : 0..len($words)) { $sum += $words[$i]; }
  return $sum;
}

// How long a dwell has been in `$state` since it last entered it, or 0 if it is in another state now. `$word`
// is the first word of the dwell: its low byte is the current state, and the rest is when that began.
fn __open_slice($word, $state) {
  $open = (int64)(elapsed - ($word >> 8));
  return ($word & 0xff) == $state && $open > 0 ? $open : 0;
}
