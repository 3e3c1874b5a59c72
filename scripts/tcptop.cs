#!/usr/bin/env corescope
// Shows which processes and TCP connections move the most bytes, each second.
//
// It counts what programs write to their sockets and read from them, so headers and
// retransmissions are left out. Each such call fires a probe.
//
//     sudo tcptop.cs -i 5 -n 10 -c CMD
//     sudo tcptop.cs -p PID

/// Report every so many seconds; 0 reports once, at the end.
option(-i) interval = 1.0, at_least(0);
/// How many connections to show.
option(-n) top = 20, at_least(1);
/// Show only IPv4.
option(-4) ipv4 = false;
/// Show only IPv6.
option(-6) ipv6 = false;

const period = (int64)(interval * 1e9);
const columns = "{PID:%7d} {COMM:%-15s} {LADDR:%-15s} {LPORT:%5d} {RADDR:%-15s} {RPORT:%5d} {rx_bytes}{tx_bytes}%10s %10s";
global @sent, @received, @both;

begin /interval != 0 && interval < 0.001/ { usage("-i must be 0, or at least 0.001"); }

fn is_shown() { return ipv4 == ipv6 || ipv6 == (args.ip_version == 6); }
macro connection() { (args.pid, args.name, args.local, args.local_port, args.remote, args.remote_port) }

tcp:sent /is_shown()/ { @sent[connection] = sum(args.bytes); }
tcp:received /is_shown()/ { @received[connection] = sum(args.bytes); }

fn report() {
  for ($key, $bytes : @sent) { @both[$key] += $bytes; }
  for ($key, $bytes : @received) { @both[$key] += $bytes; }
  heading("{PID:%7d} {COMM:%-15s} {LADDR:%-15s} {LPORT:%5d} {RADDR:%-15s} {RPORT:%5d} {RX:%10s} {TX:%10s}");
  for ($key, $bytes : @both by $bytes desc limit top) {
    row(columns, $key.0, $key.1, $key.2, $key.3, $key.4, $key.5, @received[$key], @sent[$key], size(@received[$key]), size(@sent[$key]));
  }
  printf("\n");
  clear(@sent);
  clear(@received);
  clear(@both);
}

interval:${period} /period >= 1e6/ { report(); }
end { report(); }
