// The functions of a wildcard share one BPF program for each shape of what the block reads from them.
// needs: root program:clang-19

// case: one_program_for_each_type_of_result
// command: cd $SCRATCH
// command: { for i in $(seq 100); do echo "int fn_i$i(int n) { return -n; } long fn_l$i(long pad, long n) { return n << 32; }"; done
// command:   echo 'int main(void) { fn_i1(1); fn_i100(2); fn_l7(0, 3); return 0; }'; } >many.c
// command: clang-19 -g many.c -o many && corescope $SCRIPT -c ./many
config = { max_bpf_progs = 4 }
uprobe:./many:fn_* /pid == cpid/ { $n = (int64)args.n; @given[func] = $n; }
uretprobe:./many:fn_* /pid == cpid/ { @returned[func] = (int64)retval; }
// expect: @given[fn_i1]: 1
// expect: @given[fn_i100]: 2
// expect: @given[fn_l7]: 3
// expect: @returned[fn_i100]: -2
// expect: @returned[fn_i1]: -1
// expect: @returned[fn_l7]: 12884901888
