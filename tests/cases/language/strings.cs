// A traced string is either whole, or visibly marked as cut or unreadable.
// needs: root

// case: long paths that differ in the last byte
// command: long=$(printf '/%.0s' {1..200}); corescope "$SCRIPT" -c "opener ${long}a ${long}b"
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  @[str(args.filename)] = count();
}
// expect-count ^@\[/{200}[ab]\]. 1$: 2
// expect-stderr-count .: 1

// case: a path that must be cut
// command: corescope "$SCRIPT" -c "opener --times 3 $(printf 'x%.0s' {1..5000})"
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("%s\n", str(args.filename));
}
// expect-count ^x{200,}[^x]+$: 3
// expect-stderr-regex: strings.cs:\d+.*\b3\b

// case: an untouched page
// workload: untouched
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  printf("[%s]\n", str(args.filename));
  @[str(args.filename)] = count();
}
// expect-regex: ^\[.*unreadable.*\]$
// expect-regex: ^@\[.*unreadable.*\]: 1$
// expect-stderr-count strings.cs.\d+.*read: 2

// case: an unreadable number
// workload: untouched
// flags: --strict
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  @ = *(int64*)args.filename;
}
// expect-stderr-regex: strings.cs:\d+.*read
// expect-status: 3

// case: no stale bytes in keys
// workload: opener a-first-long-string-of-bytes the-other-one-which-is-longer-still
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $s = str(args.filename); $s = "ab";
  @a[$s] = count();                         // expect: @a[ab]: 2
  @b[((int8)1, $s, 2)] = count();           // expect-regex: ^@b\[\(?1, ab, 2\)?\]: 2$
  @held[0] = str(args.filename); @held[0] = "ab";
  @c[@held[0]] = count();                   // expect: @c[ab]: 2
  @d[args.flags == 256 ? "ab" : str(args.filename)] = count();  // expect: @d[ab]: 2
}

// case: more strings than fit the stack
// kernels: all
// workload: opener p
tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ {
  $p = args.filename;
  printf("%s %s %s %s %s %s %s\n", str($p), str($p), str($p), str($p), str($p), str($p), str($p));
  @[str($p), str($p), str($p), str($p)] = count();
}
// expect: p p p p p p p
// expect: @[p, p, p, p]: 1

// case: concat takes any number of strings
// workload: getppid --calls 1
const three = concat("a", "b", "c");
begin { print(concat(three, concat("-"), sprintf("%d", 4), "e")); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @[concat("<", comm, ">", three)] = count();
  print(concat("[", comm, sprintf(" %d", 7), "]"));
}
// expect: abc-4e
// expect: [getppid 7]
// expect: @[<getppid>abc]: 1

// case: searches at every place of a word
// A search passes eight bytes at a time. The text has bytes that differ from the wanted one and from 0 by one bit.
// kernels: all
// workload: getppid --calls 1
fn mistakes() {
  $wrong = (int64)(strlen("a\0bcdefghij") != 1);
  $start = "";
  for ($n : 0..70) {
    $text = concat($start, "bcd");
    $wrong += strlen($start) != $n || strstr($text, "bc") != $n || strstr($text, "d") != $n + 2 || strstr($text, "bd") != -1;
    $wrong += !($text ~ "*bc?") || !($text ~ "*b*d") || $text ~ "*bc" || $text ~ "*e*" || !($text ~ "*[b]cd");
    $start = concat($start, substr("c\x01\xe2\x80a", $n % 5, 1));
  }
  return $wrong;
}
begin { printf("in user space: %d\n", mistakes()); }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("in the kernel: %d\n", mistakes()); }
// expect: in user space: 0
// expect: in the kernel: 0

// case: too many choices in braces
// command: corescope -e "tracepoint:sched:\"$(printf '{a,b}%.0s' {1..200})\" {}"
// expect-stderr-contains: the braces of a pattern give more than 10000 choices
// expect-status: 1
