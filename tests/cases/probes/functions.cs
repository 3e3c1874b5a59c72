// Kernel functions, through kprobes and trampolines. Each start is slow in a guest, so a case
// checks several things.
// needs: kprobes fentry

// case: arguments_and_results
// workload: bash -c "dd if=/dev/zero of=/dev/null bs=777 count=5 status=none; rmdir /proc; true"
kprobe:vfs_read /arg2 == 777/ {
  @kprobe[args.count, str(args.file.f_path.dentry.d_name.name), arg2, probe, func] = count();
}
kretprobe:vfs_rmdir { @narrow[retval, retval < 0] = count(); }
kfunc:vfs_write /comm == "dd"/ { @entered[args->count, args.buf != 0, args.file.f_inode.i_rdev] = count(); }
fexit:vmlinux:vfs_write /comm == "dd"/ { @returned[args.count, retval] = count(); }
kprobe:vfs_w* /comm == "dd"/ { @wild[func] = count(); }
kretprobe:vfs_writ* /comm == "dd"/ { @wild_result[probe, retval] = count(); }
// expect: @entered[777, true, 1048579]: 5
// expect: @kprobe[777, zero, 777, kprobe:vfs_read, vfs_read]: 5
// expect: @narrow[-16, true]: 1
// expect: @returned[777, 777]: 5
// expect: @wild[vfs_write]: 5
// expect: @wild_result[kretprobe:vfs_write, 777]: 5

// case: a_register_by_its_name
// needs: x86-64
// workload: dd if=/dev/zero of=/dev/null bs=777 count=5 status=none
kprobe:vfs_read /arg2 == 777/ { @[reg("dx")] = count(); }
// expect: @[777]: 5

// case: modules_offsets_and_refusals
// workload: disk_io --reads 6 /dev/vda
config = { missing_probes = "warn" }
kprobe:virtio_blk:virtblk_done { @kprobe[args.vq.vdev.id.device] = count(); }
kprobe:virtio_blk:virtblk_do* { @wild[func] = count(); }
fentry:virtblk_done { @fentry[probe] = count(); }
// The first instructions take 5 bytes, or 9 where the kernel marks the targets of indirect branches.
kprobe:__x64_sys_pread64+5, kprobe:__x64_sys_pread64+9, kprobe:__arm64_sys_pread64+16 /pid == cpid/ {
  @offset[probe] = count();
}
kprobe:do_int3, kprobe:do_mem_abort { @refused = count(); }  // the kernel forbids these
kprobe:btrfs:btrfs_sync_file { @absent = count(); }
// expect: @fentry[fentry:virtio_blk:virtblk_done]: 6
// expect: @kprobe[2]: 6
// expect-range @offset: 6..10
// expect: @wild[virtblk_done]: 6
// expect-stderr-regex: cannot attach `kprobe:(do_int3|do_mem_abort)`
// expect-stderr-contains: modprobe btrfs

// case: mistakes
kprobe:vfs_raed { @a = count(); }
kretprobe:vfs_read { @b = arg0; }
// expect-error: did you mean `vfs_read`?
// expect-stderr-contains: save it in a map

// case: a_kernel_without_overrides_says_so
// needs: guest
// flags: --unsafe --check
kprobe:__*64_sys_fchdir { override(0); }
// expect-error: CONFIG_BPF_KPROBE_OVERRIDE

// case: machine_wide_events
// needs: two-cpus
// during: forker --children 6; compat_calls --calls 10
// during: echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online
// during: spinner --cpu 1 --ms 2000
watchpoint:total_forks:8:w /comm == "forker"/ { @forks = count(); }
// A 32-bit call must not be taken for the native one of its number.
t:raw_syscalls:sys_enter /comm == "compat_calls" && args.id == 64/ { @made = count(); }
t:syscalls:sys_enter_write /comm == "compat_calls"/ { @mistaken = count(); }
t:syscalls:sys_enter_semget, t:syscalls:sys_exit_semget { @mistaken = count(); }
// A CPU that returns is sampled again.
profile:hz:50 /comm == "spinner" && cpu == 1/ { @samples = count(); }
// expect: @forks: 6
// expect: @made: 10
// expect-absent: @mistaken
// expect-range @samples: 5..

// case: renamed_functions_are_found_by_their_plain_names
// command: grep -c ' finish_task_switch$' /proc/kallsyms
// command: corescope $SCRIPT -c 'sleeper --times 5' 2>$SCRATCH/warnings
// The newest kernels describe this clone's arguments in their BTF. On the others there is a warning.
// command: corescope -lv kprobe:finish_task_switch | cat - $SCRATCH/warnings
kprobe:finish_task_switch /pid == cpid/ { @woke[probe, func] = count(); @before = max(arg0 != 0); }
kprobe:kmem_cache_alloc /pid == cpid/ { @allocated[func] = count(); }
fentry:kmem_cache_alloc /pid == cpid/ { @typed[func, args.gfpflags != 0] = count(); }
// expect: 0
// expect-regex: ^@allocated\[kmem_cache_alloc\]: \d+
// expect-regex: ^@typed\[kmem_cache_alloc, true\]: \d+
// expect-range @woke: 5..
// expect-contains: @woke[kprobe:finish_task_switch, finish_task_switch]
// expect-count may have changed|task_struct \* prev$: 1

// case: functions_that_share_a_name
// Both the 32-bit and the 64-bit loader are called load_elf_binary, and only the second is run here.
// command: grep -c ' load_elf_binary$' /proc/kallsyms
// command: corescope -q $SCRIPT -c 'forker --children 3 -- /bin/true'
// command: corescope -q -e 'fentry:load_elf_binary { @ = count(); }' -c /bin/true
kprobe:load_elf_binary { @entered = count(); }
kretprobe:load_elf_binary /retval == 0/ { @returned = count(); }
kprobe:load_elf_b*, kprobe:load_elf_ph* /func == "load_elf_binary"/ { @wild = count(); }
kretprobe:load_elf_bi*, kretprobe:load_elf_ph* /func == "load_elf_binary" && retval == 0/ { @wild_returned = count(); }
// expect: 2
// expect-range @entered: 4..8
// expect: @returned: 4
// expect-range @wild:: 4..8
// expect: @wild_returned: 4
// expect-stderr-contains: only the first of the 2 functions
// expect-stderr-absent: cannot attach
