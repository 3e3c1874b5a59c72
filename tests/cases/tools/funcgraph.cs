// Known answers for scripts/funcgraph.cs.
// needs: root
// timeout: 120
// command: tool=$PWD/scripts/funcgraph.cs; cd $SCRATCH
// command: tree() { $tool -q -f json "$@" | jq -j '.data | select(.function) | "\(.depth)\(.function)\(if .has_returned then "" else "?" end) "'; echo; }

// case: the_tree_under_one_function
// kernels: all
// command: tree -b functions outer '{middle,leaf,add,run_round}' -c 'functions --calls 2'
// expect: 0outer 1middle 2leaf 0outer 1middle 2leaf

// case: a_depth
// command: tree -b functions descend -m 2 -c 'functions --calls 0 --depth 50'
// expect: 0descend 1descend 2descend

// case: a_least_time
// command: $tool -b functions run_round '{nap,add,negate}' --min-us 190000 -c 'functions --calls 1 --nap-ms 200'
// expect-regex: ^ *\d+ functions +\d{6,}\.\d{3}  run_round$
// expect-regex: ^ *\d+ functions +\d{6,}\.\d{3}    nap$
// expect-count functions: 2

// case: tail_calls_exceptions_and_exit
// needs: program:g++
// command: g++ -O2 data/call_tree.cpp -o p; tree -b ./p root 'step_*' -c ./p | sed 's/ 0root/\n0root/'
// expect: 0root 1step_jump 2step_leaf 1step_pass_on? 2step_throw? 1step_leaf 1step_jump 2step_leaf
// expect: 0root? 1step_jump 2step_leaf 1step_pass_on? 2step_throw? 1step_leaf 1step_exit?

// case: threads_have_trees_of_their_own
// command: tree -b libc clock_nanosleep clock_nanosleep -c 'sleeper --threads 4 --times 5' | tr ' ' '\n' | sort | uniq -c
// expect: 20 0clock_nanosleep
// expect-absent: ?

// case: goroutines_have_trees_of_their_own
// needs: program:go
// timeout: 120
// command: go build -o p $OLDPWD/tests/cases/stacks/data/waiters.go
// command: tree -b ./p main.takeNaps main.nap -c './p 4' | tr ' ' '\n' | sort | uniq -c
// expect: 4 0main.takeNaps
// expect: 20 1main.nap

// case: the_kernel_function_that_first_returned_an_error
// needs: kprobes
// command: $tool --errors do_sys_openat2 '{do_filp_open,path_openat,link_path_walk*}' -c 'opener /etc/passwd /etc/passwd/x'
// expect-regex: \d  do_sys_openat2 = ENOTDIR, first from link_path_walk\S*$
// expect-regex: \d {8}link_path_walk\S* = ENOTDIR, first from link_path_walk\S*$
// expect-count ENOTDIR: 4

// case: errors_are_for_the_kernel
// command: $tool --errors -b functions add -c functions
// expect-error: --errors is for the kernel
// expect-status: 2

// case: the_kernel_needs_its_callees_named
// command: $tool vfs_read -c functions
// expect-error: name the kernel's functions to follow too
// expect-status: 2
