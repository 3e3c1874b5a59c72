// A total keeps more bits than a script's integers have.

// case: in_a_probe_and_in_user_space
// needs: root
// kernels: all
// flags: --strict
// workload: getppid --threads 2 --calls 500
macro gather(@mean, @negative, @total, @size, @series) {
  @mean = avg((uint64)0xf000000000000001);
  @negative = avg(-0x7000000000000001);
  @total[comm == ""] = sum(0x4000000000000000);
  @size = stats(0x4000000000000000);
  @series = tseries(0x4000000000000000, 1000000000000000000, 2, "avg");
}
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { gather(@a, @b, @c, @d, @e); }
end {
  for ($i : 0..1000) { gather(@f, @g, @h, @i, @j); }
  printf("%u %d %u %d\n", @a, @b, @f, @g);
}
// expect: 17293822569102704641 -8070450532247928833 17293822569102704641 -8070450532247928833
// expect-count ^@[af]: 17293822569102704641$: 2
// expect-count ^@[bg]: -8070450532247928833$: 2
// expect-count ^@[ch]\[false\]: 4611686018427387904000$: 2
// expect-count ^@[di]: count 1000, average 4611686018427387904, total 4611686018427387904000$: 2
// expect-count \| 4611686018427387904$: 2

// case: a_probe_reads_the_mean_but_not_all_of_the_total
// needs: root
// kernels: all
// workload: getppid --calls 5
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @size = stats(0x4000000000000001);
  printf("%d\n", @size.average);
  @lowest = @size.total;
}
// expect-count ^4611686018427387905$: 5
// expect-stderr-contains: 4 reads of a total that has passed 64 bits

// case: a_table_says_that_it_cannot_show_one
begin { unroll (4) { @bytes[1] = sum(0x4000000000000000); } table(@bytes); }
// expect-stderr-contains: 1 read of a total that has passed 64 bits

// case: one_that_comes_back_is_whole_again
// flags: --strict
begin {
  unroll (4) { @level = sum(0x4000000000000000); }
  unroll (4) { @level = sum(-0x4000000000000000); }
  @level = sum(7);
  print(@level + 1);
}
// expect: 8

// case: an_unsigned_size_can_be_taken_off
// flags: --strict
begin {
  $size = (uint64)4096;
  @held = sum($size); @held = sum($size); @held = sum(-$size);
  @change = sum($size - 1); @change = sum($size - 4098);
  @users = sum($size); @users = sum(-1);
}
// expect: @change: 4093
// expect: @held: 4096
// expect: @users: 4095

// case: they_are_sorted_by_all_their_bits
begin { unroll (4) { @m["large"] = sum(0x4000000000000000); } @m["small"] = sum(1); }
// expect: @m[small]: 1
// expect: @m[large]: 18446744073709551616

// case: a_percentile_outside_the_range_is_a_loss
// flags: --strict
begin {
  @h = lhist(-5, 0, 100, 1); @h = lhist(50, 0, 100, 1); @h = lhist(5000, 0, 100, 1);
  print((percentile(@h, 1), percentile(@h, 50), percentile(@h, 99)));
}
// expect: (-1, 50, 100)
// expect-stderr-contains: 2 percentiles lay outside the histogram's range
// expect-status: 3
