// Known answers for scripts/biolatency.cs. Only a guest has a disk that nothing else uses.
// needs: guest

// case: every_request
// command: exec scripts/biolatency.cs
// during: disk_io --reads 40 /dev/vda
// expect: @usecs[vda]:
// expect-sum ) : 40

// case: only_those_of_the_target
// beside: while :; do disk_io --reads 100 /dev/vda; done
// target: disk_io --reads 25 --bytes 8192 /dev/vda
// command: scripts/biolatency.cs -p $TARGET
// expect-sum ) : 25

// case: the_flushes_of_the_target_count_as_the_kernel_counts_them
// command: flushes() { awk '{ print $16 }' /sys/block/vda/stat; }; before=$(flushes)
// command: scripts/biolatency.cs -c 'dd if=/dev/zero of=/dev/vda bs=4096 count=20 oflag=direct,dsync status=none'
// command: echo flushes $(($(flushes) - before))
// expect-sum ) : 60
// expect: flushes 40

// case: the_flushes_of_others_do_not
// beside: while :; do dd if=/dev/zero of=/dev/vda bs=4096 count=1000 oflag=direct,dsync status=none; done
// command: scripts/biolatency.cs -c 'disk_io --reads 25 /dev/vda'
// expect-sum ) : 25

// case: a_device_that_has_no_requests
// Without `direct`, an older kernel writes each page with no bio.
// command: modprobe zram; echo 16M > /sys/block/zram0/disksize; trap 'rmmod zram' EXIT
// command: scripts/biolatency.cs -c 'dd if=/dev/zero of=/dev/zram0 bs=4096 count=20 oflag=direct status=none'
// command: scripts/biolatency.cs -c 'dd if=/dev/zero of=/dev/zram0 bs=4096 count=1 conv=fsync status=none'
// expect-count @usecs\[zram0\]: 2
// expect-sum ) : 21
// expect-stderr-count made buffered writes: 1
