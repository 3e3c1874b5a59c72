// Narrow signed values that come from a program's debug information keep their sign.
// needs: root
// workload: functions --calls 1

// case: an int result
uretprobe:./build/workloads/functions:negate /pid == cpid/ {
  printf("%d %d\n", retval, retval < 0);  // expect: -5 1
  @sum = sum(retval);                     // expect: @sum: -5
}

// case: bitfields and short array elements
uprobe:./build/workloads/functions:inspect /pid == cpid/ {
  printf("%d %d %d\n", args.record.delta, args.record.flags, args.record.samples[3]);
}
// expect: -3 5 -40
