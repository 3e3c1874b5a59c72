// The paths of open files, as /proc/PID/fd shows them.

/// The `struct file *` behind a descriptor of the current process, or of the given task. It is 0 if the
/// descriptor is not open.
/// Example: tracepoint:syscalls:sys_enter_write /pid == cpid/ { print(fd_file(args.fd).f_pos); }
fn fd_file($fd) { return fd_file(curtask, $fd); }
fn fd_file($task, $fd) {
  $files = $task.files;
  if ($files == 0) { return (struct file *)0; }
  $table = $files.fdt;
  return (uint32)$fd < $table.max_fds ? $table.fd[(uint32)$fd] : (struct file *)0;
}

/// The path behind a descriptor of the current process, or of the given task, as `file_path` gives it. It is
/// empty if the descriptor is not open.
/// Example: tracepoint:syscalls:sys_enter_write /pid == cpid/ { print(fd_path(args.fd)); }
macro fd_path(fd) { file_path(fd_file(fd)) }
macro fd_path(task, fd) { file_path(task, fd_file(task, fd)) }

/// The path of a `struct file *`, from the root of the current process or of the given task. A file that is
/// in no folder has a name like "pipe:[1234]", one that was removed ends in " (deleted)", and 0 gives "".
/// Example: iter:task_file /ctx.task.tgid == cpid/ { print(file_path(ctx.task, ctx.file)); }
macro file_path(file) { file_path(curtask, file) }
macro file_path(task, file) {
  let $file = (struct file *)file;
  __path_at(task, $file != 0 ? (uint64)&$file.f_path : 0)
}

// Builds the text of path(). One that does not fit in `$room` loses its start.
fn __path($address, $room) {
  $text = __path_at(curtask, $address);
  if ($room == default_str_length) { return $text; }
  $excess = strlen($text) - ($room - 1);
  return substr($text, $excess > 0 ? $excess : 0, $room - 1);
}

macro __path_at(task, address) {
  let $path = (struct path *)address;
  __path_in_task(task, $path != 0 ? $path.dentry : (struct dentry *)0, $path != 0 ? (uint64)$path.mnt : 0)
}

// A path is built from its end. A kernel probe writes each part straight into its place in an array, where
// `$start` is the first byte in use. Joining strings would copy all that it has so far for every part.
const __LONGEST_NAME = 255;

macro __prepend($text, $start, source, length) {
  let $length = (uint64)length;
  if (!__in_kernel) {
    $text = concat(str(source, $length), $text);
  } else if ($start >= (int64)$length) {
    __read_into($text, $start - $length, source, $length, __LONGEST_NAME);
  }
  $start -= (int64)$length;
}

macro __prepend($text, $start, constant) { __prepend($text, $start, constant, strcap(constant) - 1); }

// A dentry is one name in a path, so this walks from the file's dentry up through its parents, across mount
// points, until it reaches the task's root.
macro __path_in_task(task, last, vfsmount) {
  let $dentry = last;
  let $mount = (struct mount *)((uint64)vfsmount - offsetof(struct mount, mnt));
  let $fs = task.fs;
  let $root = $fs != 0 ? $fs.root.dentry : (struct dentry *)0;
  let $text = __in_kernel ? __zeros(default_str_length + __LONGEST_NAME) : "";
  let $end = (int64)default_str_length - 1;
  let $start = $end;
  if ($dentry != 0) {
    let $top = $mount.mnt.mnt_root;
    if ($dentry.d_hash.pprev == 0 && $dentry.d_parent != $dentry) { __prepend($text, $start, " (deleted)"); }
    let $ending = $start;
    while ($start >= 0 && ($dentry != $root || $fs.root.mnt != &$mount.mnt)) {
      if ($dentry == $top) {
        if ($mount.mnt_parent == $mount) { break; }
        $dentry = $mount.mnt_mountpoint;
        $mount = $mount.mnt_parent;
        $top = $mount.mnt.mnt_root;
        continue;
      }
      let $parent = $dentry.d_parent;
      if ($parent == $dentry) {
        if ($start == $end) { __prepend_unnamed($text, $start, $dentry); }
        break;
      }
      __prepend($text, $start, $dentry.d_name.name, $dentry.d_name.len);
      __prepend($text, $start, "/");
      $dentry = $parent;
    }
    if ($start == $ending) { __prepend($text, $start, "/"); }
  }
  if (__in_kernel && $start < 0) {
    // The parts that fit are kept, and the room before them gets the mark of a cut.
    __lose(string_cut);
    $start = 0;
    while ($start < $end && $text[$start] == 0) { $start++; }
    $start = max($start, (int64)strcap(config().str_trunc_trailer) - 1);
    __prepend($text, $start, config().str_trunc_trailer);
  }
  __in_kernel ? __string_at($text, $start) : $text
}

// Names a file that is in no folder, by the magic number of its file system: "pipe:[1234]".
macro __prepend_unnamed($text, $start, $dentry) {
  let $magic = $dentry.d_sb.s_magic;
  let $is_pipe = $magic == 0x50495045;
  let $is_namespace = $magic == 0x6e736673;
  if ($is_pipe || $is_namespace || $magic == 0x534f434b) {
    __prepend($text, $start, "]");
    let $rest = (uint64)$dentry.d_inode.i_ino;
    while ($rest != 0) {
      __prepend($text, $start, substr("0123456789", $rest % 10, 1), 1);
      $rest /= 10;
    }
    __prepend($text, $start, ":[");
    let $kind = $is_pipe ? "pipe" : "socket";
    if ($is_namespace) { $kind = str(((struct ns_common *)$dentry.d_inode.i_private).ops.name, 7); }
    __prepend($text, $start, $kind, $is_pipe ? 4 : $is_namespace ? strlen($kind) : 6);
  } else if ($magic == 0x50494446) {
    __prepend($text, $start, "anon_inode:[pidfd]");
  } else {
    let $is_anonymous = $magic == 0x09041934;
    if (!$is_anonymous) { __prepend($text, $start, " (deleted)"); }  // such as a memfd
    __prepend($text, $start, $dentry.d_name.name, $dentry.d_name.len);
    __prepend($text, $start, $is_anonymous ? "anon_inode:" : "/", $is_anonymous ? 11 : 1);
  }
}
