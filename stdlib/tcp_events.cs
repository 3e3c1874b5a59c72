// The `tcp:` events, for the sockets of the target.
//
//   connecting --> connected --.                 sent, received,
//        '-------> failed       >--> closed      retransmitted and dropped
//                  accepted ---'                 come in between
//
// Most of TCP runs in soft interrupts and timers, where the current task is a bystander. tcp_sockets.cs
// therefore remembers who owns each socket, and the probes here ask it.

/// A process starts to connect. The kernel has not chosen `local_port` yet, so that is 0 unless the socket was bound.
/// Example: tcp:connecting { @[args.name, args.remote, args.remote_port] = count(); }
event tcp:connecting(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                     remote, remote_port: uint16, uid: uint32);

/// The other side has answered, `took` nanoseconds after `tcp:connecting`. That is 0 if the start was not seen.
/// Example: tcp:connected { @us[args.remote] = hist(args.took / 1us); }
event tcp:connected(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                    remote, remote_port: uint16, uid: uint32, took: int64);

/// An attempt to connect ends with the error number `error`, which is ECANCELED if the process gave up.
/// Example: tcp:failed { @[args.remote, args.remote_port, errno_name(args.error)] = count(); }
event tcp:failed(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                 remote, remote_port: uint16, uid: uint32, took: int64, error: int32);

/// A process accepts a connection, which has `waited` so many nanoseconds for that since its handshake, or 0
/// if the handshake was not seen.
/// Example: tcp:accepted { @us[args.name, args.local_port] = hist(args.waited / 1us); }
event tcp:accepted(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                   remote, remote_port: uint16, waited: int64);

/// A listening socket's queue of connections is full, or is found so at the start. Until its owner accepts one of
/// those `length` connections, the kernel drops new SYNs, and no `tcp:dropped` fires for them.
/// Example: tcp:queue_full { @[args.name, args.local_port] = count(); }
event tcp:queue_full(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                     remote, remote_port: uint16, length: uint32);

/// A process has handed `bytes` to a socket. This fires in that process.
/// Example: tcp:sent { @bytes[args.name, args.remote] = sum(args.bytes); }
event tcp:sent(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
               remote, remote_port: uint16, bytes: int64);

/// A process has taken `bytes` from a socket. This fires in that process.
/// Example: tcp:received { @bytes[args.name, args.remote] = sum(args.bytes); }
event tcp:received(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                   remote, remote_port: uint16, bytes: int64);

/// So many `segments` are sent again. `state` is the socket's, such as "SYN_SENT". `cause` is "timeout", "fast"
/// if acknowledgements have shown a gap, or "probe" for a tail loss probe.
/// Example: tcp:retransmitted { @[args.remote] = count(); }
event tcp:retransmitted(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                        remote, remote_port: uint16, state: string, segments: uint32, cause: string);

/// This machine throws away a TCP packet of so many `segments`, for the kernel's `reason`. `kstack` shows where. `socket` is 0 and
/// `state` is empty if the packet is not known to be a socket's.
/// Example: tcp:dropped { @[args.reason] = count(); }
event tcp:dropped(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                  remote, remote_port: uint16, state: string, segments: uint32, is_incoming: bool, reason);

/// A connection ends. It `lasted` so many nanoseconds, or 0 if it is older than the run. `sent` and `received` are
/// the bytes of its whole life. `error` is 0, or a number such as that of ECONNRESET.
/// Example: tcp:closed { @ms[args.name] = hist(args.lasted / 1ms); }
event tcp:closed(socket: uint64, pid: uint32, name: string, ip_version: uint8, local, local_port: uint16,
                 remote, remote_port: uint16, lasted: int64, sent: int64, received: int64, retransmits: uint32,
                 error: int32);

// Opening and closing.

const __EADDRNOTAVAIL = 99;
const __ECANCELED = 125;

// The kernel sets no error if it finds no free port, nor if the socket is closed while it connects.
fn __connect_error($socket, $ends) {
  return (int32)($socket.sk_err ?: $ends.local_port == 0 ? __EADDRNOTAVAIL : __ECANCELED);
}

fn __tcp_attempt_ends($socket, $record, $has_failed) {
  $ends = __tcp_ends($socket);
  if ($has_failed) {
    fire tcp:failed((uint64)$socket, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                    __remote_ip($ends), $ends.remote_port, $socket.sk_uid.val, __tcp_age($record),
                    __connect_error($socket, $ends));
  } else {
    fire tcp:connected((uint64)$socket, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                       __remote_ip($ends), $ends.remote_port, $socket.sk_uid.val, __tcp_age($record));
  }
}

