// A program computes the same with probes on the entry and on the exits of every function of a
// library. The libraries are copies, so that no other process has the probes.
// needs: root program:clang-19
// timeout: 120
// command: cd $SCRATCH; for name in libc.so.6 libm.so.6; do cp -L "$(clang-19 -print-file-name=$name)" .; done
// command: clang-19 -O1 -fno-builtin data/uses_libraries.c -lm -Wl,-rpath,$PWD -o uses; ./uses > untraced
// command: corescope -o counts -c ./uses $SCRIPT > traced; diff untraced traced && tail -1 traced; cat counts
// expect: finished
// expect-range @entries: 500..
// expect-range @returns: 500..

// case: libm
// kernels: one guest
uprobe:./libm.so.6:* { @entries = count(); }
uretprobe:./libm.so.6:* { @returns = count(); }

// case: libc
uprobe:./libc.so.6:* { @entries = count(); }
uretprobe:./libc.so.6:* { @returns = count(); }
