// Functions that search and compare strings. Indexing a string past its end gives 0, so the loops here need
// no test of the length.

/// The length of a string in bytes, not counting its final NUL.
/// Example: begin { print(strlen(comm)); }
fn strlen($source) {
  $text = str($source);
  $length = 0;
  while ($text[$length] != 0) { $length = __skip_to($text, $length, 0); }
  return $length;
}

// Has the top bit of the word's lowest zero byte, and no lower bit.
fn __zero_bytes($word) { return ($word - 0x0101010101010101) & ~$word & 0x8080808080808080; }

// The index of the first `byte` or NUL from `at` on, if that is in the same word, and otherwise the start of the next
// word. With this, a search passes eight bytes in one round of its loop.
macro __skip_to($text, at, byte) {
  let $at = (uint64)at;
  let $word = __word_at($text, $at >> 3);
  let $passed = ((uint64)1 << ($at & 7) * 8) - 1;
  let $hits = __zero_bytes($word | $passed) | __zero_bytes($word ^ (uint64)(uint8)byte * 0x0101010101010101 | $passed);
  // The product adds up a 1 for each byte below the first hit.
  (int64)(($at & ~7) + ((((~$hits & ($hits - 1)) >> 7 & 0x0101010101010101) * 0x0101010101010101) >> 56))
}

/// The capacity of a string or an array in bytes, which may be more than its contents take.
/// Example: begin { print(strcap(comm)); }
macro strcap(text) { is_ptr(text) ? default_str_length : sizeof(text) }

/// Compares the first `length` bytes of two strings. The result is 0 if they are the same, and 1 otherwise.
/// Example: begin { print(strncmp("/proc/1", "/proc/", 6)); }
macro strncmp(left, right, length) { (uint64)(str(left, length) != str(right, length)) }

/// The index at which the second string first occurs in the first, or -1 if it does not occur.
/// Example: begin { print(strstr("tracing", "cin")); }
fn strstr($source, $wanted) {
  $text = str($source);
  $part = str($wanted);
  __advise_on_search($text, $wanted, false);
  $start = 0;
  $matched = 0;
  while ($part[$matched] != 0) {
    $byte = $text[$start + $matched];
    if ($byte == 0) { return -1; }
    if ($byte == $part[$matched]) {
      $matched++;
    } else {
      $start = __skip_to($text, $start + 1, $part[0]);
      $matched = 0;
    }
  }
  return $start;
}

/// Whether the second string occurs in the first.
/// Example: begin { print(strcontains("tracing", "cin")); }
fn strcontains($text, $part) { return strstr($text, $part) >= 0; }

// Matches one byte against the item of the pattern at index `$at`: a character, `?`, an escape or `[a-z]`.
// Returns the index of the next item, or 0 if the byte does not match.
fn __glob_step($pattern, $at, $byte) {
  $item = $pattern[$at];
  if ($item == 63) { return $at + 1; }                                       // ?
  if ($item == 92) { return $pattern[$at + 1] == $byte ? $at + 2 : 0; }      // a backslash
  if ($item == 91) {                                                         // [
    $negated = $pattern[$at + 1] == 33 || $pattern[$at + 1] == 94;           // ! or ^
    $first = $at + 1 + $negated;
    $next = $first;
    $found = false;
    while ($pattern[$next] != 0) {
      $low = $pattern[$next];
      if ($low == 93 && $next > $first) { return $found != $negated ? $next + 1 : 0; }  // ]
      $is_range = $pattern[$next + 1] == 45 && $pattern[$next + 2] != 93;    // -
      $found = $found || ($byte >= $low && $byte <= ($is_range ? $pattern[$next + 2] : $low));
      $next += $is_range ? 3 : 1;
    }
  }
  return $item == $byte ? $at + 1 : 0;
}

/// Whether the whole string matches a glob pattern, which may use `*`, `?` and `[a-z]`. This is also written `text ~ pattern`.
/// Example: begin { print(comm ~ "core*"); }
fn globmatch($text: string, $pattern: string) {
  __advise_on_search($text, $pattern, true);
  $position = 0;
  $at = 0;
  // A `*` first matches nothing. After a mismatch, the most recent `*` takes one more byte, and matching
  // starts again from there. These two remember where that `*` ends, in the pattern and in the text.
  $star_at = 0;
  $star_position = 0;
  while ($text[$position] != 0 || $pattern[$at] == 42) {
    if ($pattern[$at] == 42) {
      $at++;
      if ($pattern[$at] == 0) { return true; }
      $star_at = $at;
      $star_position = $position;
      continue;
    }
    $at = __glob_step($pattern, $at, $text[$position]);
    $position++;
    if ($at == 0) {
      if ($star_at == 0) { return false; }
      $at = $star_at;
      $star_position++;
      $item = $pattern[$at];
      if ($item != 63 && $item != 91 && $item != 92) { $star_position = __skip_to($text, $star_position, $item); }
      $position = $star_position;
    }
  }
  return $pattern[$at] == 0;
}

/// Compares the first `$count` bytes of two integers, strings, arrays or structs, or of the memory behind two
/// pointers. As in C, the result is negative, 0 or positive.
/// Example: begin { print(memcmp("abc", "abd", 3)); }
fn memcmp($left, $right, $count) {
  $one = is_integer($left) ? buf(&$left, $count) : buf($left, $count);
  $other = is_integer($right) ? buf(&$right, $count) : buf($right, $count);
  for ($i : 0..$count) {
    if ($one[$i] != $other[$i]) { return $one[$i] - $other[$i]; }
  }
  return 0;
}

/// One string after the other. This is bpftrace's name for `concat`.
/// Example: begin { print(str_concat(comm, "!")); }
macro str_concat(left, right) { concat(left, right) }
