// A variable that is read after its block has ended belongs to the whole probe or function.
option verbose = false;

// case: in_probes_functions_macros_and_defines
#define LAST ($last + 1)
fn sign($n) { if ($n < 0) { $text = "minus"; } else { $text = "plus"; } return $text; }
macro bump($n) { $n++; }
begin {
  for ($i : 0..3) { $last = $i; }
  if (pid) { $count = 4; $point = (x = 1, y = 2); }
  bump($count);
  $point.y = 7;
  print((LAST, $count, $point.y, sign(-(int64)pid)));
}
// expect: (3, 5, 7, minus)

// case: the_right_side_of_a_logical_operator_is_a_block
begin { pid && ($set = 1); pid || ($skipped = 2); print(($set, $skipped)); }
// expect: (1, 0)

// case: an_option_may_rule_out_its_only_assignment
begin { if (verbose) { $note = "chatty"; } printf("[%s]\n", $note); }
// expect: []

// case: the_others_keep_their_own_types
begin { if (pid) { $x = 1; print($x); } if (pid) { $x = "one"; print($x); } $x = 1.5; print($x); }
// expect: 1
// expect: one
// expect: 1.5

// case: a_read_before_the_block_is_a_mistake
begin { print($x); if (pid) { $x = 1; } }
// expect-error: $x is read before it is assigned
