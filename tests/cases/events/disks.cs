// The `disk:` events. Only a guest has a disk that nothing else uses.
// needs: guest

// case: requests_are_counted_as_sys_block_counts_them
// kernels: all
// command: . tests/cases/targets/data/targets.sh
// command: counts() { awk '{ print $1, $3, $7, $16 }' /sys/block/vda/stat; }
// command: trace corescope --strict $SCRIPT >$SCRATCH/out; before=($(counts))
// command: disk_io --writes 5 --reads 7 --bytes 8192 /dev/vda
// command: dd if=/dev/zero of=/dev/vda bs=4096 count=300 conv=fsync status=none
// command: stop; after=($(counts)); for i in 0 1 2 3; do kernel+=($((after[i] - before[i]))); done
// command: echo "kernel ${kernel[*]}" | diff - <(sed -n 's/^traced/kernel/p' $SCRATCH/out) && echo same; cat $SCRATCH/out
global @requests, @sectors;
disk:issued { @issued_less_completed = sum(1); }
disk:completed /args.disk == "vda"/ {
  @issued_less_completed = sum(-1);
  @requests[args.operation] = count();
  @sectors[args.operation] = sum(args.bytes / 512);
  if (args.name == "disk_io" && args.bytes == 8192) { @last_sector[args.operation] = max(args.sector); }
  if (args.operation == "flush") { @flushed_by[args.name] = count(); }
  if (args.took <= 0 || args.queued <= 0 || args.has_failed) { @wrong = count(); }
}
end { printf("traced %d %d %d %d\n", @requests["read"], @sectors["read"], @sectors["write"], @requests["flush"]); }
// expect: same
// expect-regex: ^traced 7 112 2480 [1-9]
// expect-contains: @flushed_by[dd]
// expect-range @issued_less_completed: 0
// expect-range @last_sector[read]: 96
// expect-range @last_sector[write]: 64
// expect-absent: @wrong

// case: a_request_fails_on_device_mapper
// kernels: one guest
// needs: program:dmsetup
// command: modprobe dm_mod; dmsetup create --noudevsync half <<<$'0 8 linear /dev/vda 16\n8 8 error'; trap 'dmsetup remove --noudevsync half' EXIT
// command: corescope $SCRIPT -c 'disk_io --reads 2 /dev/dm-0'
disk:completed { printf("%s %s %d %d\n", args.disk, args.name, args.sector, args.has_failed); }
// expect: vda disk_io 16 0
// expect: dm-0 disk_io 0 0
// expect: dm-0 disk_io 8 1

// case: a_cgroup_owns_what_kernel_threads_submit_for_it
// kernels: one guest
// command: . tests/cases/targets/data/targets.sh
// command: echo +io >$top/cgroup.subtree_control; make_groups slow; echo "$(</sys/block/vda/dev) riops=20" >$top/slow/io.max
// command: trace corescope --cgroup slow $SCRIPT; inside slow disk_io --reads 20 /dev/vda; disk_io --reads 5 /dev/vda; stop
disk:completed { @requests = count(); if (args.name != "disk_io") { @held_back = count(); } }
// expect-range @held_back: 1..20
// expect: @requests: 20
