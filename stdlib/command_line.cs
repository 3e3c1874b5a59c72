// The command line of the current process. exec puts its words on the new program's stack, one after
// another, each with a zero byte at its end.

/// The address after the zero byte that ends the string at `$start`, which may be longer than `str` can hold.
/// Example: process:exec { printf("first argument: %s\n", str(after_string(curtask.mm.arg_start))); }
fn after_string($start) {
  $at = (uint64)$start;
  while (true) {
    $length = len(str($at, 32));
    $at += $length;
    if ($length < 32) { break; }
  }
  return $at + 1;
}

/// The command line of the current process, with spaces between its words. A word of more than 255 bytes ends
/// in `..`, and a line that would pass `max_strlen` in ` ...`. A kernel thread has its name in brackets, as in ps.
/// Example: process:exec { @[command_line] = count(); }
fn command_line() {
  $memory = curtask.mm;
  if ($memory == 0 || $memory.arg_end == 0) { return concat("[", comm, "]"); }
  $line = "";
  $length = 0;  // up to the last word that is not empty: a server that sets its title pads it with zeros
  $next = (uint64)$memory.arg_start;
  while ($next < $memory.arg_end) {
    $start = $next;
    $next = after_string($start);
    $word = concat($start == $memory.arg_start ? "" : " ", str($start, 255), $next - $start > 256 ? ".." : "");
    if (len($line) + len($word) + len(" ...") >= default_str_length) {
      return concat(substr($line, 0, $length), $next - $start > 1 ? " ..." : "");
    }
    $line = concat($line, $word);
    if ($next - $start > 1) { $length = len($line); }
  }
  return substr($line, 0, $length);
}
