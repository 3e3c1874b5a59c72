// What queries.rec holds: the files, statements and stacks of sqlite3.
config = { limit_to_command = true }

tracepoint:syscalls:sys_enter_openat { $path = str(args.filename); }
tracepoint:syscalls:sys_exit_openat {}
tracepoint:syscalls:sys_enter_fdatasync { $stack = ustack; }
thread:off_cpu { $stacks = (kstack, ustack); }

uprobe:libsqlite3:sqlite3_prepare_v2 { $sql = str(arg1); }
uretprobe:libsqlite3:sqlite3_prepare_v2 { $result = retval; }
uprobe:libsqlite3:sqlite3_step {}
uretprobe:libsqlite3:sqlite3_step { $result = retval; }
uprobe:libsqlite3:sqlite3_finalize {}

profile:hz:499 { $place = (func, kstack, ustack); }
