// socket_address(), local_address() and remote_address() give the addresses that a program has used.
// needs: root program:python3 program:ip

// case: every_family_live_and_replayed
// command: unshare -n sh -c 'ip link set lo up && corescope -q $0 --record $1/r -c "python3 $1/data/socket_addresses.py"' $SCRIPT $SCRATCH > $SCRATCH/live
// command: corescope -q $SCRIPT --replay $SCRATCH/r | tee $SCRATCH/replayed && cmp $SCRATCH/live $SCRATCH/replayed
tracepoint:syscalls:sys_enter_connect /pid == cpid && args.fd == 999/ {
  print(socket_address(args.uservaddr, args.addrlen));
  @[socket_address(args.uservaddr, args.addrlen)] = count();
}
// expect: 127.0.0.9:80
// expect: [::1]:443
// expect: /run/db.sock
// expect: /run/db.sock
// expect: @name@\x1b
// expect: unnamed
// expect: AF_INET6
// expect: AF_NETLINK
// expect: <address family 200>
// expect: none
// expect: none
// expect: @[/run/db.sock]: 2
// expect-stderr-absent: warning

// case: the_ends_of_a_socket
// kernels: all
// command: unshare -n sh -c 'ip link set lo up && corescope $0 -c "python3 $1/data/socket_addresses.py"' $SCRIPT $SCRATCH
tracepoint:syscalls:sys_enter_shutdown /pid == cpid/ {
  $socket = ((struct socket *)curtask.files.fdt.fd[args.fd].private_data).sk;
  printf("%s > %s\n", local_address($socket), remote_address($socket));
}
// expect: 127.0.0.2:7001 > 127.0.0.1:7000
// expect: [::1]:7001 > [::1]:7000
// expect: unnamed > @server
// expect-stderr-absent: warning
