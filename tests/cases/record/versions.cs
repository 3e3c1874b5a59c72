// Each version of the format has a sample, made in a guest, which every later release must replay.

// case: version_1
// command: corescope -q --replay recordings/version1.rec $SCRATCH/data/sample.cs | diff recordings/version1.txt - && echo same
// command: corescope -q --replay recordings/version1.rec $SCRIPT
sample:open { @[args.path, args.flags] = count(); }
// expect: same
// expect: @[/no/such, -2]: 2
