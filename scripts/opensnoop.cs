#!/usr/bin/env corescope
// Prints each file that is opened, by whom, and with what result.
//
// This finds a program's configuration and log files, and the files that it looks for in vain.
//
//     sudo opensnoop.cs -p PID
//     sudo opensnoop.cs --failed -c CMD

config = { missing_probes = ignore }  // a kernel may lack io_uring

/// Show only the calls that fail.
option failed = false;

global @by_io_uring;

const columns = "{PID:%7d} {COMM:%-16s} {RESULT:%-12s} {PATH:%s}";

begin { heading(columns); }

const is_x86 = syscall_number("openat") == 257;

// Which argument of a system call is the path that it opens, or -1 if it opens none.
fn path_argument($call) {
  if (in_32_bit_call()) {  // the same four calls, by their numbers in 32-bit programs
    return $call == 5 || $call == 8 ? 0 : $call == (is_x86 ? 295 : 322) || $call == 437 ? 1 : -1;
  }
  if ($call == syscall_number("openat") || $call == syscall_number("openat2")) { return 1; }
  return is_x86 && ($call == syscall_number("open") || $call == syscall_number("creat")) ? 0 : -1;
}

// The exit is the place to look. The path may not be in memory until the kernel has read it, and a
// call that seccomp denies has no entry.
rawtracepoint:sys_exit /is_target(curtask)/ {
  $index = path_argument(current_syscall);
  if ($index < 0) { return; }
  $path = syscall_argument($index);
  $result = (int32)args.ret;
  if ($result < 0) {
    row(columns, pid, comm, errno_name(-$result), str($path));
  } else if (!failed) {
    row("{pid:%7d} {comm:%-16s} fd {fd:%-9d} {path:%s}", pid, comm, $result, str($path));
  }
}

// The second name is that of older kernels.
rawtracepoint:io_uring_submit_req, rawtracepoint:io_uring_submit_sqe /is_target(curtask)/ {
  if (args.req.opcode == IORING_OP_OPENAT || args.req.opcode == IORING_OP_OPENAT2) { @by_io_uring++; }
}

end /@by_io_uring > 0/ { notef("Files opened through io_uring, and not shown: %d", @by_io_uring); }
