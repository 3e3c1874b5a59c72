// needs: root

// case: a_slice_drops_the_innermost_frames
// workload: getppid --calls 1
uprobe:libc:getppid /pid == cpid/ {
  $stack = ustack;
  $part = slice($stack, 1, 2);
  print((len($part), $part[0] == $stack[1], $part[1] == $stack[2]));
  print((len($stack) - len(slice($stack, pid != 0)), len(slice($stack, 1000))));
  print(slice($stack, 0, 1));
}
// expect: (2, true, true)
// expect: (1, 0)
// expect-regex: getppid\+0$