// The kernel counts sequence numbers, of which a FIN takes one, and so does the SYN of the side that connects.
fn __tcp_bytes_sent($socket, $record, $state) {
  $tcp = (struct tcp_sock *)$socket;
  $has_closed = $state != TCP_ESTABLISHED && $state != TCP_CLOSE_WAIT;
  $has_sent_fin = $has_closed && $tcp.snd_nxt == $tcp.write_seq;
  $bytes = (int64)$tcp.bytes_acked + (uint32)($tcp.snd_nxt - $tcp.snd_una) - $has_sent_fin;
  if ($record.origin != __FOUND) { return $bytes - ($record.origin == __CONNECTED); }
  // Which side connected is not known. This other count has no SYN, but has twice what the machine itself dropped.
  return min($bytes, (int64)($tcp.bytes_sent - $tcp.bytes_retrans));
}

fn __tcp_bytes_received($socket) {
  $has_received_fin = $socket.sk_flags >> SOCK_DONE & 1;
  return (int64)(((struct tcp_sock *)$socket).bytes_received - $has_received_fin);
}

fn __tcp_connection_ends($socket, $record, $state) {
  $was_accepted = $socket.sk_socket != 0 || ($socket.sk_flags >> SOCK_DEAD & 1) != 0;
  if (is_handled("tcp:accepted") && !is_handled("slices:paused") && $record.origin == __QUEUED_FOR_ACCEPT && $was_accepted) {
    lose("accept_unseen", "a connection was accepted by io_uring, by a 32-bit program or by the kernel, so it is missing");
  }
  $ends = __tcp_ends($socket);
  fire tcp:closed((uint64)$socket, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                  __remote_ip($ends), $ends.remote_port, __tcp_age($record), __tcp_bytes_sent($socket, $record, $state),
                  __tcp_bytes_received($socket), ((struct tcp_sock *)$socket).total_retrans, $socket.sk_err);
}

fn __check_accept_queue($listener) {
  $record = @__tcp_sockets[(uint64)$listener];
  if (!$record.is_owned || $listener.sk_ack_backlog <= $listener.sk_max_ack_backlog) { return; }
  $ends = __tcp_ends($listener);
  fire tcp:queue_full((uint64)$listener, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                      __remote_ip($ends), $ends.remote_port, $listener.sk_ack_backlog);
}

iter:task_file /!replaying && __holds_target_files(ctx.task)/ {
  $socket = __socket_of_file(ctx.file);
  if (__tcp_socket_is_found($socket, ctx.task) && $socket.sk_state == TCP_LISTEN) { __check_accept_queue($socket); }
}

rawtracepoint:inet_sock_set_state /!replaying && __is_tcp(args.sk)/ {
  $socket = args.sk;
  $old = args.oldstate;
  $new = args.newstate;
  __tcp_state_changes($socket, $old, $new);
  $record = @__tcp_sockets[(uint64)$socket];
  if ($new == TCP_CLOSE) { __forget_tcp_socket($socket); }
  if (!__concerns_target($record)) { return; }

  if ($new == TCP_SYN_SENT) {
    $ends = __tcp_ends($socket);
    fire tcp:connecting((uint64)$socket, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                        __remote_ip($ends), $ends.remote_port, $socket.sk_uid.val);
  } else if ($old == TCP_SYN_SENT || $old == TCP_SYN_RECV) {
    // A socket that connects passes through SYN_RECV if both sides connect at once.
    $is_attempt = $old == TCP_SYN_SENT || $record.origin == __CONNECTED;
    if ($is_attempt && $new != TCP_SYN_RECV) { __tcp_attempt_ends($socket, $record, $new == TCP_CLOSE); }
    if (is_handled("tcp:queue_full") && !$is_attempt && $new == TCP_ESTABLISHED) {
      __check_accept_queue((struct sock *)__tcp_listener($socket.sk_net.net, __tcp_ends($socket)));
    }
  } else if ($new == TCP_CLOSE && $old != TCP_CLOSE && $old != TCP_LISTEN) {
    __tcp_connection_ends($socket, $record, $old);
  }
}

fn __is_accept($call) { return $call == syscall_number("accept") || $call == syscall_number("accept4"); }

// This is the raw tracepoint because that is the one which syscall_slices.cs can remove.
rawtracepoint:sys_exit /!replaying && args.ret >= 0 && __is_accept(current_syscall) && !in_32_bit_call()/ {
  $socket = __socket_at_descriptor(args.ret);
  if (!__is_tcp($socket)) { return; }
  $waited = __tcp_age(@__tcp_sockets[(uint64)$socket]);
  __tcp_socket_is_accepted($socket);
  if (!is_target(curtask)) { return; }
  $ends = __tcp_ends($socket);
  fire tcp:accepted((uint64)$socket, pid, pcomm, __ip_version($ends), __local_ip($ends), $ends.local_port,
                    __remote_ip($ends), $ends.remote_port, $waited);
}

// Sending and receiving.

fn __tcp_sent($socket, $bytes) {
  if ($bytes <= 0 || !__is_tcp($socket) || !is_target(curtask)) { return; }
  $ends = __tcp_ends($socket);
  fire tcp:sent((uint64)$socket, pid, pcomm, __ip_version($ends), __local_ip($ends), $ends.local_port,
                __remote_ip($ends), $ends.remote_port, $bytes);
}

