// The `file:` events, for what the target's system calls do to files. They follow the calls and not a file
// system's own functions, so they are the same on every file system. Pipes, sockets and terminals are left out.
//
// All four have the same arguments, so that one block can name several.

/// A call has opened a file, or has failed to, and then `path` is as the program gave it. `error` is the errno
/// or 0. The call `took` so many nanoseconds, or 0 if it began before the run.
/// Example: file:opened /args.pid == cpid/ { printf("%s %d\n", args.path, args.error); }
event file:opened(pid: uint32, name: string, call: string, path: string, offset: int64, bytes: int64, error: int32, took: int64);

/// A call has read `bytes` from a file, starting at `offset`, which is -1 if it is not known.
/// Example: file:read /args.pid == cpid/ { @bytes[args.path] = sum(args.bytes); }
event file:read(pid: uint32, name: string, call: string, path: string, offset: int64, bytes: int64, error: int32, took: int64);

/// A call has written `bytes` to a file, starting at `offset`, which is -1 if it is not known.
/// Example: file:written /args.pid == cpid/ { @bytes[args.path] = sum(args.bytes); }
event file:written(pid: uint32, name: string, call: string, path: string, offset: int64, bytes: int64, error: int32, took: int64);

/// A call such as fsync has sent changes to the disk. `path` is empty for sync and msync, which name no file.
/// Example: file:synced /args.pid == cpid/ { @usecs[args.path] = hist(args.took / 1us); }
event file:synced(pid: uint32, name: string, call: string, path: string, offset: int64, bytes: int64, error: int32, took: int64);

macro __is_call(number, name) { number == syscall_number(name) }
macro __is_x86_call(number, name) { syscall_number("openat") == 257 && __is_call(number, name) }

// The next four functions give the argument of a call that names its file, or -1 if it is another kind of call.
const __NAMES_NO_FILE = 6;

fn __opened_argument($call) {
  if (__is_call($call, "openat") || __is_call($call, "openat2")) { return 1; }
  return __is_x86_call($call, "open") || __is_x86_call($call, "creat") ? 0 : -1;
}

fn __read_argument($call) {
  if (__is_call($call, "sendfile")) { return 1; }
  return __is_call($call, "read") || __is_call($call, "readv") || __reads_at_offset($call) || __copies($call) ? 0 : -1;
}

fn __written_argument($call) {
  if (__copies($call)) { return 2; }
  return __is_call($call, "write") || __is_call($call, "writev") || __writes_at_offset($call) || __is_call($call, "sendfile") ? 0 : -1;
}

fn __synced_argument($call) {
  if (__is_call($call, "sync") || __is_call($call, "msync")) { return __NAMES_NO_FILE; }
  return __is_call($call, "fsync") || __is_call($call, "fdatasync") || __is_call($call, "sync_file_range") ||
         __is_call($call, "syncfs") ? 0 : -1;
}

fn __reads_at_offset($call) { return __is_call($call, "pread64") || __is_call($call, "preadv") || __is_call($call, "preadv2"); }
fn __writes_at_offset($call) { return __is_call($call, "pwrite64") || __is_call($call, "pwritev") || __is_call($call, "pwritev2"); }
fn __copies($call) { return __is_call($call, "copy_file_range") || __is_call($call, "splice"); }

fn __is_followed_file_call($call) {
  return (is_handled("file:opened") && __opened_argument($call) >= 0) ||
         (is_handled("file:read") && __read_argument($call) >= 0) ||
         (is_handled("file:written") && __written_argument($call) >= 0) ||
         (is_handled("file:synced") && __synced_argument($call) >= 0);
}

// A regular file, a folder or a block device.
fn __is_stored_file($file) {
  if ($file == 0) { return false; }
  $kind = $file.f_inode.i_mode & 0170000;
  // An eventfd and its like have passed for regular files in some kernels.
  return ($kind == 0100000 || $kind == 0040000 || $kind == 0060000) && $file.f_inode.i_sb.s_magic != 0x09041934;
}

