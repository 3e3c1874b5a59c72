// Go moves its stacks, restarts a function after growing one, and has a calling convention of its own.
// needs: root program:go
// timeout: 120
// command: cd $SCRATCH; go build -o workers data/workers.go

// case: each_call_is_seen_once_however_it_is_named
// command: strip -o bare workers; address=0x$(nm workers | awk '$3 == "main.dig" { print $1 }')
// command: for probe in workers:main.dig 'workers:main.d[i]g' bare:main.dig bare:$address; do
// command:   corescope --strict -c ./${probe%:*} -e "u:./$probe { @in = count(); } ur:./$probe { @out = count(); }"
// command: done
// expect-count ^survived$: 4
// expect-count ^@in: 2010$: 4
// expect-count ^@out: 2010$: 4

// case: every_function_at_once
// command: corescope -c ./workers $SCRIPT
uretprobe:./workers:* { @[func] = count(); }
// expect: survived
// expect: @[main.dig]: 2010

// case: goroutines_have_their_ids
// command: corescope --strict -c ./workers $SCRIPT
uprobe:./workers:main.main { @main = goid; }
uprobe:./workers:main.dig { @open[goid]++; }
uretprobe:./workers:main.dig { @open[goid]--; }
// expect: @main: 1
// expect-count ^@open\[\d+\]: 0$: 10
// expect-count ^@open: 10

// case: latency_is_matched_by_goroutine
// command: $OLDPWD/scripts/funclatency.cs -b ./workers main.nap -c ./workers
// expect-sum ) : 10
// expect-regex: ^\[(128M, 256M|256M, 512M)\) 
// expect-count ^\[(\d+K?|[0-9]{1,2}M), : 0

// case: strings_slices_and_results
// command: corescope --strict -c './workers 1' $SCRIPT
uprobe:./workers:main.label {
  printf("%d %s %d %d %d %d\n", args.flag, str(args.name), args.name.len, args.numbers.len,
         args.numbers.array[2], args.last);
}
uretprobe:./workers:main.label { print(str(retval)); }
uretprobe:./workers:main.recovers, uretprobe:./workers:main.pick { print((func, retval)); }
// expect: (main.recovers, 7)
// expect: 1 gopher 6 3 7 -3
// expect: opher
// expect: (main.pick, 22)

// case: strings_and_slices_as_go_writes_them
// command: corescope -c './workers 1' $SCRIPT
uprobe:./workers:main.label /args.name == "gopher" && args.name != "go"/ {
  printf("%s %s %d %d\n", args.name, str(args.name, 2), len(args.name), len(args.numbers));
  for ($i : 0..4) { print(args.numbers[$i]); }
}
// expect: gopher go 6 3
// expect: 5
// expect: 6
// expect: 7
// expect: 0
// expect-stderr-contains: 1 read out of bounds

// case: assembly_has_no_retval_even_when_stripped
// command: strip workers; corescope $SCRIPT
uretprobe:./workers:runtime.futex { print(retval); }
// expect-error: returns its results on the stack

// case: numbered_arguments_get_a_warning
// command: corescope -c './workers 1' $SCRIPT
uprobe:./workers:main.pick { print(arg0); }
// expect: 2
// expect-stderr-contains: use `args.NAME`

// case: no_goroutine_in_c
uprobe:functions:add { print(goid); }
// command: corescope $SCRIPT
// expect-error: `goid` needs a probe on a function of a Go program
