// The addresses of sockets, as deferred text.

const __AF_UNIX = 1;
const __AF_INET = 2;
const __AF_INET6 = 10;
// The room that `struct sockaddr_un` has for a name.
const __UNIX_NAME_BYTES = 108;

/// The `struct sockaddr` of `$length` bytes at a pointer, as text: "10.0.0.1:80", "[::1]:80", "/run/db.sock", or
/// "@name" for an abstract Unix socket. Other addresses give their family, and a null pointer gives "none".
/// Example: tracepoint:syscalls:sys_enter_connect /pid == cpid/ { print(socket_address(args.uservaddr, args.addrlen)); }
fn socket_address($pointer, $length) {
  $start = (uint64)$pointer;
  $size = $start != 0 ? (int32)$length : 0;
  $family = $size >= 2 ? *(uint16 *)$start : 0;
  $port = 0;
  $offset = 2;
  $bytes = 0;
  if ($family == __AF_UNIX) {
    $bytes = __unix_name_length($start + $offset, min($size - $offset, __UNIX_NAME_BYTES));
  } else if (($family == __AF_INET && $size >= 8) || ($family == __AF_INET6 && $size >= 24)) {
    $port = bswap(*(uint16 *)($start + 2));
    $offset = $family == __AF_INET ? 4 : 8;
    $bytes = $family == __AF_INET ? 4 : 16;
  }
  return __socket_text($family, $port, $start + $offset, $bytes, __UNIX_NAME_BYTES);
}

// A path ends at its NUL, and what a program leaves after that must not make another key of a map. An
// abstract name starts with a NUL, and all of its bytes count.
fn __unix_name_length($name, $most) {
  if ($most == 0 || *(uint8 *)$name == 0) { return $most; }
  return min(strlen(str($name, __UNIX_NAME_BYTES)), $most);
}

/// The address of a `struct sock`'s own end, in the forms of `socket_address`. A Unix socket may be "unnamed".
/// Example: rawtracepoint:inet_sock_set_state /pid == cpid/ { print(local_address(args.sk)); }
fn local_address($socket) { return __socket_end((struct sock *)$socket, false); }

/// The address of the end that a `struct sock` is connected to, in the forms of `socket_address`.
/// Example: rawtracepoint:inet_sock_set_state /pid == cpid/ { print(remote_address(args.sk)); }
fn remote_address($socket) { return __socket_end((struct sock *)$socket, true); }

fn __socket_end($socket, $is_remote) {
  $family = $socket != 0 ? $socket.sk_family : 0;
  $port = 0;
  $address = (uint64)0;
  $bytes = 0;
  if ($family == __AF_UNIX) {
    $end = (struct unix_sock *)($is_remote ? ((struct unix_sock *)$socket).peer : $socket);
    if ($end != 0 && $end.addr != 0) {
      $address = (uint64)$end.addr + offsetof(struct unix_address, name) + 2;
      $bytes = min($end.addr.len - 2, __UNIX_NAME_BYTES);
    }
  } else if ($family == __AF_INET || $family == __AF_INET6) {
    $port = __socket_port($socket, $is_remote);
    $address = __ip_address_of($socket, $is_remote, $family == __AF_INET6);
    $bytes = $family == __AF_INET ? 4 : 16;
  }
  return __socket_text($family, $port, $address, $bytes, __UNIX_NAME_BYTES);
}

// A half-open connection and one in TIME_WAIT have a small struct, with only the first part of a `struct sock`.
fn __is_full_socket($socket) { return $socket.sk_state != TCP_NEW_SYN_RECV && $socket.sk_state != TCP_TIME_WAIT; }

// A socket that closes gives `sk_num` back before its tracepoints fire, and keeps `inet_sport`.
fn __socket_port($socket, $is_remote) {
  if ($is_remote) { return bswap($socket.sk_dport); }
  return __is_full_socket($socket) ? bswap(((struct inet_sock *)$socket).inet_sport) : $socket.sk_num;
}

// Where a socket keeps the IP address of one end.
fn __ip_address_of($socket, $is_remote, $is_ipv6) {
  if ($is_ipv6) { return $is_remote ? (uint64)&$socket.sk_v6_daddr : (uint64)&$socket.sk_v6_rcv_saddr; }
  return $is_remote ? (uint64)&$socket.sk_daddr : (uint64)&$socket.sk_rcv_saddr;
}
