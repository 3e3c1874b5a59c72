// A name means the file that the target runs. Each of the folders 1, 2 and 3 has a library
// libcopy.so.1 that returns the folder's number. `agree` prints the number that the program got
// and the one that the probe saw, so the real loader is the judge.
// needs: root program:gcc
// command: cd $SCRATCH; cc=gcc
// command: copies() { for n in 1 2 3; do mkdir $n; $cc -DCOPY=$n -shared -fPIC -Wl,-soname,libcopy.so.1 data/copies.c -o $n/libcopy.so.1; done; }
// command: program() { $cc data/copies.c 1/libcopy.so.1 -o "$@"; }
// command: agree() { echo $1 $(corescope -q --strict -c "$2" $SCRIPT ${3:-libcopy} | sort); }
// command: serve() { rm -f started; "$@" > started & servers="$servers $!"; pid=$!; until [ -s started ]; do sleep 0.02; done; }
// command: trap 'kill $servers 2> /dev/null' EXIT
// command: seen() { echo $1 $(corescope -q --strict "${@:4}" -e "uretprobe:$2:which { @[retval] = 1; } interval:ms:20 /len(@) == $3/ { exit(); }" | sort); }
uretprobe:$1:which { printf("saw %d\n", retval); }

// case: a_command_under_glibc
// command: copies; program runpath -Wl,--enable-new-dtags,-rpath,'$ORIGIN/1'; program rpath -Wl,--disable-new-dtags,-rpath,'${ORIGIN}/1'
// command: mkdir links; ln -s ../runpath links/runpath
// command: agree runpath ./runpath; agree origin links/runpath
// command: LD_LIBRARY_PATH=/nowhere:2 agree variable_before_runpath ./runpath
// command: LD_LIBRARY_PATH=2 agree rpath_before_variable ./rpath
// command: cp 3/libcopy.so.1 renamed.so; agree preload 'env LD_PRELOAD=./renamed.so ./rpath'
// command: agree launchers 'timeout -s KILL 20 env -C 3 LD_LIBRARY_PATH=. nice -n 1 ../runpath'
// command: LD_LIBRARY_PATH=2 agree unset 'env -u LD_LIBRARY_PATH ./runpath'
// command: gcc -DBETWEEN -shared -fPIC data/copies.c 1/libcopy.so.1 -o 2/libbetween.so
// command: gcc -DCALL=between data/copies.c -L2 -lbetween -Wl,--disable-new-dtags,-rpath,$PWD/2 -o inherited; agree inherited ./inherited
// expect: runpath ran 1 saw 1
// expect: origin ran 1 saw 1
// expect: variable_before_runpath ran 2 saw 2
// expect: rpath_before_variable ran 1 saw 1
// expect: preload ran 3 saw 3
// expect: launchers ran 3 saw 3
// expect: unset ran 1 saw 1
// expect: inherited ran 2 saw 2
// expect-stderr-absent: warning

// case: a_build_for_a_newer_processor
// needs: x86-64
// command: copies; program runpath -Wl,-rpath,$PWD/1; mkdir 1/glibc-hwcaps; mv 2 1/glibc-hwcaps/x86-64-v2
// command: agree newer ./runpath; agree plain 'env GLIBC_TUNABLES=glibc.cpu.hwcaps=-SSE4_2 ./runpath'
// expect: newer ran 2 saw 2
// expect: plain ran 1 saw 1

// case: a_command_under_musl
// needs: program:musl-gcc
// command: cc=musl-gcc; copies; program rpath -Wl,--disable-new-dtags,-rpath,'$ORIGIN/1'
// command: agree rpath ./rpath; agree variable_before_rpath 'env LD_LIBRARY_PATH=2 ./rpath'
// command: corescope -q --strict -c ./rpath -e 'uprobe:libc:fflush /pid == cpid/ { @flushes = count(); }'
// expect: rpath ran 1 saw 1
// expect: variable_before_rpath ran 2 saw 2
// expect: @flushes: 1

// case: the_loader_reads_the_files_of_its_own_root
// command: copies; mkdir -p root/etc; program root/program; mv 2 3 root
// command: cp --parents $(ldd /bin/true | grep -o '/[^ ]*') root; echo /2 > root/etc/ld.so.conf; /sbin/ldconfig -r root
// command: agree cache "$(PATH=$PATH:/usr/sbin which chroot) root /program"
// command: echo /3/libcopy.so.1 > root/etc/ld.so.preload; agree preload "$(PATH=$PATH:/usr/sbin which chroot) root /program"
// expect: cache ran 2 saw 2
// expect: preload ran 3 saw 3

// case: links_and_wildcards_in_a_container
// command: copies; program program; ln -s $PWD/1/libcopy.so.1 2/link
// command: serve unshare -m sh -c "mount --bind 2 1 && LD_LIBRARY_PATH=1 exec ./program again"
// command: seen link $PWD/1/link 1 -p $pid; seen wildcard "$PWD/1/lin*" 1 -p $pid
// expect: link @[2]: 1
// expect: wildcard @[2]: 1

// case: a_file_that_has_been_replaced
// command: copies; program program; mv 1/libcopy.so.1 1/libcopy.so.1.0; ln -s libcopy.so.1.0 1/libcopy.so.1
// command: serve env LD_LIBRARY_PATH=1 ./program again; old=$pid
// command: mv 2/libcopy.so.1 1/libcopy.so.1.0; seen relative ./1/libcopy.so.1.0 1 -p $old
// command: serve env LD_LIBRARY_PATH=1 ./program again; seen both ./1/libcopy.so.1 2 -p $old,$pid
// command: rm 1/*; mv 3/libcopy.so.1 1/libcopy.so.1.1; ln -s libcopy.so.1.1 1/libcopy.so.1; seen upgraded ./1/libcopy.so.1 1 -p $old
// expect: relative @[1]: 1
// expect: both @[1]: 1 @[2]: 1
// expect: upgraded @[1]: 1

// case: two_containers_of_one_image_share_one_probe
// command: copies; program program; mkdir top empty
// command: contained() { serve unshare -m sh -c "mount -t overlay overlay -o lowerdir=1:empty top && LD_LIBRARY_PATH=top exec ./program again"; }
// command: contained; first=$pid; contained
// command: corescope -p $first,$pid -e 'uprobe:libcopy:which { exit(); }'
// expect-stderr-contains: Attaching 1 probe

// case: a_shell_whose_child_loads_another_copy
// command: copies; program rpath -Wl,--disable-new-dtags,-rpath,$PWD/1
// command: LD_LIBRARY_PATH=2 corescope -q --strict -c 'sh -c "./rpath; true"' $SCRIPT libcopy
// expect: ran 1
// expect-stderr-regex: the target ran .*/1/libcopy.so.1, but the probes on `libcopy` are in .*/2/libcopy.so.1
// expect-status: 3

// case: a_file_that_the_target_never_maps
// command: copies; corescope -q --strict -c true $SCRIPT ./1/libcopy.so.1; serve sh -c 'echo ready; exec sleep 30'
// command: corescope -q --duration 0.1 -p $pid $SCRIPT ./2/libcopy.so.1
// expect-stderr-contains: the target never mapped ./1/libcopy.so.1
// expect-stderr-contains: the target never mapped ./2/libcopy.so.1