fn __tcp_received($socket, $bytes, $flags) {
  $takes_no_data = ($flags & 0x2002) != 0;  // MSG_ERRQUEUE and MSG_PEEK
  if ($bytes <= 0 || $takes_no_data || !__is_tcp($socket) || !is_target(curtask)) { return; }
  $ends = __tcp_ends($socket);
  fire tcp:received((uint64)$socket, pid, pcomm, __ip_version($ends), __local_ip($ends), $ends.local_port,
                    __remote_ip($ends), $ends.remote_port, $bytes);
}

// These tracepoints came with Linux 6.3.
const __has_length_tracepoints = !replaying && has_probe("rawtracepoint:sock_send_length");

rawtracepoint:sock_send_length /__has_length_tracepoints/ { __tcp_sent(args.sk, args.ret); }
rawtracepoint:sock_recv_length /__has_length_tracepoints/ { __tcp_received(args.sk, args.ret, args.flags); }
fexit:tcp_sendmsg /!replaying && !__has_length_tracepoints/ { __tcp_sent(args.sk, retval); }
fexit:tcp_recvmsg /!replaying && !__has_length_tracepoints/ { __tcp_received(args.sk, retval, args.flags); }

// Before Linux 6.5, sendfile and splice had a way of their own into a socket. The way out of one still is.
fexit:tcp_sendpage /!replaying && __defined(((struct proto *)0).sendpage)/ { __tcp_sent(args.sk, retval); }
tracepoint:syscalls:sys_exit_splice /!replaying && args.ret > 0/ {
  __tcp_received(__socket_at_descriptor(syscall_argument(0)), args.ret, 0);
}

// Trouble.

fn __tcp_state_name($state) {
  return $state == TCP_ESTABLISHED ? "ESTABLISHED" : $state == TCP_SYN_SENT ? "SYN_SENT" :
         $state == TCP_SYN_RECV || $state == TCP_NEW_SYN_RECV ? "SYN_RECV" : $state == TCP_FIN_WAIT1 ? "FIN_WAIT1" :
         $state == TCP_FIN_WAIT2 ? "FIN_WAIT2" : $state == TCP_TIME_WAIT ? "TIME_WAIT" : $state == TCP_CLOSE ? "CLOSE" :
         $state == TCP_CLOSE_WAIT ? "CLOSE_WAIT" : $state == TCP_LAST_ACK ? "LAST_ACK" : $state == TCP_LISTEN ? "LISTEN" :
         $state == TCP_CLOSING ? "CLOSING" : "";
}

fn __retransmit_cause($socket) {
  $state = ((struct inet_connection_sock *)$socket).icsk_ca_state;
  return $state == TCP_CA_Loss ? "timeout" : $state == TCP_CA_Recovery ? "fast" : "probe";
}

// Newer kernels also report the attempts that sent nothing.
rawtracepoint:tcp_retransmit_skb /!replaying && (__defined(args.err) ? args.err == 0 : true)/ {
  $record = @__tcp_sockets[(uint64)args.sk];
  if (!__concerns_target($record)) { return; }
  $ends = __tcp_ends(args.sk);
  fire tcp:retransmitted((uint64)args.sk, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                         __remote_ip($ends), $ends.remote_port, __tcp_state_name(args.sk.sk_state),
                         ((struct tcp_skb_cb *)&args.skb.cb).tcp_gso_segs, __retransmit_cause(args.sk));
}

// A half-open connection has only a request, whose own family is that of its listener.
rawtracepoint:tcp_retransmit_synack /!replaying/ {
  $request = (struct sock *)args.req;
  $ends = __tcp_ends($request, args.req.rsk_ops.family == __AF_INET6);
  $record = __tcp_listener_record($request.sk_net.net, $ends);
  if (!__concerns_target($record)) { return; }
  fire tcp:retransmitted((uint64)$request, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                         __remote_ip($ends), $ends.remote_port, "SYN_RECV", 1, "timeout");
}

// The kernel handles many segments as one large packet, which only the network card cuts up.
fn __segments_in($packet) { return ((struct skb_shared_info *)((uint64)$packet.head + $packet.end)).gso_segs ?: 1; }

rawtracepoint:kfree_skb /!replaying/ {
  $header = __tcp_header_of(args.skb);
  if ($header == 0) { return; }
  $is_incoming = args.skb.skb_iif != 0;
  $ends = __tcp_ends_of_packet(args.skb, $header, $is_incoming);
  // Since Linux 6.11, the tracepoint often names the socket that was to receive the packet.
  $socket = __socket_of_packet(args.skb, $header, $ends, __defined(args.rx_sk) ? (uint64)args.rx_sk : 0);
  $record = @__tcp_sockets[(uint64)$socket];
  if (!__concerns_target($record)) { return; }
  fire tcp:dropped((uint64)$socket, $record.pid, $record.name, __ip_version($ends), __local_ip($ends), $ends.local_port,
                   __remote_ip($ends), $ends.remote_port, __tcp_state_name($socket != 0 ? $socket.sk_state : 0),
                   __segments_in(args.skb), $is_incoming, args.reason);
}
