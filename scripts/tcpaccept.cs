#!/usr/bin/env corescope
// Prints each TCP connection that a process accepts, and how long it had waited for that.
//
// This shows who talks to a server. The kernel completes the handshake by itself, so a long wait
// means that the server is too busy to call accept.
//
//     sudo tcpaccept.cs -P 80,443 -c CMD
//     sudo tcpaccept.cs -p PID

/// Show only these local ports, separated by commas.
option(-P) ports = "";
/// Show only IPv4.
option(-4) ipv4 = false;
/// Show only IPv6.
option(-6) ipv6 = false;
/// Show the seconds since the start.
option(-t) timestamp = false;

const when = timestamp ? "{TIME s:%8.3f} " : "{time_s}";
const columns = concat(when, "{PID:%7d} {COMM:%-15s} {IP:%2d} {RADDR:%-15s} {RPORT:%5d} {LADDR:%-15s} {LPORT:%5d} {WAIT ms:%9.3f}");

begin {
  check_number_list("-P", ports);
  heading(columns);
}

fn is_shown() {
  return (ipv4 == ipv6 || ipv6 == (args.ip_version == 6)) && in_number_list(args.local_port, ports);
}

tcp:accepted /is_shown()/ {
  row(columns, elapsed / 1.0e9, args.pid, args.name, args.ip_version, args.remote, args.remote_port,
      args.local, args.local_port, args.waited / 1.0e6);
}
