// Values of more than one word that a probe and user space both use while the probe runs.
// needs: root
// kernels: all
// workload: getppid --calls 2000000000

// case: user_space_reads_them
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  @name = comm;
  @pair = (7, comm);
  @text[1] = (string[1024])"long";
  @where[1] = ustack;
  @sizes[1] = hist(1);
  delete(@sizes, 2);
  @ready = true;
}
interval:ms:10 /@ready/ {
  print((@name, @pair.1, @text[1], len(@where[1]) > 0, percentile(@sizes[1], 50)));
  exit();
}
// expect: (getppid, getppid, long, true, 1)

// case: user_space_writes_them
tracepoint:syscalls:sys_enter_getppid /pid == cpid && @name == comm && @pair.0 == 7/ {
  print((@pair.1, @text[1]));
  exit();
}
interval:ms:10 { @text[1] = (string[1024])"long"; @pair = (7, "seven"); @name = "getppid"; }
// expect: (seven, long)
