// Return probes on functions that end in tail calls share a BPF program, like any others.
// needs: root program:g++
// command: cd $SCRATCH; source data/exits.sh; build g++ -O2 -Wl,--defsym=jumps_by_another_name=jumps

// case: one_program_and_each_name_sees_each_return
// kernels: all
// command: corescope --explain -c ./exits $SCRIPT | grep -A1 '^  uretprobe' | grep -o 'as entry_[0-9]*' | uniq -c
// command: corescope --strict -c ./exits $SCRIPT
uretprobe:./exits:jumps, uretprobe:./exits:jumps_by_another_name, uretprobe:./exits:jumps_twice,
uretprobe:./exits:jumps_far { @ = stats(retval); }
// expect-regex: ^ *4 as entry_\d+$
// The four return 13, 13, 9 and 9 times, with the totals 64, 64, 262 and 9041.
// expect-regex: ^@: count 44,.* total 9431$
