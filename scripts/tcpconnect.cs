#!/usr/bin/env corescope
// Prints each TCP connection that a process opens, with how long that took and how it ended.
//
// This shows what a program talks to, and what refuses it or does not answer. An attempt is printed
// when it ends. Those that are still waiting come last, as "pending".
//
//     sudo tcpconnect.cs -P 80,443 -c CMD
//     sudo tcpconnect.cs --failed -p PID

/// Show only these remote ports, separated by commas.
option(-P) ports = "";
/// Show only the sockets of this user id.
option(-u) user = -1, at_least(0);
/// Show only IPv4.
option(-4) ipv4 = false;
/// Show only IPv6.
option(-6) ipv6 = false;
/// Show the seconds since the start.
option(-t) timestamp = false;
/// Show the user id.
option(-U) print_uid = false;
/// Show only the attempts that do not succeed.
option failed = false;
/// Print no lines, and count the attempts by process, destination and result.
option summary = false;

global @pending, @attempts;

const extras = concat(timestamp ? "{TIME s:%8.3f} " : "{time_s}", print_uid ? "{UID:%5d} " : "{uid}");
const columns = concat(extras, "{PID:%7d} {COMM:%-15s} {IP:%2d} {LADDR:%-15s} {LPORT:%5d} {RADDR:%-15s} {RPORT:%5d} {LAT ms:%9.3f} {RESULT:%s}");

begin { check_number_list("-P", ports); }
begin /!summary/ { heading(columns); }

fn is_shown() {
  return (ipv4 == ipv6 || ipv6 == (args.ip_version == 6)) && (user < 0 || args.uid == user) && in_number_list(args.remote_port, ports);
}

macro attempt() {
  (uid = args.uid, pid = args.pid, name = args.name, ip = args.ip_version, laddr = args.local, lport = args.local_port, raddr = args.remote, rport = args.remote_port)
}

fn show($a, $took, $result) {
  if (summary) { @attempts[(comm = $a.name, raddr = $a.raddr, rport = $a.rport, result = $result)] = count(); return; }
  row(columns, elapsed / 1.0e9, $a.uid, $a.pid, $a.name, $a.ip, $a.laddr, $a.lport, $a.raddr, $a.rport, $took / 1.0e6, $result);
}

tcp:connecting /is_shown()/ { @pending[args.socket] = (attempt, nsecs); }
tcp:connected, tcp:failed { delete(@pending, args.socket); }
tcp:connected /is_shown() && !failed/ { show(attempt, args.took, "ok"); }
tcp:failed /is_shown()/ { show(attempt, args.took, errno_name(args.error)); }

end { for ($_, $waiting : @pending by $waiting.1) { show($waiting.0, nsecs - $waiting.1, "pending"); } }
end /summary/ { table(@attempts); }
