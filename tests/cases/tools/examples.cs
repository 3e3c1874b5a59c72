// case: a_wrong_page_is_noticed
// The runner of the manual's examples must notice a page that is wrong.
// command: printf '```console exact\n$ echo %s\none\n```\n' one two >"$SCRATCH/page.md"
// command: printf '```console\n$ %s\n$ true\n```\n' true false >>"$SCRATCH/page.md"
// command: printf '```console fails\n$ %s\n```\n' false true >>"$SCRATCH/page.md"
// command: ! script_tests "$SCRATCH/page.md" --gtest_filter='*' | sed -n 's/^\[ *\([A-Z]*\) *\] Host.*\/\([0-9]*\)_runs (.*/\2 \1/p'
// expect: 1 OK
// expect: 5 FAILED
// expect: 9 OK
// expect: 13 FAILED
// expect: 17 OK
// expect: 20 FAILED
// expect-nothing-else:

// case: a_test_writes_no_file_into_the_checkout
// command: : >left_over; ls README.md; [[ -e $WORKLOADS/../../left_over ]] || echo clean
// expect: README.md
// expect: clean
