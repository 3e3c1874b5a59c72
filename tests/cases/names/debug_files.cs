// Where a stripped program's debug file is found, and when it is not believed.
// needs: program:clang-19 program:objcopy
// command: cd $SCRATCH; source data/split.sh

// case: every_place
// command: mkdir .debug store; for name in a b c d e f g; do split $name -Wl,--build-id=0x012345$(printf %x "'$name"); done
// command: mv a.split a.sym; objcopy --add-gnu-debuglink=a.sym a; try a
// command: mv b.split .debug/b.sym; objcopy --add-gnu-debuglink=.debug/b.sym b; try b
// command: mv c.split .debug/c; try c
// command: mv d.split .debug/d.debug; try d
// command: install -D e.split store/$(by_build_id e); try e --debuginfo /nowhere:store
// command: install -D f.split store/$PWD/f.debug; try f --debuginfo $PWD/store
// command: mv g.split store/g.debug; try g --debuginfo store --debuginfo /nowhere
// expect-count ^[a-g]: found$: 7
// expect-stderr-absent: warning

// case: checksum_stands_in_for_a_build_id
// command: split p -Wl,--build-id=none; objcopy --add-gnu-debuglink=p.split p; try p
// command: echo >> p.split; try p
// expect-count ^p: found$: 1
// expect-stderr-regex: warning: ignoring the debug file .*/p.split for .*/p: it is stale: its CRC

// case: stale_by_build_id
// command: split p -Wl,--build-id; objcopy --add-gnu-debuglink=p.split p
// command: split old -DOLD -Wl,--build-id; mv old.split p.split
// command: corescope -l 'uprobe:./p:*'
// expect-error: it is stale: its build id does not match
// expect-absent: gone

// case: stale_with_a_constant_build_id
// command: split p -Wl,--build-id=0x12345678; split old -DOLD -Wl,--build-id=0x12345678
// command: mv old.split p.debug; corescope -l 'uprobe:./p:*'
// expect-error: it is stale: the address or size of its code does not match
// expect-absent: gone

// case: nothing_to_check_it_by
// command: split p -Wl,--build-id=none; mv p.split p.debug; corescope -l 'uprobe:./p:tucked_away'
// expect-error: neither a build id nor a debug link

// case: stale_dwarf_beside_good_symbols
// command: clang-19 -g data/hidden.c -o p -Wl,--build-id=none; objcopy --only-keep-debug p p.debug
// command: objcopy --strip-debug --add-gnu-debuglink=p.debug p; try p
// command: sed -i s/weight/height/ p.debug; corescope -lv 'uprobe:./p:tucked_away'
// expect: p: found
// expect: uprobe:./p:tucked_away
// expect-nothing-else:
// expect-stderr-contains: it is stale

// case: stale_names_stay_out_of_stacks_with_one_warning
// needs: root
// command: split p -Wl,--build-id=none; objcopy --add-gnu-debuglink=p.split p; echo >> p.split
// command: corescope -c ./p $SCRIPT; corescope --no-warnings -c ./p $SCRIPT
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print(ustack(3)); }
// expect-regex: ^\s+p\+0x[0-9a-f]+$
// expect-absent: tucked_away
// expect-stderr-count it is stale: 1

// case: a_file_that_another_user_can_write
// needs: root
// command: split p -Wl,--build-id; mv p.split p.debug
// command: echo foreign; chown 4321 p.debug; try p
// command: echo vouched for; try p --debuginfo $PWD
// command: echo same owner; chown 4321 p; try p
// command: echo writable; chmod o+w p.debug; try p
// expect: foreign
// expect: vouched for
// expect: p: found
// expect: same owner
// expect: p: found
// expect: writable
// expect-nothing-else:
// expect-stderr-contains: it belongs to another user, 4321
// expect-stderr-contains: other users can write it

// case: links_stay_inside_a_container
// Both links are absolute. The first leads to a file in the container, and the second to one outside.
// needs: root
// command: mkdir -p root/store; split root/p -static -Wl,--build-id -DLINGER; mv root/p.split root/store/kept
// command: run() { corescope -q --follow-forks -f folded $SCRIPT -c "unshare -m sh -c 'mount --bind root root; cd root; pivot_root . .; exec /p'"; }
// command: ln -s /store/kept root/p.debug; run | sed 's/^/inside: /'
// command: mv root/store/kept outside; ln -sf $PWD/outside root/p.debug; run | sed 's/^/outside: /'
tracepoint:syscalls:sys_enter_getppid /is_target(curtask) && comm == "p"/ { @[ustack(1)] = count(); }
// expect-regex: ^inside: \w*getppid 2$
// expect-regex: ^outside: p\+0x[0-9a-f]+ 2$

// case: supplementary_file_of_dwz
// needs: program:dwz
// command: for name in p q; do clang-19 -gdwarf-4 -fno-eliminate-unused-debug-types data/hidden.c -o $name; done; dwz -m $PWD/common p q; try p
// command: for name in r s; do clang-19 -gdwarf-4 -fno-eliminate-unused-debug-types -DOLD data/hidden.c -o $name; done; dwz -m $PWD/common r s; try p
// expect-count ^p: found$: 1
// expect-stderr-regex: ignoring the debug file .*/common for .*/p: it is stale

// case: from_debuginfod
// needs: program:debuginfod program:curl
// command: mkdir served; split p -Wl,--build-id; mv p.split served/p.debug; split unknown -DOLD -Wl,--build-id
// command: unshare -rn bash -c 'source data/split.sh; ip link set lo up
// command:   debuginfod -d :memory: -p 8002 -F served 2>log & trap "kill $!" EXIT
// command:   export DEBUGINFOD_CACHE_PATH=$PWD/cache; url=http://127.0.0.1:8002
// command:   id=$(by_build_id p | sed "s/.build-id//; s/.debug//; s|/||g")
// command:   until curl -sfo /dev/null $url/buildid/$id/debuginfo; do sleep 0.05; done
// command:   DEBUGINFOD_URLS= try p; echo asking; export DEBUGINFOD_URLS=$url; try p; try unknown'
// expect: asking
// expect: p: found
// expect-nothing-else:
// expect-stderr-absent: warning

// case: debuginfod_that_is_down_gets_one_warning
// command: split p -Wl,--build-id; split q -DOLD -Wl,--build-id; rm *.split
// command: DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=http://127.0.0.1:8002 unshare -rn corescope -l 'uprobe:./[pq]:*'
// expect-stderr-count cannot get debug files from debuginfod: 1
// expect-status: 1

// case: debuginfod_that_never_answers
// needs: program:perl
// command: split p -Wl,--build-id; rm p.split; export DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_TIMEOUT=1
// command: offline() { unshare -rn sh -c 'ip link set lo up; exec "$@"' - "$@"; }
// command: offline perl -MIO::Socket -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8002", Listen => 5) or die; system "corescope -l uprobe:./p:main"'
// expect-stderr-contains: cannot get debug files from debuginfod
