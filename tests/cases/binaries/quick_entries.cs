// The probe on a function's entry moves to an instruction that the kernel emulates, wherever the
// script cannot tell. `moved` prints how many bytes that is.
// needs: root x86-64 program:clang-19
// command: cd $SCRATCH; clang-19 -O2 data/prologues.c -o prologues
// command: place() { corescope --explain -e "$1" | grep -om1 'a uprobe at 0x[0-9a-f]*' | cut -d' ' -f4; }
// command: moved() { echo "moved $(($(place "$1") - $(place "config = { fast_paths = false } $1")))"; }

// case: only_where_nothing_shows
// command: moved 'uprobe:./prologues:marked { @ = sum(arg0); }'
// command: moved 'uprobe:./prologues:marked { @ = reg("ip"); }'
// command: moved 'uprobe:./prologues:marked { @[ustack] = count(); }'
// command: moved 'uprobe:./prologues:marked, uprobe:./prologues:marked+4 { @ = count(); }'
// command: moved 'uprobe:./prologues:changes_first { @ = sum(arg1); }'
// command: moved 'uprobe:./prologues:changes_first { @ = sum(arg0); }'
// command: moved 'uprobe:./prologues:loops { @ = count(); }'
// command: moved 'uprobe:./prologues:loads { @ = count(); }'
// expect: moved 4
// expect: moved 0
// expect: moved 0
// expect: moved 0
// expect: moved 7
// expect: moved 0
// expect: moved 0
// expect: moved 0

// case: calls_and_arguments_are_the_same
// kernels: all
// command: corescope --strict -c ./prologues $SCRIPT
uprobe:./prologues:marked, uprobe:./prologues:changes_first, uprobe:./prologues:lo* { @seconds[func] = sum(arg1); }
uprobe:./prologues:marked { @first[call_id] = arg0; }
uretprobe:./prologues:marked { @results = sum(retval * @first[call_id]); delete(@first, call_id); }
// expect: total 147
// expect: @results: 336
// expect-count ^@seconds\[\w+\]: 27$: 4

// case: the_kernels_return_probe_needs_unsafe
// command: corescope -c ./prologues $SCRIPT; echo "status $?"
// command: corescope --unsafe --explain $SCRIPT | grep -c "kernel's"
// command: corescope --unsafe --strict -c ./prologues $SCRIPT
config = { kernel_returns = true }
uprobe:./prologues:marked { @first[call_id] = arg0; }
uretprobe:./prologues:marked { @results = sum(retval * @first[call_id]); delete(@first, call_id); }
// expect-stderr-contains: `kernel_returns` can crash the traced program
// expect: status 1
// expect: 1
// expect: total 147
// expect: @results: 336
