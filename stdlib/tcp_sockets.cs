// Who owns each TCP socket, and where its two ends are. tcp_events.cs fires its events from this.
//
// The owner is the process that has connected, listened or accepted, or that held the socket when the run began.
// Until a connection is accepted, it is its listener's. With a target, only the target's sockets have an owner.

// The ends of a socket or a packet. `local` and `remote` point to the addresses, so that only an event's reader pays
// for them.

fn __is_tcp($socket) {
  return $socket != 0 && $socket.sk_protocol == IPPROTO_TCP && $socket.sk_type == SOCK_STREAM &&
         ($socket.sk_family == __AF_INET || $socket.sk_family == __AF_INET6);
}

// An IPv6 socket speaks IPv4 with an address of the form ::ffff:10.0.0.1.
fn __tcp_ends($socket) {
  $words = (uint64 *)__ip_address_of($socket, $socket.sk_state != TCP_LISTEN, true);
  return __tcp_ends($socket, $socket.sk_family == __AF_INET6 && ($words[0] != 0 || (uint32)$words[1] != 0xffff0000));
}

fn __tcp_ends($socket, $is_ipv6) {
  return (is_ipv6 = $is_ipv6, local = __ip_address_of($socket, false, $is_ipv6), remote = __ip_address_of($socket, true, $is_ipv6),
          local_port = (uint16)__socket_port($socket, false), remote_port = (uint16)__socket_port($socket, true));
}

fn __ip_version($ends) { return (uint8)($ends.is_ipv6 ? 6 : 4); }
fn __ip_text($address, $is_ipv6) { return $is_ipv6 ? ntop(*(uint8[16] *)$address) : ntop(*(uint32 *)$address); }
fn __local_ip($ends) { return __ip_text($ends.local, $ends.is_ipv6); }
fn __remote_ip($ends) { return __ip_text($ends.remote, $ends.is_ipv6); }

// A packet's TCP header, or 0 if it has none in its first part.
fn __tcp_header_of($packet) {
  $start = (uint64)$packet.head + $packet.network_header;
  $length = 0;
  if (bswap($packet.protocol) == 0x0800) {  // ETH_P_IP
    $ip = (struct iphdr *)$start;
    $is_later_fragment = (bswap($ip.frag_off) & 0x1fff) != 0;
    if ($ip.version == 4 && $ip.protocol == IPPROTO_TCP && !$is_later_fragment) { $length = $ip.ihl * 4; }
  } else if (bswap($packet.protocol) == 0x86dd) {  // ETH_P_IPV6
    $ipv6 = (struct ipv6hdr *)$start;
    if ($ipv6.version == 6 && $ipv6.nexthdr == IPPROTO_TCP) { $length = sizeof(struct ipv6hdr); }
  }
  $is_there = $length != 0 && $packet.network_header + $length + sizeof(struct tcphdr) <= $packet.tail;
  return (struct tcphdr *)($is_there ? $start + $length : 0);
}

fn __tcp_ends_of_packet($packet, $header, $is_incoming) {
  $is_ipv6 = bswap($packet.protocol) == 0x86dd;
  $source = (uint64)$packet.head + $packet.network_header + ($is_ipv6 ? 8 : 12);
  $destination = $source + ($is_ipv6 ? 16 : 4);
  return (is_ipv6 = $is_ipv6, local = $is_incoming ? $destination : $source, remote = $is_incoming ? $source : $destination,
          local_port = bswap($is_incoming ? $header.dest : $header.source),
          remote_port = bswap($is_incoming ? $header.source : $header.dest));
}

fn __socket_of_file($file) {
  $is_socket = $file != 0 && ($file.f_inode.i_mode & 0xf000) == 0xc000 && $file.private_data != 0;  // S_IFSOCK
  return $is_socket ? ((struct socket *)$file.private_data).sk : (struct sock *)0;
}

fn __socket_at_descriptor($fd) { return __socket_of_file(fd_file($fd)); }

// The owners.

// How a socket came to be. A socket without a record reads as __FOUND.
const __FOUND = 0;
const __CONNECTED = 1;
const __QUEUED_FOR_ACCEPT = 2;
const __ACCEPTED = 3;

// A record for each socket, by its address. `since` is one more than the time of its start, or 0 if that was not seen.
global @__tcp_sockets;
// The listening sockets, by their network namespace, their port, their version of IP and the last word of their address.
global @__tcp_listeners;
// The connected sockets by their ends, since an incoming packet does not always point to its socket.
global @__tcp_flows;

fn __tcp_age($record) { return $record.since != 0 ? (int64)(firing_time + 1 - $record.since) : 0; }
fn __concerns_target($record) { return !has_target || $record.is_owned; }

fn __own_tcp_socket($socket, $task, $origin, $since) {
  @__tcp_sockets[(uint64)$socket] =
      (is_owned = true, pid = task_pid($task), name = pcomm($task), origin = (uint8)$origin, since = (uint64)$since);
}

fn __last_word($ends) { return *(uint32 *)($ends.local + ($ends.is_ipv6 ? 12 : 0)); }
fn __listener_key($socket) {
  $ends = __tcp_ends($socket);
  return ((uint64)$socket.sk_net.net, $ends.local_port, $ends.is_ipv6, __last_word($ends));
}

