#!/usr/bin/env corescope
// Prints each file that is opened, by whom, and with what result.
//
// This finds a program's configuration and log files, and the files that it looks for in vain.
//
//     sudo opensnoop.cs -p PID
//     sudo opensnoop.cs --failed -c CMD

config = { missing_probes = ignore }  // arm64 has no `open` or `creat`

/// Show only the calls that fail.
option failed = false;

global @path;
global @by_io_uring;

const columns = "{PID:%7d} {COMM:%-16s} {RESULT:%-12s} {PATH:%s}";

begin { heading(columns); }

// Only the address is kept. The path may not be in memory yet, but it is once the kernel has read it.
tracepoint:syscalls:sys_enter_open,
tracepoint:syscalls:sys_enter_openat,
tracepoint:syscalls:sys_enter_openat2 /is_target(curtask)/ {
  @path[tid] = args.filename;
}

tracepoint:syscalls:sys_enter_creat /is_target(curtask)/ { @path[tid] = args.pathname; }

fn show($result) {
  if ($result < 0) {
    row(columns, pid, comm, errno_name(-$result), str(@path[tid]));
  } else if (!failed) {
    row("{pid:%7d} {comm:%-16s} fd {fd:%-9d} {path:%s}", pid, comm, $result, str(@path[tid]));
  }
  delete(@path, tid);
}

tracepoint:syscalls:sys_exit_creat,
tracepoint:syscalls:sys_exit_open,
tracepoint:syscalls:sys_exit_openat,
tracepoint:syscalls:sys_exit_openat2 /has_key(@path, tid)/ { show(args.ret); }

// The tracepoints above do not fire for 32-bit programs, whose calls have these numbers.
const is_x86 = syscall_number("openat") == 257;
const OPEN = 5;
const CREAT = 8;
const OPENAT = is_x86 ? 295 : 322;
const OPENAT2 = 437;

rawtracepoint:sys_enter /in_32_bit_call() && is_target(curtask)/ {
  $first = (uint32)(is_x86 ? args.regs.bx : args.regs.orig_x0);
  $second = (uint32)(is_x86 ? args.regs.cx : args.regs.regs[1]);
  if (args.id == OPEN || args.id == CREAT) { @path[tid] = (int8 *)$first; }
  if (args.id == OPENAT || args.id == OPENAT2) { @path[tid] = (int8 *)$second; }
}

rawtracepoint:sys_exit /in_32_bit_call() && has_key(@path, tid)/ { show((int32)args.ret); }

// The second name is that of older kernels.
rawtracepoint:io_uring_submit_req, rawtracepoint:io_uring_submit_sqe /is_target(curtask)/ {
  if (args.req.opcode == IORING_OP_OPENAT || args.req.opcode == IORING_OP_OPENAT2) { @by_io_uring++; }
}

end /@by_io_uring > 0/ { notef("Files opened through io_uring, and not shown: %d", @by_io_uring); }
