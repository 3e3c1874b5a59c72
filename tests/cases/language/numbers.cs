// Signs, widths and the edges of histograms, in a kernel probe. Operands come from maps, so that
// nothing is folded before it reaches BPF.
// needs: root
// workload: opener /dev/null

// case: signed arithmetic
// kernels: all
begin { @a = -7; @b = 2; @c = -8; @one = 1; }
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d %d %d\n", @a / @b, @a % @b, @c >> @one);  // expect: -3 -1 -4
  printf("%d %d %d\n", 7 / -@b, 7 % -@b, @a / -@b);    // expect: -3 1 3
  printf("%d %d\n", @a < @b, @c >= @one);              // expect: 1 0
  $x = @a; $x /= @b; $y = @a; $y %= @b; $z = @c; $z >>= 2;
  printf("%d %d %d\n", $x, $y, $z);                    // expect: -3 -1 -2
}
end { printf("end %d %d %d\n", @a / @b, @a % @b, @c >> @one); }  // expect: end -3 -1 -4

// case: the most negative number
begin { @least = -9223372036854775807 - 1; @minus_one = -1; }
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d %d\n", @least / 2, @least % @minus_one);  // expect: -4611686018427387904 0
}
end { printf("end %d\n", @least % @minus_one); }  // expect: end 0

// case: int arguments of system calls
// kernels: all
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d %d %d\n", args.dfd == -100, args.dfd < 0, args.dfd);  // expect: 1 1 -100
  @key[args.dfd] = count();                                        // expect: @key[-100]: 1
  @sum = sum(args.dfd);                                            // expect: @sum: -100
}

// case: narrowing casts
begin { @v = 0x1fffffffb; }
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d %d %d %d\n", (int8)@v, (uint8)@v, (int32)@v, (uint32)@v);  // expect: -5 251 -5 4294967291
}

// case: min and max
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  @a = max(-5);                    // expect: @a: -5
  @b = min(5000000000);            // expect: @b: 5000000000
  @c["key"] = max(args.dfd);       // expect: @c[key]: -100
  @d = min(0);                     // expect: @d: 0
  @e = max((uint64)args.dfd);      // expect: @e: 18446744073709551516
  @f = avg(-7); @f = avg(-9);      // expect: @f: -8
}

// case: histogram edges
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $zero = args.flags - 256;
  @a = hist($zero + (1 << 40));          // expect-regex: ^\[1T, 2T\) +1 \|
  @b = lhist($zero - 3, -10, 10, 5);     // expect-regex: ^\[-5, 0\) +1 \|
  @c = lhist($zero + 9, 0, 10, 3);       // expect-regex: ^\[9, 10\) +1 \|
  @d = lhist($zero + 4000, 0, 4096, 1);  // expect-regex: ^\[4000, 4001\) +1 \|
  @e = hist($zero - 1);                  // expect-regex: ^\(\.\.\., 0\) +1 \|
  @f = lhist($zero + 20, 0, 20, 5);      // expect-regex: ^\[20, \.\.\.\) +1 \|
  @g = hist($zero + (1 << 62));          // expect-regex: ^\[4E, 8E\) +1 \|
}

// case: format widths
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $zero = args.flags - 256;
  printf("%d %u %x\n", $zero + 5000000000, $zero + 5000000000, $zero + (1 << 40));
  // expect: 5000000000 5000000000 10000000000
  printf("%02hhx %hhx %hd\n", $zero + 2, $zero + 0x1ff, $zero + 65535);  // expect: 02 ff -1
  printf("[%-10.10s][%-10.10s]\n", comm, "longer than ten");  // expect: [opener    ][longer tha]
  printf("[%*d][%-*d][%.*s]\n", $zero + 5, 42, 4, 7, 2, comm);  // expect: [   42][7   ][op]
}

// case: division by zero is reported
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%d\n", 10 / (args.flags - 256));  // expect: 0
}
// expect-stderr-regex: numbers.cs:\d+.*division