// A listener on this very address, or else one on all addresses. One on all of IPv6 takes IPv4 too.
fn __tcp_listener($namespace, $ends) {
  return (uint64)(@__tcp_listeners[(uint64)$namespace, $ends.local_port, $ends.is_ipv6, __last_word($ends)] ?:
                  @__tcp_listeners[(uint64)$namespace, $ends.local_port, $ends.is_ipv6, (uint32)0] ?:
                  @__tcp_listeners[(uint64)$namespace, $ends.local_port, true, (uint32)0]);
}
fn __tcp_listener_record($namespace, $ends) { return @__tcp_sockets[__tcp_listener($namespace, $ends)]; }

fn __flow_key($ends) { return (__local_ip($ends), $ends.local_port, __remote_ip($ends), $ends.remote_port); }
fn __note_flow($socket) {
  if (is_handled("tcp:dropped")) { @__tcp_flows[__flow_key(__tcp_ends($socket))] = (uint64)$socket; }
}

fn __socket_of_packet($packet, $header, $ends, $receiver) {
  $socket = (uint64)($receiver ?: (uint64)$packet.sk);
  if (!has_key(@__tcp_sockets, $socket)) {
    $socket = is_handled("tcp:dropped") ? (uint64)@__tcp_flows[__flow_key($ends)] : 0;
  }
  if ($socket == 0 && $header.syn && $packet.dev != 0) { $socket = __tcp_listener($packet.dev.nd_net.net, $ends); }
  return (struct sock *)$socket;
}

fn __forget_tcp_socket($socket) {
  if (!has_key(@__tcp_sockets, (uint64)$socket)) { return; }
  delete(@__tcp_sockets, (uint64)$socket);
  if ($socket.sk_state == TCP_LISTEN) {
    $key = __listener_key($socket);
    if (@__tcp_listeners[$key] == (uint64)$socket) { delete(@__tcp_listeners, $key); }
  } else if (is_handled("tcp:dropped")) {
    delete(@__tcp_flows, __flow_key(__tcp_ends($socket)));
  }
}

fn __tcp_state_changes($socket, $old, $new) {
  // A new socket may have the address of one whose end was missed.
  if ($old == TCP_CLOSE || $new == TCP_SYN_RECV && $old == TCP_LISTEN) { delete(@__tcp_sockets, (uint64)$socket); }
  $is_known = has_key(@__tcp_sockets, (uint64)$socket);
  if ($new == TCP_SYN_SENT || $new == TCP_LISTEN) {
    if (!is_target(curtask)) { return; }
    __own_tcp_socket($socket, curtask, __CONNECTED, firing_time + 1);
    if ($new == TCP_LISTEN) { @__tcp_listeners[__listener_key($socket)] = (uint64)$socket; }
  } else if ($new == TCP_ESTABLISHED) {
    if (!$is_known && $old == TCP_SYN_RECV) {
      // The record is made even without an owner, since the target may be the one to accept.
      $record = __tcp_listener_record($socket.sk_net.net, __tcp_ends($socket));
      $record.origin = __QUEUED_FOR_ACCEPT;
      $record.since = firing_time + 1;
      @__tcp_sockets[(uint64)$socket] = $record;
    }
    if ($is_known || $old == TCP_SYN_RECV) { __note_flow($socket); }
  } else if (($new == TCP_FIN_WAIT1 || $new == TCP_LAST_ACK) && !$is_known && is_target(curtask)) {
    // These two follow from close(), so the target has got this socket from another process.
    __own_tcp_socket($socket, curtask, __FOUND, 0);
  }
}

fn __tcp_socket_is_accepted($socket) {
  if (is_target(curtask)) { __own_tcp_socket($socket, curtask, __ACCEPTED, @__tcp_sockets[(uint64)$socket].since); }
  // A connection can be reset before it is accepted, and nothing would then delete the record.
  if (!is_target(curtask) || $socket.sk_state == TCP_CLOSE) { __forget_tcp_socket($socket); }
}

// The iterator visits one thread of each process, which need not be that of -L.
fn __holds_target_files($task) {
  return is_target($task) || (__target_thread != 0 && $task.files == find_task(__target_thread).files);
}

// Notes a socket that a task holds as the run begins, and says whether it is a new one.
fn __tcp_socket_is_found($socket, $task) {
  // A listener for MPTCP, as Go makes by default, also takes plain connections.
  $is_wanted = __is_tcp($socket) || ($socket != 0 && $socket.sk_protocol == IPPROTO_MPTCP && $socket.sk_state == TCP_LISTEN);
  if (!$is_wanted || $socket.sk_state == TCP_CLOSE || has_key(@__tcp_sockets, (uint64)$socket)) { return false; }
  __own_tcp_socket($socket, $task, __FOUND, 0);
  if ($socket.sk_state == TCP_LISTEN) {
    @__tcp_listeners[__listener_key($socket)] = (uint64)$socket;
  } else {
    __note_flow($socket);
  }
  return true;
}
