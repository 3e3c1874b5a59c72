// Every option and every example in every tool's --help runs on the real kernel. The other files of
// this folder check the tools' numbers.
// needs: root
// timeout: 180
// command: . $SCRATCH/data/every_tool.sh

// case: every_option
// command: run_options
// expect-count ^ok: 25..
// expect-absent: FAILED

// case: every_example_with_a_target
// needs: program:gcc program:make
// command: run_examples_with_a_target
// expect-count ^ok: 20..
// expect-absent: FAILED

// case: every_example_on_the_whole_machine
// needs: guest
// kernels: one guest
// command: run_examples_on_the_whole_machine
// expect-count ^ok: 10..
// expect-absent: FAILED

// case: an_option_that_is_broken_or_cannot_be_run_fails
// command: mkdir new; cp $SCRIPT new/new.cs; tools=$PWD/new; . data/every_tool.sh; run_options
option sound = false;
option broken = false;
option colour = "red";
begin /broken/ { exit(1); }
begin { }
// expect-regex: ^ok new.cs +--sound
// expect-regex: ^FAILED new.cs +--broken
// expect: FAILED new.cs --colour needs a value in every_tool.sh
