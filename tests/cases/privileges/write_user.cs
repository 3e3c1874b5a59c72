// needs: root

// case: a_path_is_changed_before_the_call_reads_it
// needs: guest
// flags: --unsafe
// workload: opener /nonexistent/file
tracepoint:syscalls:sys_enter_openat /pid == cpid && str(args.filename) == "/nonexistent/file"/ {
  print((write_user(args.filename, "/dev/null", 10), write_user(8, "x", 1)));
  @waits = 1;
}
tracepoint:syscalls:sys_exit_openat /pid == cpid && delete(@waits)/ { printf("opened: %d\n", args.ret >= 0); }
// expect: (true, false)
// expect: opened: 1

// case: it_needs_unsafe
tracepoint:syscalls:sys_enter_openat /pid == cpid/ { write_user(args.filename, "x", 1); }
// expect-error: run with --unsafe
