// An option states its choices or its range.
/// What to group by.
option by = "thread", one_of("thread", "name", "cpu");
/// How many.
option(-n) top = 10, at_least(1), at_most(100);
option share = 0.5, above(0), below(1, "give a fraction");
option wait_ms = -1, at_least(0);
argument width = 8, one_of(8, 16);
begin { print((by, top, share, wait_ms, width)); }

// case: values_that_keep_the_rules_pass
// args: --by cpu -n 100 --share 0.001 0x10
// expect: (cpu, 100, 0.001, -1, 16)

// case: others_are_refused_with_the_usage
// command: for words in '--by pid' '-n 0' '-n 101' '-n x' '--share 0' '--share 1' '--wait-ms=-1' 12; do
// command:   corescope $SCRIPT $words; echo "status $?"
// command: done
// expect-count status 2: 8
// expect-stderr-count ^usage: 8
// expect-stderr-contains: --by takes thread, name or cpu
// expect-stderr-contains: --top must be at least 1
// expect-stderr-contains: --top must be at most 100
// expect-stderr-contains: --top takes a number, not `x`
// expect-stderr-contains: --share must be greater than 0
// expect-stderr-contains: give a fraction
// expect-stderr-contains: --wait-ms cannot be negative
// expect-stderr-contains: width takes 8 or 16

// case: the_help_shows_them
// args: --help
// expect-contains: What to group by. (thread, name or cpu) (default: thread)
// expect-contains: How many. (at least 1, at most 100) (default: 10)

// case: an_unknown_rule_is_a_mistake
option depth = 1, atleast(1);
// expect-error: unknown rule `atleast`

// case: only_a_number_has_a_range
option name = "", at_least(1);
// expect-error: `at_least` limits a number to a number
