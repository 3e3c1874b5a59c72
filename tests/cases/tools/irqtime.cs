// Known answers for scripts/irqtime.cs.
// needs: root

// case: counts_lie_between_two_readings_of_proc
// The inner readings are taken during the run, and the outer ones around it. The host hides some tasks from BPF.
// needs: guest x86-64
// command: cd $SCRATCH; disk=$(awk '/virtio.*-req\.0/ { print $1 + 0; exit }' /proc/interrupts)
// command: counts() {
// command:   awk -v disk=$disk: '$1 == disk || $1 == "LOC:" { print $2 + $3 }' /proc/interrupts
// command:   awk '$1 == "softirq" { print $2 }' /proc/stat
// command: }
// command: counts >first; exec 3< <(exec $OLDPWD/scripts/irqtime.cs -f json); tracer=$!; read -ru 3
// command: counts >second; taskset -c 0 disk_io --reads 300 /dev/vda; counts >third
// command: kill -INT $tracer; cat <&3 >rows; counts >last
// command: jq -s --argjson disk $disk 'map(.data) | (map(select(.irq == $disk)), map(select(.name == "local_timer")), map(select(.kind == "soft"))) | map(.count) | add' rows |
// command:   paste - first second third last | awk '{ print ($1 > 0 && $1 >= $4 - $3 && $1 <= $5 - $2 ? "within" : "outside"), $0 }'
// expect-count ^within: 3

// case: the_soft_interrupts_of_a_target
// Each packet over loopback is received in a soft interrupt of its sender.
// command: scripts/irqtime.cs --per-cpu -c 'tcp_loopback --cpu 0 --connections 50' | awk '$1 == 0 && $3 == "NET_RX" { print "packets", $4 }'
// expect-range packets: 150..1500

// case: a_histogram_for_each
// command: scripts/irqtime.cs --dist -c 'tcp_loopback --connections 5'
// expect: @nsecs[NET_RX]:
// expect-absent: KIND

// case: in_a_file_of_perf
// needs: program:perf
// command: cd $SCRATCH; unshare -m perf record -q -e 'irq:*' -o data.perf tcp_loopback --connections 20
// command: theirs=$(unshare -m perf script -i data.perf | grep -c 'softirq_exit.*NET_RX')
// command: $OLDPWD/scripts/irqtime.cs --replay data.perf | awk -v theirs=$theirs '$2 == "NET_RX" { print "difference", $3 - theirs }'
// expect: difference 0
