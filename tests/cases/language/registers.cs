// The evaluator shares a register between a value and the variables that hold it, where that cannot show.

// case: a_copy_outlasts_a_change_of_its_source
begin {
  $pair = (1, "one");
  $copy = $pair;
  $name = $pair.1;
  $pair = (2, "two");
  $pair = ($pair.0 + $copy.0, $name);
  $swapped = (1, 2);
  $swapped = ($swapped.1, $swapped.0);
  $n = 5;
  printf("%d %s %d %s %d %d %d\n", $copy.0, $copy.1, $pair.0, $pair.1, $swapped.0, $swapped.1, $n + $n++ + $n);
}
// expect: 1 one 3 one 2 1 16

// case: a_value_read_from_a_map_stays_as_it_was
begin {
  @m[1] = (1, "old");
  $read = @m[1];
  @m[1] = (2, "new");
  delete(@m, 1);
  printf("%d %s %d\n", $read.0, $read.1, @m[1].0);
}
// expect: 1 old 0

// case: keys_are_found_after_their_neighbours_are_deleted
global @numbers, @names;
begin {
  for ($i : 0..3000) { @numbers[$i << 40] = $i; @names[sprintf("%d", $i), $i] = $i; }
  for ($i : 0..1000) { delete(@numbers, $i * 3 << 40); delete(@names, (sprintf("%d", $i * 3), $i * 3)); }
  $total = 0;
  for ($i : 0..3000) { $total += @numbers[$i << 40] + @names[sprintf("%d", $i), $i]; }
  printf("%d %d %d\n", len(@numbers), len(@names), $total);
}
// expect: 2000 2000 6000000
