// Greets someone.
//
// More about it.

/// How many times.
option(-n) repeat_count = 1;
/// Be loud.
option(-v) loud = false;
option(-s) shy = false;
/// Who to greet.
argument who = "nobody";

begin { printf("%d %d %d %s %d\n", repeat_count, loud, shy, who, target); }

// case: defaults
// expect: 1 0 0 nobody 0

// case: long_and_short
// args: --repeat-count=3 world -v
// expect: 3 1 0 world 0

// case: a_bundle_mixes_the_scripts_flags_with_ours
// args: -svqp 1 -n2
// expect: 2 1 1 nobody 1
// expect-stderr-absent: Attaching

// case: before_the_file_a_flag_is_ours
// flags: -v
// expect: 1 0 0 nobody 0
// expect-stderr-contains: checked at

// case: after_two_dashes
// args: -- --repeat_count=4 --loud -5
// expect: 4 1 0 -5 0

// case: unknown_after_two_dashes
// args: -- --quiet
// expect-status: 2
// expect-error: the script has no option --quiet

// case: unknown_flag
// args: --repaet-count 3
// expect-status: 2
// expect-error: unknown flag --repaet-count
// expect-stderr-contains: --repeat-count
// expect-stderr: usage: options.cs [options] [WHO]

// case: missing_value
// args: -n
// expect-status: 2
// expect-error: -n needs a value

// case: wrong_value
// args: -n many
// expect-status: 2
// expect-error: many

// case: help_without_root
// needs: root
// command: setpriv --bounding-set=-all --inh-caps=-all corescope "$SCRIPT" -h
// expect: Greets someone.
// expect: More about it.
// expect-regex: -n, --repeat-count N +How many times. \(default: 1\)
// expect-regex: WHO +Who to greet.

// case: through_its_first_line
// command: sed '1i #!/usr/bin/env corescope' "$SCRIPT" > "$SCRATCH/tool"
// command: chmod +x "$SCRATCH/tool" && "$SCRATCH/tool" -n 7 you
// expect: 7 0 0 you 0

// case: from_the_standard_input
// command: corescope - -n 8 < "$SCRIPT"
// expect: 8 0 0 nobody 0

// case: a_short_flag_can_be_a_digit
// command: echo 'option(-6) ipv6 = false; begin { print(ipv6); }' | corescope - -6
// expect: true

// case: a_script_can_take_over_the_duration
// command: echo 'option(-T) duration = 10.0; begin { print(duration); }' >$SCRATCH/timed.cs
// command: corescope --duration 30.5 $SCRATCH/timed.cs; corescope $SCRATCH/timed.cs -T 2.5
// expect: 30.5
// expect: 2.5
