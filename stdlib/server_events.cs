// The `server:` events, which tell where the requests of a server begin and end from its system calls alone.
//
// They fire only for the serving end of a connection. A server that asks a database also reads and writes a
// socket, but there the read is an answer, and the time until the next write is nobody's request.

/// A read has brought data from a client. `socket` is the socket's inode, as `ss -e` shows it.
/// Example: server:received { @reads[comm] = count(); }
event server:received(socket: uint64);

/// A thread is about to write to a client.
/// Example: server:replying { @writes[comm] = count(); }
event server:replying(socket: uint64);

/// A thread is about to close a descriptor of a client's socket.
/// Example: server:closing { @closes[comm] = count(); }
event server:closing(socket: uint64);

fn __is_serving_end($socket) {
  if ($socket.sk_family == __AF_UNIX) {
    // An accepted socket has the address of its listener. The ends of a socketpair are alike, so there a thread
    // counts as the client while it serves a request on another socket.
    $end = (struct unix_sock *)$socket;
    if ($end.addr != 0 || $end.peer == 0) { return true; }
    return ((struct unix_sock *)$end.peer).addr == 0 && (!__is_in_span() || has_span(__inode_of($socket)));
  }
  if ($socket.sk_family != __AF_INET && $socket.sk_family != __AF_INET6) { return false; }
  // An accepted socket inherits the backlog of its listener. A server's UDP socket is not connected.
  return $socket.sk_type == SOCK_STREAM ? $socket.sk_max_ack_backlog != 0 : $socket.sk_dport == 0;
}

fn __inode_of($socket) { return (uint64)$socket.sk_socket.file.f_inode.i_ino; }

// Each read of a socket's field takes a call into the kernel. So a stream that has been accepted, and can
// never become a client's, is remembered by its inode's address and number, in the slot that the number picks.
let @__accepted_inodes = hash(4096);

fn __is_accepted($socket) {
  return $socket.sk_type == SOCK_STREAM && ($socket.sk_family != __AF_UNIX || ((struct unix_sock *)$socket).addr != 0);
}

// The inode of the system call's first argument if that is the serving end of a socket, and otherwise 0.
fn __served_socket() {
  $file = fd_file(syscall_argument(0));
  if ($file == 0) { return (uint64)0; }
  $inode = $file.f_inode;
  $number = (uint64)$inode.i_ino;
  $identity = (uint64)$inode ^ $number << 32;
  if (@__accepted_inodes[$number & 4095] == $identity) { return $number; }
  if (($inode.i_mode & 0xf000) != 0xc000) { return (uint64)0; }  // S_IFMT and S_IFSOCK
  $socket = (struct socket *)$file.private_data;
  if ($socket == 0 || !__is_serving_end($socket.sk)) { return (uint64)0; }
  if (__is_accepted($socket.sk)) { @__accepted_inodes[$number & 4095] = $identity; }
  return $number;
}

tracepoint:syscalls:"sys_exit_{read,readv,recvfrom,recvmsg,recvmmsg}" /args.ret > 0 && is_target(curtask)/ {
  $socket = __served_socket();
  if ($socket != 0) { fire server:received($socket); }
}

tracepoint:syscalls:"sys_enter_{write,writev,sendto,sendmsg,sendmmsg,sendfile64}" /is_target(curtask)/ {
  $socket = __served_socket();
  if ($socket != 0) { fire server:replying($socket); }
}

tracepoint:syscalls:sys_enter_close /is_target(curtask)/ {
  $socket = __served_socket();
  if ($socket != 0) { fire server:closing($socket); }
}
