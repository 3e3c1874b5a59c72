#!/usr/bin/env corescope
// Prints each TCP retransmission, and each TCP packet that this machine drops, with the reason.
//
// Retransmissions with no drop beside them were lost on the network or by the other machine. In
// the state SYN_SENT, they mean that a server does not answer or that its accept queue is full.
//
//     sudo tcpretrans.cs --summary
//     sudo tcpretrans.cs -p PID

/// Show only IPv4.
option(-4) ipv4 = false;
/// Show only IPv6.
option(-6) ipv6 = false;
/// Leave the drops out.
option no_drops = false;
/// Print the kernel's stack under each drop.
option(-K) stacks = false;
/// Print no lines, and count the segments by connection and reason.
option summary = false;

global @segments;

const columns = "{TIME s:%8.3f} {PID:%7d} {COMM:%-15s} {IP:%2d} {LADDR:%-15s} {LPORT:%5d} {RADDR:%-15s} {RPORT:%5d} {STATE:%-11s} {EVENT:%-10s} {SEGS:%4d} {REASON:%s}";

begin /!summary/ { heading(columns); }

fn is_shown() { return ipv4 == ipv6 || ipv6 == (args.ip_version == 6); }

fn show($state, $event, $segments, $reason) {
  if (summary) {
    @segments[(comm = args.name, laddr = args.local, lport = args.local_port, raddr = args.remote, rport = args.remote_port,
               event = $event, reason = $reason)] = sum($segments);
  } else {
    row(columns, elapsed / 1.0e9, args.pid, args.name, args.ip_version, args.local, args.local_port, args.remote,
        args.remote_port, $state, $event, $segments, $reason);
  }
}

tcp:retransmitted /is_shown()/ { show(args.state, "retransmit", args.segments, args.cause); }
tcp:queue_full /!no_drops && is_shown()/ { show("LISTEN", "queue-full", 0, "new SYNs are dropped"); }

tcp:dropped /!no_drops && is_shown()/ {
  show(args.state, args.is_incoming ? "drop-in" : "drop-out", args.segments, sprintf("%s", args.reason));
  if (stacks && !summary) { row("{stack:%s}", kstack); }
}

end /summary/ { table(@segments); }
