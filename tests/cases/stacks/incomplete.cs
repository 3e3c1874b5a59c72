// A stack that cannot be finished says so, and has no frame that was not on the stack.
// needs: root
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }

// case: a_frame_pointer_that_leads_to_text
// kernels: all
// flags: --strict -f folded
// workload: frameless junk
// expect-regex: ^\[incomplete\];junk;outer;middle;inner;\w*getppid 1$
// expect-stderr-regex: 1 stack ended in \[incomplete\].*-fasynchronous-unwind-tables
// expect-status: 3

// case: a_program_without_unwind_information
// Its instructions give the rules.
// needs: x86-64 program:objcopy
// command: objcopy -R .eh_frame -R .eh_frame_hdr $WORKLOADS/frameless $SCRATCH/bare 2>/dev/null
// command: corescope -f folded $SCRIPT -c "$SCRATCH/bare plain"
// expect-regex: ;__libc_start_main;[^;]+;main;outer;middle;inner;\w*getppid 1$

// case: frame_pointers_stand_in_for_unwind_information
// needs: program:objcopy
// command: objcopy -R .eh_frame -R .eh_frame_hdr $WORKLOADS/functions $SCRATCH/bare 2>/dev/null
// command: corescope -f folded $SCRIPT -c "$SCRATCH/bare --calls 0 --depth 3"
// expect-regex: __libc_start_main;[^;]+;main;(descend;){3}\w*getppid 1$

// case: a_damaged_table_gives_one_warning
// needs: program:readelf
// command: cd $SCRATCH; cp $WORKLOADS/frameless damaged
// command: start=$(readelf -SW damaged | sed -n 's/.* \.eh_frame  *[A-Z0-9_]*  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')
// command: printf '\377%.0s' {1..64} | dd of=damaged bs=1 seek=$((0x$start + 48)) conv=notrunc status=none
// command: corescope -f folded $SCRIPT -c "./damaged library $WORKLOADS/frameless_library.so --ms 5"
// expect-regex: ^\[incomplete\];inner;\w*getppid 5$
// expect-stderr-count stacks are incomplete in .*/damaged: its .eh_frame cannot be read: 1

// case: a_stack_past_the_limit_of_frames
// flags: -f folded
// workload: frameless deep --depth 600
// expect-regex: ^\[incomplete\];(descend;){507}outer;middle;inner;\w*getppid 1$
// expect-stderr-contains: 1 stack filled all 127 frames

// case: the_mark_in_each_mode
// workload: frameless junk
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  print(ustack(perf));
  print(ustack(raw));
  print(ustack(build_id));
  print(ustack(5));
}
// expect-count ^\s+\[incomplete\]$: 4

// case: tables_past_their_limit
// needs: program:clang-19
// command: CORESCOPE_MAX_UNWIND_MEGABYTES=1 corescope -f folded $SCRIPT -c 'clang-19 --version' 2>&1 | grep -v '^[A-Zc]'
tracepoint:syscalls:sys_enter_write /pid == cpid/ { @[ustack] = count(); }
// expect-regex: ^\[incomplete\];(.*;)?\w*write(;[^;]+){0,2} \d+$
// expect-count stacks are incomplete in .*libLLVM.*limit of 1 MB: 1
// expect-contains: max_unwind_megabytes
