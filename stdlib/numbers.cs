// Arithmetic that has no operator.

/// A number without its sign.
/// Example: begin { print(abs(-3)); }
fn abs($n) {
  if (is_unsigned_integer($n)) { return $n; }
  return $n < 0 ? -$n : $n;
}

// C would take a negative number for a very large one if the other side is unsigned.
fn __is_less($left, $right) {
  if (is_unsigned_integer($left) == is_unsigned_integer($right)) { return $left < $right; }
  if (!is_integer($left) || !is_integer($right)) { return $left < $right; }
  if (is_unsigned_integer($right)) { return $left < 0 || (uint64)$left < $right; }
  return $right >= 0 && $left < (uint64)$right;
}

/// The lesser of two numbers. With one argument, `min` is the aggregation.
/// Example: begin { print(min(ncpus, 4)); }
fn min($one, $other) { return __is_less($other, $one) ? $other : $one; }

/// The greater of two numbers. With one argument, `max` is the aggregation.
/// Example: begin { print(max(ncpus, 4)); }
fn max($one, $other) { return __is_less($one, $other) ? $other : $one; }

/// The square root. That of an integer is an integer, rounded down, and 0 for a negative one.
/// Example: begin { print(sqrt(17)); print(sqrt(2.0)); }
fn sqrt($n) {
  if (typeinfo($n).base_type == "float") { return __float_square_root($n); }
  // Each bit of the root, from the highest down, is set if the square still fits.
  $square = (uint64)max($n, 0);
  $root = (uint64)0;
  for ($step : 0..32) {
    $larger = $root | (uint64)1 << 31 - $step;
    if ($larger * $larger <= $square) { $root = $larger; }
  }
  return (int64)$root;
}

// The mean of `$count` values whose total is `$first + $carries * 2^64`, rounded toward zero. It has
// the type of `$first`.
fn __average($first, $carries, $is_signed, $count) {
  $low = (uint64)$first;
  $high = (uint64)($carries - ($is_signed ? $low >> 63 : 0));
  $is_negative = (int64)$high < 0;
  if ($is_negative) {
    $low = -$low;
    $high = ~$high + (uint64)($low == 0);
  }
  if ($high == 0) {
    $low /= $count;
  } else {
    // Long division, a byte at a time. `$high` is the remainder, and the quotient takes the place of `$low`.
    unroll (8) {
      $high = $high << 8 | $low >> 56;
      $low = $low << 8 | $high / $count;
      $high %= $count;
    }
  }
  return (typeof($first))($is_negative ? -$low : $low);
}

/// Whether a number is in a list such as "80,443". An empty list holds every number, so an option that is not given filters nothing.
/// Example: begin { print(in_number_list(443, "80,443")); }
fn in_number_list($number, $list: string) {
  if ($list == "") { return true; }
  $item = 0;
  for ($i : 0..strlen($list)) {
    $is_comma = $list[$i] == 44;
    if ($is_comma && $item == $number) { return true; }
    $item = $is_comma ? 0 : 10 * $item + $list[$i] - 48;
  }
  return $item == $number;
}

/// Ends the command with its usage unless the value of the option `$flag` is a list for `in_number_list`.
/// Example: option ports = "80,443"; begin { check_number_list("--ports", ports); }
fn check_number_list($flag, $list) {
  if (!regex_match($list, "^(\\d+(,\\d+)*)?$")) { usage("%s takes numbers with commas between them, such as 80,443", $flag); }
}
