// The kernel may report an access to its own memory twice, and the run says so.
// needs: guest
// workload: bash -c 'for n in 61 62 60; do echo $n >/proc/sys/vm/swappiness; done'
watchpoint:vm_swappiness:4:w { @writes = count(); }
// expect-range @writes: 3..
// expect-stderr-contains: may fire too often
