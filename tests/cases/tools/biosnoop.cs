// Known answers for scripts/biosnoop.cs and scripts/biotop.cs, on a disk of the test's own.
// needs: root
// command: . tests/cases/targets/data/targets.sh
// command: truncate -s 16M $SCRATCH/image; device=$(losetup --find --show $SCRATCH/image); disk=${device#/dev/}
// command: trap 'clean_up; losetup -d $device' EXIT

// case: each_request_has_a_row
// command: scripts/biosnoop.cs -Q -d $disk -c "disk_io --writes 2 --reads 3 --bytes 8192 $device"
// expect-regex: ^ +TIME s COMM +PID DISK +OPERATION +SECTOR +BYTES +QUEUE ms LATENCY ms$
// expect-count ^ +\d+\.\d{6} disk_io +\d+ loop\d+ +write +(0|16) +8192 +\d+\.\d{3} +\d+\.\d{3}$: 2
// expect-count disk_io .* read +(0|16|32) +8192 : 3

// case: the_filters
// command: scripts/biosnoop.cs -d nosuch -c "disk_io $device"; scripts/biosnoop.cs --ms 60000 -c "disk_io $device"
// expect-count LATENCY: 2
// expect-absent: disk_io

// case: biotop_agrees_with_sys_block_and_with_its_recording
// command: held disk_io --hold --writes 30 --reads 20 --bytes 16384 $device
// command: trace scripts/biotop.cs -i 0 -f json -p $pid --record $SCRATCH/r >$SCRATCH/live
// command: written() { awk '{ print $7 * 512 }' /sys/block/$disk/stat; }; before=$(written)
// command: kill -CONT $pid; finish; echo "kernel $(($(written) - before))"
// command: rows() { jq -r "select(.data.disk == \"$disk\" and .data.bytes > 0).data | \"\(.comm) \(.operation) \(.requests) \(.bytes)\""; }
// command: rows <$SCRATCH/live; scripts/biotop.cs -i 0 -f json --replay $SCRATCH/r | rows | sed 's/^/replayed /'
// expect: kernel 491520
// expect: disk_io write 30 491520
// expect: disk_io read 20 327680
// expect: replayed disk_io write 30 491520
// expect: replayed disk_io read 20 327680

// case: biotop_ranks_and_cuts_its_rows
// command: for by in bytes requests; do scripts/biotop.cs -i 0 -r 1 -s $by --follow-forks \
// command:   -c "sh -c 'disk_io --reads 500 --bytes 512 $device; dd if=$device of=/dev/null bs=256k count=8 iflag=direct'"
// command: done | awk '/read/ { print $3 }'
// expect: dd
// expect: disk_io
// expect-nothing-else:
