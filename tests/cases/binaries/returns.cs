// Return probes count each return once, with its value, and the program does what it does unprobed.
// needs: root program:g++ program:clang++-19
// command: cd $SCRATCH; source data/exits.sh
uretprobe:./exits:throws_at_3 { @callee = stats(retval); }
uretprobe:./exits:catches { @catches = stats(retval); }
uretprobe:./exits:jumps { @jumps = stats(retval); }
uretprobe:./exits:jumps_twice { @twice = stats(retval); }
uretprobe:./exits:jumps_far { @far = stats(retval); }
uretprobe:./exits:jumps_to_libc { @libc = stats(retval); }
uretprobe:./exits:has_cold_part { @cold = stats((int64)retval); }
uretprobe:./exits:switches { @switches = stats((int64)retval); }
uretprobe:./exits:leaps { @leaps = stats(retval); }
// expect: survived with 19244 after 7 exceptions
// expect-regex: @callee.*count\D+49\b.*total\D+232\b
// expect-regex: @catches.*count\D+10\b.*total\D+151\b
// expect-regex: @jumps.*count\D+13\b.*total\D+64\b
// expect-regex: @twice.*count\D+9\b.*total\D+262\b
// expect-regex: @far.*count\D+9\b.*total\D+9041\b
// expect-regex: @libc.*count\D+9\b.*total\D+48\b
// expect-regex: @cold.*count\D+10\b.*total\D+-32\b
// expect-regex: @switches.*count\D+10\b.*total\D+558\b
// expect-regex: @leaps.*count\D+9\b.*total\D+39\b

// case: gcc
// kernels: all
// command: build g++ -O2; corescope --strict -c ./exits $SCRIPT

// case: gcc_stripped
// command: build g++ -O2; strip_for $SCRIPT; corescope --strict -c ./exits $SCRIPT

// case: gcc_at_a_fixed_address_without_a_plt
// command: build g++ -O2 -fno-pie -no-pie -fno-plt; strip_for $SCRIPT; corescope --strict -c ./exits $SCRIPT

// case: clang_with_conditional_tail_calls
// command: build clang++-19 -Os -g; corescope --strict -c ./exits $SCRIPT
