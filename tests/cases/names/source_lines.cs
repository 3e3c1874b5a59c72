// The setting show_debug_info adds inlined frames and source lines.
// needs: root program:clang-19
// command: cd $SCRATCH; build() { clang-19 -O2 -g "$@" data/inlined.c -o p; }
config = { show_debug_info = true }
uprobe:./p:callee { @[ustack(2)] = count(); }

// case: in_each_form_of_dwarf
// command: for flags in -gdwarf-4 -gdwarf-5 -gz '-no-pie'; do build $flags; corescope -c ./p $SCRIPT; done
// command: objcopy --only-keep-debug p p.debug; strip p; objcopy --add-gnu-debuglink=p.debug p; corescope -c ./p $SCRIPT
// expect-count ^\s+callee\+0@.*data/inlined.c:4$: 5
// expect-count ^\s+\[inlined\] inner@.*data/inlined.c:7$: 5
// expect-count ^\s+\[inlined\] outer@.*data/inlined.c:12$: 5
// expect-count ^\s+main\+\d+@.*data/inlined.c:17$: 5

// case: folded
// command: build; corescope -f folded -c ./p $SCRIPT
// expect: main;outer;inner;callee 1

// case: pprof
// needs: program:go
// command: build; corescope -f pprof -o out -c ./p $SCRIPT; go tool pprof -traces -lines out
// expect-regex: inner .*inlined.c:7 \(inline\)
// expect-regex: main .*inlined.c:17$

// case: off_unless_asked_for
// command: build; corescope -f folded -c ./p -e 'uprobe:./p:callee { @[ustack(2)] = count(); }'
// expect: main;callee 1

// case: damaged_dwarf_leaves_the_names
// command: build; echo damaged >junk; objcopy --update-section .debug_info=junk p
// command: corescope -c ./p -e 'config = { show_debug_info = true } uprobe:./p:callee { print(ustack(2)); }'
// expect: callee+0
// expect-absent: inlined.c
