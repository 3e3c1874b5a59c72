// Every way out of a function fires its return probe, or is counted as lost, exactly.
// needs: root program:gcc program:clang-19
// command: cd $SCRATCH
// command: try() { "$@" data/ways_out.c -o ways_out && corescope -q -c ./ways_out $SCRIPT 2>&1 | grep -oE '^sum.*|^@.*|return of [0-9]+' | xargs; }

// case: jumps_through_pointers_and_computed_gotos
// command: try gcc -O2; try gcc -O2 -fno-pie -no-pie; try clang-19 -O2; try gcc -O2 -fcf-protection
uretprobe:./ways_out:sometimes_jumps { @a = count(); }
uretprobe:./ways_out:jumps_by_offset { @b = count(); }
uretprobe:./ways_out:interprets { @c = sum(retval); }
// expect-count ^sum 439 @a: 8 @b: 9 @c: 24 return of 4 return of 3$: 4

// case: retpolines_and_return_thunks
// needs: x86-64
// command: for kind in thunk thunk-inline; do try gcc -O2 -fcf-protection=none -mindirect-branch=$kind -mfunction-return=$kind; done
// command: try clang-19 -O2 -mretpoline
uretprobe:./ways_out:sometimes_jumps { @a = count(); }
uretprobe:./ways_out:calls_pointer { @b = sum(retval); }
uretprobe:./ways_out:interprets { @c = sum(retval); }
// expect-count ^sum 439 @a: 8 @b: 78 @c: 24 return of 4$: 3

// case: tail_call_into_the_c_library
// kernels: all
// command: try clang-19 -O2; corescope --explain -c ./ways_out $SCRIPT | grep -c "kernel's uretprobe" || true
uretprobe:./ways_out:releases { @ = count(); }
// expect: sum 439 @: 12
// expect: 0

// case: the_c_library_of_other_processes_is_left_alone
// command: gcc -O2 data/ways_out.c -o ways_out; corescope --check $SCRIPT
uretprobe:./ways_out:releases { @ = count(); }
// expect-error: probed only in the process of -p or -c

// case: versions_of_memcpy_and_mempcpy
// needs: x86-64
// command: try gcc -O2 -static
uprobe:./ways_out:main { @is_counting = 1; }
uretprobe:./ways_out:main { delete(@is_counting); }
uprobe:./ways_out:__memmove_*unaligned* /@is_counting/ { @open++; @calls = count(); }
uretprobe:./ways_out:__memmove_*unaligned* /@is_counting/ { @open--; }
// expect-regex: @calls: \d\d @open: 0$

// case: merged_functions_get_a_warning
// command: gcc -O2 -ffunction-sections -fuse-ld=gold -Wl,--icf=all data/ways_out.c -o ways_out; corescope -c ./ways_out $SCRIPT
uprobe:./ways_out:count_apples { @ = count(); }
// expect: @: 24
// expect-stderr-contains: `count_apples` has the same code as `count_pears`

// case: line_that_clang_may_have_unrolled
// command: line=$(grep -n UNROLLED data/ways_out.c | cut -d: -f1)
// command: for level in 0 2; do
// command:   clang-19 -g -O$level data/ways_out.c -o ways_out
// command:   corescope -q -c ./ways_out -e "uprobe:./ways_out@ways_out.c:$line { @ = count(); }" 2>&1 | grep -oE '^@: 4|fires less often' | xargs
// command: done
// expect: @: 4
// expect: fires less often
