// Addresses that hold one thing and later another.
// needs: root program:clang-19
// command: cd $SCRATCH

// case: two_plugins_at_one_address
// command: for name in one two; do clang-19 -shared -fPIC -DNAME=in_$name data/plugins.c -o $name.so; done
// command: clang-19 data/plugins.c -o p; corescope --strict -f folded $SCRIPT -c './p ./one.so ./two.so ./one.so'
// command: corescope -q -c './p ./one.so ./two.so' -e 'uprobe:./one.so:in_one, uprobe:./two.so:in_two /pid == cpid/ {
// command:   @[ustack[0] == reg("ip"), usym(reg("ip"))] = count(); }'
uprobe:./one.so:in_one, uprobe:./two.so:in_two /pid == cpid/ { @[ustack(3)] = count(); }
// expect: main;run;in_one 2
// expect: main;run;in_two 1
// expect: @[true, in_two]: 2
// expect-stderr-count 1 user address held one file: 1

// case: code_that_was_moved_to_anonymous_memory
// command: for linker in bfd lld; do
// command:   clang-19 -O2 -fuse-ld=$linker data/moves_code.c -o p; corescope --strict -f folded $SCRIPT -c ./p
// command:   ./p stop & until grep -q '^State:.T' /proc/$!/status; do sleep 0.01; done; pid=$!
// command:   corescope --strict -f folded -p $pid $SCRIPT 2> >(read -r; kill -CONT $pid; cat >&2)
// command: done
tracepoint:syscalls:sys_enter_getppid /is_target(curtask)/ { @[ustack] = count(); }
// expect-count ^_start;.*;main;outer;inner;\w*getppid 1$: 4
