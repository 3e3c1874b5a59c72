// case: unrelated_code_changes_no_type
begin { @b = 1; $y = @b - 2; @b = nsecs; print($y); clear(@b); }
end { @c1 = @c2; @c2 = @c3; @c3 = @c4; @c4 = @c5; @c5 = @c6; @c6 = @c7; @c7 = @c8; @c8 = 0; }
// expect: 18446744073709551615

// case: a_time_keeps_its_clock
fn later($time: uint64) { return $time + 1ms; }
begin {
  $tai = nsecs(tai);
  @kept[1] = (int64)$tai;
  @latest = max(nsecs(monotonic));
  $year = strftime("%Y", nsecs);
  print($year == strftime("%Y", $tai) && $year == strftime("%Y", later(@kept[1]) / 1000 * 1000));
  print($year == strftime("%Y", @latest) && $year == strftime("%Y", nsecs + (nsecs(tai) - $tai)));
}
// expect-count ^true$: 2

// case: times_on_two_clocks_have_no_date
begin { $t = nsecs; if (pid) { $t = nsecs(tai); } print(strftime("%F", $t)); }
// expect-error: a time on any of several clocks

// case: a_variable_holds_pointers_of_one_type
begin { $p = (int8 *)0; $p = (int64 *)0; }
// expect-error: $p is int64 * here, but int8 * on line

// case: a_map_holds_pointers_of_several_types_as_addresses
begin { @p[(int8 *)1] = (int8 *)16; @p[(int64 *)2] = (int64 *)32; print((int16 *)@p[(void *)2] + 1); }
// expect: 0x22

// case: such_an_address_cannot_be_followed
begin { @p = (int8 *)0; @p = (int64 *)0; print(@p + 1); }
// expect-error: pointers to different types

// case: nor_can_that_of_two_branches
begin { print(*(pid ? (int8 *)0 : (int64 *)0)); }
// expect-error: pointers to different types

// case: an_aggregation_passes_through_blocks_branches_and_calls
macro doubled(n) { $n = n * 2; sum($n) }
macro set(@map, value) { @map = value; }
fn size_class($n) { if ($n > 100) { return lhist(100, 0, 200, 100); } return lhist($n, 0, 200, 100); }
begin {
  @block = { let $a = 7; avg($a) };
  @macro = doubled(2);
  @macro = doubled(3);
  set(@passed, count());
  @branch = pid != 0 ? max(4) : max(-1);
  @call = size_class(pid + 101);
}
// expect: @block: 7
// expect: @branch: 4
// expect-regex: ^\[100, 200\) +1
// expect: @macro: 10
// expect: @passed: 1

// case: the_branches_feed_one_aggregation
begin { @m = pid != 0 ? max(4) : min(1); }
// expect-error: one branch gives max() and the other min()

// case: an_aggregation_is_still_no_value
macro one() { count() }
begin { $x = one(); one(); print({ sum(1) } + 1); }
// expect-stderr-count can only be assigned to a map: 2
// expect-status: 1

// case: a_record_is_built_from_its_own_fields
begin { for ($i : 0..3) { $old = @s[1]; @s[1] = (calls = $old.calls + 1, name = "a"); } }
// expect: @s[1]: { .calls = 3, .name = a }

// case: two_records_are_built_from_each_other
end {
  @call = (size = 7, old = @block);
  @block = (size = @call.size, name = "new");
  @call = (size = 8, old = @block);
}
begin { exit(); }
// expect: @call: { .size = 8, .old = { .size = 7, .name = new } }

// case: a_tuple_cannot_hold_itself
begin { @a = (@a, @a); @a = (@a, @a); }
// expect-error: one type in the whole script

// case: two_loop_variables_over_a_map_that_is_typed_later
end { for ($key, $value : @m) { print($value.1); } }
begin { @m[1] = (@later, "text"); @later = 2; exit(); }
// expect: text
