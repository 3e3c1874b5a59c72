// What cache.rec holds: the requests that a Redis server reads, its commands, and samples.

event redis:request(fd, text);
redis:request {}

global @reading;
tracepoint:syscalls:sys_enter_read { @reading[tid] = (fd = args.fd, buffer = args.buf); }
tracepoint:syscalls:sys_exit_read /args.ret > 2/ {
  $text = str(@reading[tid].buffer, args.ret - 2);
  // A request starts with a capital. The server also reads its own statistics, which start with a digit.
  if ($text[0] >= 'A') { fire redis:request(@reading[tid].fd, $text); }
}

uprobe:/usr/bin/redis-server:call {}
uretprobe:/usr/bin/redis-server:call {}

profile:hz:499 { $place = (func, ustack); }
