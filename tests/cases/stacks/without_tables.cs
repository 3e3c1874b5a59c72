// Code that has no .eh_frame.
// needs: root
// command: cd $SCRATCH; stacks() { corescope --strict -q -f folded $SCRIPT -c "$1"; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }

// case: rules_in_debug_frame
// The last run shows that nothing but the section describes `middle`.
// needs: x86-64 program:clang-19
// command: for form in -gdwarf-4 '-gdwarf-5 -gdwarf64' '-g -gz'; do
// command:   clang-19 -O2 $form -fno-asynchronous-unwind-tables -fno-unwind-tables data/debug_frame.c -o p; stacks ./p
// command: done
// command: objcopy -R .debug_frame p; stacks ./p || true
// expect-count ^_start;.*;main;middle;inner;\w*getppid 1$: 3
// expect-regex: ^\[incomplete\];middle;inner;\w*getppid 1$

// case: rules_in_the_debug_frame_of_a_debug_file
// needs: x86-64 program:clang-19
// command: clang-19 -O2 -g -fno-asynchronous-unwind-tables -fno-unwind-tables data/debug_frame.c -o p
// command: objcopy --only-keep-debug --compress-debug-sections p p.dbg; objcopy --strip-debug --add-gnu-debuglink=p.dbg p
// command: stacks ./p; rm p.dbg; stacks ./p || true
// expect-count ^_start;.*;main;middle;inner;\w*getppid 1$: 1
// expect-count ^\[incomplete\];middle;inner;\w*getppid 1$: 1

// case: musl
// needs: x86-64 program:musl-gcc
// command: for link in -static -pie; do musl-gcc -O2 $link data/through_libc.c -o p; stacks ./p; done
// expect-count ;main;[^;]*qsort[^;]*;(.*;)?compare;ask;getppid \d+$: 2..
// expect-count ;main;raise;(.*;)?in_handler;ask;getppid 1$: 2
// expect-count ^[^;]+;[^;]+;in_thread;ask;getppid 1$: 2
// expect-count ;main;[^;]*printf;.*;write_out;ask;getppid \d+$: 2..

// case: derived_rules_give_the_frames_that_gdb_finds_with_tables
// needs: x86-64 program:gcc program:gdb
// command: gcc -O2 -static data/through_libc.c -o p; objcopy -R .eh_frame p bare 2>/dev/null
// command: gdb -nx -batch -ex 'handle SIGUSR1 nostop' -ex 'break write_out' -ex run -ex bt ./p 2>&1 | sed -n 's/^#[1-9][0-9]* *0x0*\(\w*\) in .*/\1/p' >theirs
// command: corescope -q -c ./bare -e 'uprobe:./bare:write_out /pid == cpid && !@seen/ { @seen = 1; print(ustack(raw)); }' |
// command:   awk '/^ / { print $1 }' | tail -n +2 | head -n $(wc -l <theirs) | diff - theirs && echo "frames: $(wc -l <theirs)"
// expect-range frames: 4..

// case: samples_in_musl
// needs: x86-64 program:musl-gcc
// command: musl-gcc -O2 -static -s data/through_libc.c -o p
// command: corescope -q -f folded -c './p 100000' -e 'profile:hz:1999 /pid == cpid && comm == "p"/ { @[ustack] = count(); }' |
// command:   awk '{ all += $NF } /incomplete/ { cut += $NF } END { print "samples", all; print "percent cut", int(100 * cut / all) }'
// expect-range samples: 20..
// expect-range percent cut: 0..2

// case: frame_pointers_in_a_very_large_program
// needs: x86-64 program:clang-19
// command: printf '.section .note.GNU-stack,""\n.text\n.rept 70000\npush %%rbp\nmov %%rsp,%%rbp\n.fill 1018,1,0x90\npop %%rbp\nret\n.endr\n' >fill.s
// command: clang-19 -fno-asynchronous-unwind-tables -fno-unwind-tables fill.s data/through_libc.c -o p; stacks ./p
// expect-regex: ^_start;.*;main;.*;compare;ask;\w*getppid \d+$
