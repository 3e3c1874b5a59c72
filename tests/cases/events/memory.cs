// The `memory:` events. Those of the OOM killer are tested with tools/oomkill.cs.
// needs: root

// case: minor_faults_with_their_addresses
// workload: watched --pages 100
memory:minor_fault /args.address > 0x10000000 && args.address < 0x11000000/ { @fresh[args.name] = count(); }
// expect: @fresh[watched]: 100

// case: major_faults_are_those_that_the_kernel_counts
// needs: program:python3
// command: cd $SCRATCH; dd if=/dev/zero of=cold bs=4096 count=20 oflag=direct status=none
// command: corescope $SCRIPT -c "python3 $SCRATCH/data/touch_mapped.py cold"
memory:major_fault /args.address != 0 && args.took > 0/ { @timed = count(); }
memory:cache_added /args.file == "cold"/ { @added = sum(args.pages); }
// expect: major faults 20
// expect: @added: 20
// expect-range @timed: 20..200

// case: the_page_cache_and_reclaim
// needs: guest
// kernels: all
// command: . tests/cases/targets/data/targets.sh
// command: echo +memory >$top/cgroup.subtree_control; make_groups small; echo 16M >$top/small/memory.max
// command: exec 3</dev/vda; blockdev --flushbufs /dev/vda  # the last close of a device empties its cache
// command: trace corescope --strict --cgroup small $SCRIPT
// command: read_disk() { inside small dd if=/dev/vda of=/dev/null status=none "$@"; }
// command: read_disk bs=1M count=2; read_disk bs=8k count=256; read_disk bs=1M count=32 skip=100
// command: inside small dd if=/dev/zero of=/dev/vda bs=4k count=9 seek=60000 conv=fsync status=none
// command: read_disk bs=4k count=9 skip=60000
// command: stop
memory:cache_read, memory:cache_missed, memory:cache_dirtied /args.file == ""/ { @[probe] = sum(args.pages); }
memory:cache_removed { @removed = sum(args.pages); }
memory:reclaimed /args.is_cgroup && args.took > 0/ { @freed_pages = sum(args.bytes / 4096); }
// expect-range @[memory:cache_dirtied]: 9
// expect-range @[memory:cache_missed]: 8704
// expect-range @[memory:cache_read]: 9225
// expect-range @freed_pages: 4096..16384
// expect-range @removed: 4096..16384
