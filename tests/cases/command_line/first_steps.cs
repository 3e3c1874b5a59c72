// What a newcomer gets wrong, and the help for it.

// case: a map without its sign
begin { reads[cpu] = count(); }
// expect-error: write `@reads`

// case: a pair of brackets for each key
begin { @[cpu][comm] = count(); }
// expect-error: write `@[cpu, comm]`

// case: print with a format
begin { print("%s\n", comm); }
// expect-error: use printf()

// case: a tracepoint without its kind
sched:sched_switch {}
// expect-error: write `tracepoint:sched:sched_switch`

// case: text without quotes
begin /comm == opener/ {}
// expect-error: text goes in quotes: "opener"

// case: a word for an operator
begin /pid > 0 and tid > 0/ {}
// expect-error: help: write `&&`

// case: a variable of another probe
begin { $start = nsecs; }
end { print(nsecs - $start); }
// expect-error: `@start[tid]`

// case: a float in a histogram
begin { @ms = hist(nsecs / 1000000.0); }
// expect-error: divide by 1000, not by 1000.0

// case: a program without its flag
// command: corescope 'begin { print(1); }'
// expect-error: put -e before a program

// case: a recording for a script
// command: corescope recordings/workloads.dat
// expect-error: --replay recordings/workloads.dat

// case: a short flag for the duration
// command: corescope cpuwalk.cs -d 3
// expect-error: --duration SECONDS
// expect-status: 2

// case: an event that was not recorded
// flags: --replay recordings/workloads.dat
tracepoint:block:block_rq_issue {}
// expect-stderr-contains: `tracepoint:block:block_rq_issue` was not recorded
// expect-stderr-contains: --replay FILE -l

// case: surplus words
// command: for line in 'cputop.cs 1 5' 'schedule.cs -c sleep 1' 'cpuwalk.cs 3' 'tpoint.cs a b c'; do
// command:   corescope $line || echo "status $?"
// command: done
// expect-count ^status 2$: 4
// expect-stderr-count ^usage: 4
// expect-stderr-contains: put the whole command of -c in quotes

// case: a bpftrace script may get words that it does not read
// command: cp "$SCRIPT" "$SCRATCH/tool.bt" && corescope "$SCRATCH/tool.bt" 1 5
BEGIN { print("ran"); }
// expect: ran

// case: every keyword has help
// The words come from the tokenizer's own tables, so a new keyword needs its help.
// command: words=$(grep -oP '\{"\K[a-z]+(?=", (T::|0))' frontend/syntax/script_tokens.cpp)
// command: for word in $words fire struct union typedef test one_of int uint8 string lruhash; do
// command:   corescope --help "$word" | grep -w "$word" >/dev/null && echo "has help" || echo "lacks $word"
// command: done
// expect-count ^has help$: 42..
// expect-absent: lacks

// case: numbered arguments have help
// command: corescope --help arg0; corescope --help arg11; corescope --help sarg1; ! corescope --help hist0
// expect-count ^arg0, arg1, \.\.\.$: 2
// expect-count ^sarg0, sarg1, \.\.\.$: 1