fn __file_in_argument($index) {
  if ($index < 0 || $index == __NAMES_NO_FILE) { return (struct file *)0; }
  $file = fd_file(syscall_argument($index));
  return __is_stored_file($file) ? $file : (struct file *)0;
}

// preadv2 and pwritev2 take the file's own position if their offset is -1.
fn __offset_of_call($call, $file, $bytes) {
  if (__copies($call) || __is_call($call, "sendfile")) { return -1; }
  $given = __reads_at_offset($call) || __writes_at_offset($call) ? (int64)syscall_argument(3) : -1;
  return $given != -1 ? $given : $file.f_pos - $bytes;
}

global @__file_call_began;

rawtracepoint:sys_enter /is_handled("file:*") && is_target(curtask)/ {
  if (in_32_bit_call()) {
    lose("32_bit_call", "a 32-bit system call was not looked at, and may have used a file");
  } else if (__is_followed_file_call(args.id)) {
    @__file_call_began[tid(init)] = firing_time;
  } else if (__is_call(args.id, "io_submit")) {
    __count_asynchronous_io();
  }
}

rawtracepoint:sys_exit /__is_followed_file_call(current_syscall) && !in_32_bit_call() && is_target(curtask)/ {
  $call = current_syscall;
  $began = @__file_call_began[tid(init)];
  delete(@__file_call_began, tid(init));
  if (__time_since($began) < @__least_file_time) { return; }
  $error = (int32)(args.ret < 0 ? -args.ret : 0);
  $bytes = max(args.ret, 0);

  if (is_handled("file:opened") && __opened_argument($call) >= 0) {
    $file = fd_file(args.ret);
    if ($error == 0 && !__is_stored_file($file)) { return; }
    fire file:opened(pid, comm, syscall_name($call),
                     $error == 0 ? file_path($file) : str(syscall_argument(__opened_argument($call))), 0, 0, $error,
                     __time_since($began));
  }
  // A call that copies has both a source and a destination.
  if (is_handled("file:read")) {
    $source = __file_in_argument(__read_argument($call));
    if ($source != 0) {
      fire file:read(pid, comm, syscall_name($call), file_path($source), __offset_of_call($call, $source, $bytes),
                     $bytes, $error, __time_since($began));
    }
  }
  if (is_handled("file:written")) {
    $destination = __file_in_argument(__written_argument($call));
    if ($destination != 0) {
      fire file:written(pid, comm, syscall_name($call), file_path($destination),
                        __offset_of_call($call, $destination, $bytes), $bytes, $error, __time_since($began));
    }
  }
  if (is_handled("file:synced") && __synced_argument($call) >= 0) {
    $synced = __file_in_argument(__synced_argument($call));
    if ($synced == 0 && __synced_argument($call) != __NAMES_NO_FILE) { return; }
    fire file:synced(pid, comm, syscall_name($call), file_path($synced), 0, 0, $error, __time_since($began));
  }
}

fn __count_asynchronous_io() {
  lose("asynchronous_io", "a request went through io_uring or AIO, where its file and its time are not seen");
}

fn __is_followed_uring_request($code) {
  return (is_handled("file:opened") && ($code == IORING_OP_OPENAT || $code == IORING_OP_OPENAT2)) ||
         (is_handled("file:read") && ($code == IORING_OP_READ || $code == IORING_OP_READV || $code == IORING_OP_READ_FIXED)) ||
         (is_handled("file:written") && ($code == IORING_OP_WRITE || $code == IORING_OP_WRITEV || $code == IORING_OP_WRITE_FIXED)) ||
         (is_handled("file:synced") && ($code == IORING_OP_FSYNC || $code == IORING_OP_SYNC_FILE_RANGE));
}

// The tracepoint is io_uring_submit_req, or io_uring_submit_sqe in older kernels. A kernel may lack io_uring.
rawtracepoint:io_uring_submit_??? /has_probe("rawtracepoint:io_uring_submit_???") && is_target(curtask)/ {
  if (__is_followed_uring_request(args.req.opcode)) { __count_asynchronous_io(); }
}
