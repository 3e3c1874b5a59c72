// Functions whose returns cannot all be seen from their own instructions, and what a return probe
// shows of the caller.
// needs: root program:g++ program:clang-19
// command: cd $SCRATCH; source data/exits.sh

// case: jump_through_a_pointer_is_refused
// command: build g++ -O2; corescope -c ./exits $SCRIPT
uretprobe:./exits:jumps_anywhere { @ = count(); }
// expect-error: no return probe is safe on `jumps_anywhere`, which may end by jumping through a pointer

// case: wildcard_passes_over_it_and_says_so
// command: build g++ -O2; corescope -c ./exits $SCRIPT
uretprobe:./exits:* { @[func] = count(); }
// expect: survived with 19244 after 7 exceptions
// expect-contains: @[jumps]: 13
// expect-contains: @[main]: 1
// expect-absent: jumps_anywhere
// expect-stderr-regex: passes over \d+ functions?

// case: occasional_jump_through_a_pointer_is_a_loss
// command: clang-19 -O2 data/plain.c -o plain; corescope --strict -c './plain 200' $SCRIPT
uretprobe:./plain:descend { @returns = count(); }
// expect: @returns: 199
// expect-stderr-contains: missed the return of 1 call
// expect-status: 3

// case: unsafe_allows_the_kernels_uretprobe
// command: clang-19 -O2 data/plain.c -o plain; corescope --unsafe -c ./plain $SCRIPT
uretprobe:./plain:through_pointer { @ = retval; }
// expect: @: 42
// expect-stderr-contains: as --unsafe allows

// No list of imports can prove that a program never reads its return addresses or switches stacks.
// case: plain_c_does_not_get_the_kernels_uretprobe
// command: clang-19 -O2 data/plain.c -o plain; corescope -c ./plain $SCRIPT
uretprobe:./plain:through_pointer { @ = retval; }
// expect-error: no return probe is safe on `through_pointer`

// case: result_of_a_tail_call_into_the_c_library
// command: clang-19 -O2 data/plain.c -o plain; corescope --strict -c ./plain $SCRIPT
uretprobe:./plain:greets { @library = (int32)retval; }
// expect: @library: 6

// case: data_among_the_instructions_is_left_alone
// command: clang-19 -O2 data/plain.c -o plain; corescope --strict -c ./plain $SCRIPT
uretprobe:./plain:has_data { @ = count(); }
// expect: c3c3
// expect: @: 1

// case: entry_fires_before_the_return_on_one_instruction
// kernels: all
// command: clang-19 -O2 data/plain.c -o plain; corescope -c ./plain $SCRIPT
uprobe:./plain:nothing { print("entry"); }
uretprobe:./plain:nothing { print("return"); }
// expect: entry
// expect: return

// case: callee_returns_before_the_function_that_jumped_to_it
// command: build g++ -O2; corescope -q -c ./exits $SCRIPT | grep -v ^survived | xargs
uretprobe:./exits:throws_at_3 /retval == 1/ { print("inner"); }
uretprobe:./exits:jumps /retval == 1/ { print("middle"); }
uretprobe:./exits:jumps_twice /retval == 1/ { print("outer"); }
// expect-contains: inner middle inner middle outer

// case: preloaded_callee_is_followed
// command: build g++ -O2; cp libfar.so other.so; corescope --strict -c 'env LD_PRELOAD=./other.so ./exits' $SCRIPT
uretprobe:./exits:jumps_far { @ = count(); }
// expect: @: 9

// case: loader_chooses_another_callee
// command: build g++ -O2; cp libfar.so other.so; corescope -c 'sh -c "LD_PRELOAD=./other.so ./exits"' $SCRIPT
uretprobe:./exits:jumps_far { @ = count(); }
// expect-stderr-contains: missed the return of

// case: registers_and_stack_are_the_callers
// command: corescope -c 'functions --calls 1' $SCRIPT
uprobe:functions:leaf /pid == cpid/ { @entry = call_id; }
uretprobe:functions:leaf /pid == cpid/ { printf("%s %s %d\n%s", func, usym(reg("ip")), call_id == @entry, ustack(2)); }
// expect-regex: ^leaf middle\S* 1$
// expect-regex: ^\s+middle\+\d+$
// expect-regex: ^\s+outer\+\d+$
// expect-absent: leaf+

// case: rust_panic
// needs: program:rustc
// command: rustc -O data/panics.rs; corescope --strict -c ./panics $SCRIPT
uretprobe:./panics:checked { @ = sum((int64)retval); }
// expect: survived 1
// expect: @: 4

// case: systemtap_entry_values_after_an_exception
// command: build g++ -O2 -g; corescope --lang stap -c './exits 1' -e 'probe process("./exits").function("unwinds").return { printf("depth %d\n", @entry($depth)) }'
// expect: depth 2
// expect-count depth: 1

// case: malloc_and_its_family
// command: corescope --strict -c 'ls data' $SCRIPT
uretprobe:libc:malloc, uretprobe:libc:realloc, uretprobe:libc:free /pid == cpid && retval != 0/ { @[func] = count(); }
// expect-regex: ^@\[malloc\]: \d+$

// case: readline_of_bash
// command: echo 'true one two' | corescope -c 'bash --norc -i' $SCRIPT
uretprobe:bash:readline /pid == cpid && retval != 0/ { printf("read %s\n", str(retval)); }
// expect-contains: read true one two
