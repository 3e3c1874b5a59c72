// Probes by source line, and functions that the compiler has copied.
// needs: root program:gcc program:clang-19
// command: cd $SCRATCH; line() { grep -n "// $1" data/lines.c | cut -d: -f1; }

// case: line_with_its_local_variables
// command: for compiler in gcc clang-19; do
// command:   $compiler -g data/lines.c -o lines
// command:   corescope --strict -c ./lines -e "uprobe:./lines@lines.c:$(line LOOP) { @turns = sum(args.turn); @total = max(args.total); @[func] = count(); }"
// command: done
// expect-count ^@\[main\]: 100$: 2
// expect-count ^@total: 4950$: 2
// expect-count ^@turns: 4950$: 2

// case: line_fires_in_every_inlined_copy
// command: gcc -g -O2 data/lines.c -o lines
// command: corescope --strict -c ./lines -e "uprobe:./lines@data/lines.c:$(line NOTE) { @hits = count(); @values = sum(args.value); }"
// expect: @hits: 110
// expect: @values: 4995

// case: line_without_code
// command: gcc -g data/lines.c -o lines; corescope -e "uprobe:./lines@lines.c:$(line BLANK) { }"
// expect-error: the next line that has is 16

// case: line_without_debug_information
// command: gcc data/lines.c -o lines; corescope -e 'uprobe:./lines@lines.c:5 { }'
// expect-error: has no debug information

// case: systemtap_statement_and_function_of_a_file
// command: gcc -g data/lines.c -o lines
// command: corescope --lang stap -c ./lines -e "global turns, calls
// command:   probe process(\"./lines\").statement(\"main@lines.c:$(line LOOP)\") { turns += \$turn }
// command:   probe process(\"./lines\").function(\"no*@lines.c\") { calls++ }
// command:   probe end { printf(\"%d %d\\n\", turns, calls) }"
// expect: 4950 110

// case: function_of_another_file
// command: gcc -g data/lines.c -o lines; corescope -e 'uprobe:./lines:note@other.c { }'
// expect-error: has no function `note` from `other.c`

// case: inlined_copies_get_a_warning
// command: gcc -g -O2 data/lines.c -o lines; objcopy --only-keep-debug lines lines.debug
// command: objcopy --strip-all --add-gnu-debuglink=lines.debug lines; corescope -c ./lines $SCRIPT
uprobe:./lines:note { @ = count(); }
// expect: @: 10
// expect-stderr-contains: has inlined copies of `note`, and the probe misses

// case: function_that_is_only_inlined
// command: gcc -g -O2 data/lines.c -o lines; corescope $SCRIPT
uprobe:./lines:vanishes { }
// expect-error: `vanishes` is inlined wherever ./lines calls it

// case: clone_answers_to_the_plain_name
// command: gcc -g -O2 data/lines.c -o lines; corescope -c ./lines $SCRIPT
uprobe:./lines:scale { @[func, args.factor] = count(); $unused = arg0; }
// expect: @[scale.constprop.0, 7]: 20
// expect-stderr-contains: `argN` may be wrong

// case: loop_at_the_first_instruction_gets_a_warning
// command: gcc -O2 data/plain.c -o plain; corescope --check $SCRIPT
uprobe:./plain:counts_down { }
// expect-stderr-contains: also fires for each turn of a loop

// case: instruction_that_the_kernel_cannot_probe
// command: gcc -O2 data/plain.c -o plain; corescope $SCRIPT
uprobe:./plain:starts_with_lock { }
// expect-error: the kernel cannot probe the instruction
