// A machine that cannot trace, or cannot name what was traced, gets an explanation of the real cause.
// needs: root

// case: btf_with_a_kind_that_libbpf_does_not_know
// needs: program:perl
// The top byte of the first type's `info` word holds its kind.
// command: perl -0777 -pe 'my ($header, $types) = unpack("x4 L L"); substr($_, $header + $types + 7, 1) = chr(31)' /sys/kernel/btf/vmlinux >$SCRATCH/newer
// command: unshare -m sh -c 'mount --bind $SCRATCH/newer /sys/kernel/btf/vmlinux && corescope --check $SCRIPT'
rawtracepoint:sched_switch { @ = count(); }
// expect-error: cannot read the kernel's types in /sys/kernel/btf/vmlinux (
// expect-stderr-contains: install a newer libbpf
// expect-stderr-absent: has no

// case: every_limit_on_descriptors_gives_names_or_is_named
// timeout: 120
// command: for limit in $(seq 5 2 41) 256; do
// command:   out=$(ulimit -n $limit; corescope -q $SCRIPT -c 'functions --calls 1' 2>&1)
// command:   if [[ $out == *"open files"* ]]; then echo named
// command:   elif [[ $out == *main+* && $out == *syscall*+* ]]; then echo whole
// command:   else echo "unexplained at $limit: $out"; fi
// command: done
tracepoint:raw_syscalls:sys_enter /pid == cpid/ { @kernel[kstack] = count(); }
uprobe:functions:main /pid == cpid/ { @main[ustack(1)] = count(); }
// expect: named
// expect: whole
// expect-absent: unexplained

// case: hidden_kernel_addresses
// needs: guest
// command: echo 2 >/proc/sys/kernel/kptr_restrict; trap 'echo 0 >/proc/sys/kernel/kptr_restrict' EXIT
// command: corescope $SCRIPT -c 'bash -c "rmdir /proc /sys; true"'
kretprobe:vfs_rmdir { @result[retval] = count(); }
kprobe:vfs_rmdir { @stack[kstack(2)] = count(); @symbol[ksym(reg("ip"))] = count(); }
kprobe:virtio_blk:virtblk_do*, kprobe:vfs_rmdi* { @wild[func] = count(); }
// expect: @result[-16]: 2
// expect: @wild[vfs_rmdir]: 2
// expect-stderr-count kptr_restrict: 1
// expect-stderr-absent: cannot attach

// case: lockdown
// Lockdown lasts until a reboot, so this case boots a guest of its own.
// needs: program:qemu-system-x86_64
// timeout: 600
// command: tests/guests/run --append lockdown=confidentiality '
// command:   corescope --check -e "kprobe:vfs_read { @ = count(); }"
// command:   corescope --check -e "tracepoint:sched:sched_switch { @ = count(); }"
// command:   corescope --check -e "rawtracepoint:sched_switch { @[*(uint64 *)arg1] = count(); }"
// command:   echo still running'
// expect: still running
// expect-stderr-count error: the kernel is in lockdown: 3
