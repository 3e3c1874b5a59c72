#!/usr/bin/env corescope
// Prints each TCP connection as it ends, with its process, its bytes and its age.
//
// This shows what a machine's traffic is made of, at no cost for each packet. The bytes are those
// of the connection's whole life. One that is older than the run has no known age.
//
//     sudo tcplife.cs -D 80,443 -c CMD
//     sudo tcplife.cs -p PID

/// Show only these local ports, separated by commas.
option(-P) local_ports = "";
/// Show only these remote ports, separated by commas.
option(-D) remote_ports = "";
/// Show only IPv4.
option(-4) ipv4 = false;
/// Show only IPv6.
option(-6) ipv6 = false;
/// Show the seconds since the start.
option(-t) timestamp = false;

const when = timestamp ? "{TIME s:%8.3f} " : "{time_s}";
const ends = concat(when, "{PID:%7d} {COMM:%-15s} {IP:%2d} {LADDR:%-15s} {LPORT:%5d} {RADDR:%-15s} {RPORT:%5d}");
const traffic = concat(ends, " {TX bytes:%10d} {RX bytes:%10d} {RETRANS:%7d} {END:%-10s}");
const with_age = concat(traffic, " {AGE ms:%10.2f}");
const without_age = concat(traffic, " %10s");

begin {
  check_number_list("-P", local_ports);
  check_number_list("-D", remote_ports);
  heading(with_age);
}

fn is_shown() {
  return (ipv4 == ipv6 || ipv6 == (args.ip_version == 6)) &&
         in_number_list(args.local_port, local_ports) &&
         in_number_list(args.remote_port, remote_ports);
}

macro show(columns, age) {
  row(columns, elapsed / 1.0e9, args.pid, args.name, args.ip_version, args.local, args.local_port, args.remote, args.remote_port,
      args.sent, args.received, args.retransmits, args.error != 0 ? errno_name(args.error) : "closed", age);
}

tcp:closed /is_shown()/ {
  if (args.lasted != 0) { show(with_age, args.lasted / 1.0e6); } else { show(without_age, "-"); }
}
