// Known answers for the five TCP tools, beside `ss` and /proc/net/snmp in a network namespace of their own.
// `rows TOOL SCENE FILTER [FLAGS]` prints what the scene has printed, and then the tool's JSON rows through jq. It
// fails unless the recording gives the same rows.
// needs: root program:python3 program:ss program:jq
// timeout: 60
// command: . tests/cases/targets/data/targets.sh
// command: traffic="python3 $SCRATCH/data/tcp_traffic.py"; tools=$PWD/scripts; cd $SCRATCH
// command: pick() { jq -r "select(.type == \"row\") | .data | $1 | join(\" \")"; }
// command: rows() {
// command:   unshare -n $tools/$1.cs -f json -o live --record rec -c "$traffic $2" "${@:4}" && pick "$3" <live | tee picked &&
// command:   $tools/$1.cs -f json --replay rec "${@:4}" | pick "$3" | cmp - picked
// command: }

// case: tcpconnect shows every attempt and its result
// command: rows tcpconnect talk '[.comm, .uid, .ip, .laddr, .lport, .raddr, .rport, .result, .lat_ms > 0]'
// expect: ss 127.0.0.1:8004 127.0.0.1:7004
// expect: ss [::1]:8006 [::1]:7006
// expect: snmp 7 5 1
// expect: python3 0 4 127.0.0.1 8004 127.0.0.1 7004 ok true
// expect: python3 0 6 ::1 8006 ::1 7006 ok true
// expect: python3 0 4 127.0.0.1 8002 127.0.0.1 7002 ECONNREFUSED true
// expect: python3 0 4 127.0.0.1 8005 127.0.0.1 7003 ECANCELED true
// expect-count ^python3: 7
// expect-count ^python3.* ok: 5

// case: tcpconnect filters and counts
// command: rows tcpconnect talk '[.rport, .result, .attempts]' --summary -4 -P 7006,7002,7004 -u 0 | sort
// expect: 7002 ECONNREFUSED 1
// expect: 7004 ok 1
// expect-count ^7: 2

// case: tcpconnect shows at the end what is still waiting
// command: unshare -n $tools/tcpconnect.cs --failed -c "$traffic hang" >out & tracer=$!
// command: until grep -qs ready out; do sleep 0.01; done; kill -INT $tracer; wait; awk '{ print $7, $9 }' out
// expect: 7003 pending
// expect-absent: ok

// case: tcpaccept
// command: rows tcpaccept talk '[.comm, .ip, .raddr, .rport, .laddr, .lport, .wait_ms > 0]' -P 7006,7046
// expect: python3 6 ::1 8006 ::1 7006 true
// expect: python3 4 127.0.0.1 8046 127.0.0.1 7046 true
// expect-count ^python3: 2

// case: tcplife has the exact bytes
// command: rows tcplife talk '[.lport, .rport, .tx_bytes, .rx_bytes, .end, .age_ms > 0]' -D 7006,8001,8004 | sort
// expect: 7001 8001 0 7 ECONNRESET true
// expect: 7004 8004 500 3000 closed true
// expect: 8006 7006 3000 500 closed true
// expect-count ^\d: 3

// case: tcptop counts sendfile and splice, and no peek
// command: rows tcptop talk '[.comm, .laddr, .lport, .rx_bytes, .tx_bytes]' -6 -i 0 | sort
// expect: python3 ::1 7006 3000 500
// expect: python3 ::1 8006 500 3000
// expect-count ^python3: 2

// case: tcpretrans
// command: rows tcpretrans lose '[.comm, .laddr, .lport, .state, .event, .reason]' -6
// expect: python3 ::1 7006 ESTABLISHED drop-in SKB_DROP_REASON_SOCKET_FILTER
// expect: python3 ::1 8006 ESTABLISHED retransmit timeout
// expect-absent: 127.0.0.1

// case: a target has its sockets from before the run, and not those of its peer
// command: unshare -n $traffic old >said & server=$!; started+=($server)
// command: until grep -qs ready said; do sleep 0.01; done; client=$(cat /proc/$server/task/$server/children)
// command: watch() { $tools/tcplife.cs -f json "${@:2}" >$1 & until grep -qs attached_probes $1; do sleep 0.01; done; }
// command: watch server -p $server; watch client -L $client; watch both -p $server --follow-forks; touch go; wait
// command: for who in server client both; do pick "[\"$who\", .lport, .rport, .tx_bytes, .rx_bytes, has(\"age_ms\")]" <$who | sort; done
// expect: server 7004 8004 0 1024 false
// expect: server 7004 8005 0 0 true
// expect: client 8004 7004 1024 0 false
// expect: client 8005 7004 0 0 true
// expect-count ^server: 2
// expect-count ^client: 2
// expect-count ^both: 4

// case: a list of ports is checked
// command: $tools/tcpaccept.cs -P http -c true
// expect-status: 2
// expect-error: -P takes numbers with commas between them
