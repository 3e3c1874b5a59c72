// Numbers in the forms that reports show them in.

/// What percentage `$part` is of `$whole`, as a float. It is 0 if the whole is 0.
/// Example: begin { printf("%.1f%%\n", percent(1, 3)); }
fn percent($part, $whole) { return $whole != 0 ? 100.0 * $part / $whole : 0.0; }

fn __time_unit($ns) { return abs($ns) >= 1s ? "s" : abs($ns) >= 1ms ? "ms" : "us"; }
fn __in_time_unit($ns) { return $ns / (abs($ns) >= 1s ? 1.0e9 : abs($ns) >= 1ms ? 1.0e6 : 1.0e3); }

/// Nanoseconds as text in seconds, milliseconds or microseconds, such as "1.500 ms".
/// Example: begin { print(duration(1500us)); }
fn duration($ns) { return sprintf("%.3f %s", __in_time_unit($ns), __time_unit($ns)); }

/// The same for a column: the number takes `$width` characters and the unit two, so the decimal points line up.
/// Example: begin { print(duration(2s, 7)); print(duration(20ms, 7)); }
fn duration($ns, $width) { return sprintf("%*.3f %-2s", $width, __in_time_unit($ns), __time_unit($ns)); }

/// A number of bytes as text in units of 1,024, such as "512 B" or "1.5 MiB".
/// Example: begin { print(size(1536 * 1024)); }
fn size($bytes) {
  // A number that would be rounded to 1024.0 of one unit takes the next.
  $n = (uint64)abs($bytes);
  if ($n < 1 << 60) { $n += $n / 20480; }
  $power = ($n >= 1 << 10) + ($n >= 1 << 20) + ($n >= 1 << 30) + ($n >= 1 << 40) + ($n >= 1 << 50) + ($n >= 1 << 60);
  return sprintf("%.*f %s", $power > 0, 1.0 * $bytes / (1 << 10 * $power),
                 substr("B  KiBMiBGiBTiBPiBEiB", 3 * $power, $power > 0 ? 3 : 1));
}

const __HASHES = "####################################################################################################";

/// A bar of `#` for a percentage. At 100 it has `$width` of them, which can be at most 100.
/// Example: begin { print(bar(25, 40)); }
fn bar($percent, $width) {
  return substr(__HASHES, 0, $percent <= 0 ? 0 : $percent >= 100 ? $width : (int64)($percent * $width + 50) / 100);
}

/// A percentage as the framed bar of `@` that the rows of a histogram have.
/// Example: begin { print(histogram_bar(25)); }
fn histogram_bar($percent) {
  return sprintf("|%-52.*s|", $percent <= 0 ? 0 : (int64)($percent * 52) / 100,
                 "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@");
}
