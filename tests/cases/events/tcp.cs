// The `tcp:` events on traffic with known answers, in a network namespace of its own. tools/tcp.cs tests targets
// and recordings.
// needs: root program:python3 program:ss
// timeout: 60
// command: traffic() { unshare -n corescope -q --strict $SCRIPT -c "python3 tests/cases/tools/data/tcp_traffic.py $1"; }
macro ends() { (args.ip_version, args.local, args.local_port, args.remote, args.remote_port) }

// case: connections from their start to their end
// kernels: all
// command: traffic talk
tcp:connecting { @connecting = count(); }
tcp:connected /args.took > 0 && args.pid == cpid/ { @connected[ends] = count(); }
tcp:failed { @failed[args.remote_port, errno_name(args.error)] = count(); }
tcp:accepted /args.waited > 0/ { @accepted[ends] = count(); }
tcp:queue_full { @full[args.name, args.local_port, args.length] = count(); }
tcp:sent { @sent[args.local_port] = sum(args.bytes); }
tcp:received { @received[args.local_port] = sum(args.bytes); }
tcp:closed /args.lasted > 0/ { @closed[args.name, args.local_port, args.sent, args.received, args.error] = count(); }
// expect: snmp 7 5 1
// expect: @connecting: 7
// expect-count ^@connected.*: 5
// expect-contains: @connected[4, 127.0.0.1, 8004, 127.0.0.1, 7004]: 1
// expect-contains: @connected[6, ::1, 8006, ::1, 7006]: 1
// expect-contains: @failed[7002, ECONNREFUSED]: 1
// expect-contains: @failed[7003, ECANCELED]: 1
// expect-count ^@accepted.*: 4
// expect-contains: @accepted[6, ::1, 7006, ::1, 8006]: 1
// expect-contains: @accepted[4, 127.0.0.1, 7046, 127.0.0.1, 8046]: 1
// expect-count ^@full\[python3, 7003, 1\]: 1
// expect-count ^@(sent\[8|received\[7)0(04|06|46)\]. 3000$: 6
// expect-count ^@(sent\[7|received\[8)0(04|06|46)\]. 500$: 6
// expect-count ^@closed\[python3, 80(04|06|46), 3000, 500, 0\]: 3
// expect-count ^@closed\[python3, 70(04|06|46), 500, 3000, 0\]: 3
// expect-contains: @closed[python3, 7001, 0, 7, 104]: 1

// case: retransmissions add up to the kernel's count, and drops have their reason
// A host may hide a timer that interrupts one of its own tasks, so the exact count needs a guest.
// needs: guest
// command: traffic lose | awk '{ print } /^snmp/ { snmp = $2 } /^@segments/ { ours = $2 } END { print "difference", ours - snmp }'
tcp:retransmitted /args.pid == cpid/ {
  @segments = sum(args.segments);
  @again[args.remote, args.state] = count();
}
tcp:dropped /args.is_incoming && args.pid == cpid/ { @dropped[ends, args.state, args.reason] = count(); }
// expect: difference 0
// expect-contains: @again[::1, ESTABLISHED]
// expect-contains: @again[127.0.0.1, ESTABLISHED]
// expect-contains: @again[127.0.0.1, SYN_RECV]
// expect-contains: @dropped[(4, 127.0.0.1, 7004, 127.0.0.1, 8004), ESTABLISHED, SKB_DROP_REASON_SOCKET_FILTER]
// expect-contains: @dropped[(6, ::1, 7006, ::1, 8006), ESTABLISHED, SKB_DROP_REASON_SOCKET_FILTER]
