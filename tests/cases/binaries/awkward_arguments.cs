// needs: root program:g++ program:clang++-19
// command: cd $SCRATCH

// case: at_every_level_of_optimisation
// timeout: 90
// command: for compiler in g++ 'g++ -O2' clang++-19; do $compiler -g data/awkward.cpp -o awkward; corescope --strict -c ./awkward $SCRIPT; done
uprobe:./awkward:after_empty, uprobe:./awkward:after_wide, uprobe:./awkward:aligned { printf("%d %d\n", args.x, args.y); }
uprobe:./awkward:after_empty, uprobe:./awkward:aligned { printf("pair %d\n", args.pair.first * args.pair.second); }
// expect-count ^41 -42$: 9
// expect-count ^pair 12$: 3
// expect-count ^pair 42$: 3

// case: unreadable_argument_is_named_with_the_reason
// command: g++ -g data/awkward.cpp -o awkward; corescope -lv uprobe:./awkward:after_empty; corescope $SCRIPT
uprobe:./awkward:after_empty { print(args.mixed.count); }
// expect-contains: mixed  // is in a floating-point register
// expect-error: the argument `mixed` of uprobe:./awkward:after_empty is in a floating-point register
