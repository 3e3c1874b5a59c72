// Probes go only on real instructions that the kernel runs rightly, so the program is unharmed.
// needs: root x86-64 program:clang-19
// command: cd $SCRATCH; clang-19 -O2 data/hazards.c -o hazards

// case: first_instructions_that_the_kernel_misjudges
// kernels: all
// command: corescope --strict -c './hazards vectors' $SCRIPT
uprobe:./hazards:bits_*, uprobe:./hazards:swapped { @calls[func] = count(); }
uprobe:./hazards:loaded { @first = *(int64 *)arg0; }
uretprobe:./hazards:jumps_to_bits { printf("jumped %x\n", retval >> 32); }
// expect-contains: 3ff8000000000000 4000000000000000 3ff0000000000000 5 7
// expect-contains: jumped 3ff00000
// expect-contains: @calls[bits_of]: 2
// expect-contains: @calls[bits_in_rdi]: 1
// expect-contains: @calls[swapped]: 1
// expect-contains: @first: 7

// case: register_that_such_an_instruction_overwrites
// command: for value in arg0 'reg("di")' arg1; do corescope --check -e "uprobe:./hazards:bits_* { @ = $value; }"; echo $?; done
// expect: 1
// expect: 1
// expect: 0
// expect-stderr-count has been overwritten when the probe fires: 2

// case: offsets_of_such_instructions_are_refused
// command: for place in loaded+4 fills+5 flags+5 asks_kernel+5; do corescope --check -e "uprobe:./hazards:$place { }"; done
// expect-stderr-count the kernel cannot probe the instruction: 4
// expect-status: 1

// case: data_is_never_probed
// kernels: all
// command: corescope --strict -c ./hazards $SCRIPT
uretprobe:./hazards:* { @[func] = count(); }
// expect: 0 0 0 31
// expect: 1 2 c3c3 c3c3 2
// expect-contains: @[ends_in_data]: 1
// expect-stderr-regex: passes over \d+ functions?
// expect-status: 3

// case: address_of_data_is_refused
// command: for label in tail middle; do
// command:   corescope --check -e "uprobe:./hazards:0x$(nm hazards | awk -v label=$label '$3 == label { print $1 }') { }"
// command: done
// expect-stderr-count cannot prove that an instruction starts: 2
// expect-status: 1

// case: shared_return_fires_only_for_its_own_function
// command: corescope --strict -c ./hazards $SCRIPT
uretprobe:./hazards:plus_* { @[func] = stats(retval); }
// expect-contains: @[plus_one]: count 1, average 11, total 11
// expect-contains: @[plus_two]: count 5, average 4, total 20

// case: calls_in_a_circle_are_counted_as_lost
// command: corescope -c ./hazards $SCRIPT
uprobe:./hazards:ping { @calls = count(); }
uretprobe:./hazards:ping { @returns = count(); }
// expect: @calls: 4
// expect: @returns: 1
// expect-stderr-contains: missed the return of 3 calls
