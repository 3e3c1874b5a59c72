// needs: root

// case: after_the_process_has_ended
// kernels: all
// workload: functions --calls 2
usdt:functions:round /pid == cpid/ { @[ustack(2)] = count(); }
// expect-regex: ^\s+run_round\+\d+$
// expect-regex: ^\s+main\+\d+$
// expect: ]: 2

// case: short_lived_children
// flags: --follow-forks
// workload: forker --children 50 -- functions --calls 1
uprobe:functions:cpp:shapes::Square::area /is_target(curtask)/ { @[usym(reg("ip"))] = count(); }
END { for ($kv : @) { @named[$kv.0 == "shapes::Square::area(int) const"] = sum($kv.1); } clear(@); }
// expect: @named[true]: 50

// case: forked_child_that_never_execs
// flags: --follow-forks
// workload: forker --children 3 --calls 1
tracepoint:syscalls:sys_enter_getppid /is_target(curtask)/ { @[pid, ustack(1)] = count(); }
// expect-count getppid\+\d+: 3

// case: process_that_was_there_before
// target: functions --calls 1
usdt:functions:round { @[ustack(perf, 1)] = count(); }
// expect-regex: [0-9a-f]+ run_round\+\d+ \(.*/functions\)

// case: binary_that_only_a_container_sees
// needs: program:unshare
// command: cd $SCRATCH; mkdir inside
// command: corescope --follow-forks $SCRIPT -c "unshare -mpf sh -c 'mount -t tmpfs none inside; cp $WORKLOADS/functions inside/hidden; inside/hidden --calls 1 --spin-ms 300'"
profile:hz:199 /is_target(curtask) && comm == "hidden"/ { @[ustack(3)] = count(); }
// expect-regex: ^\s+leaf\+\d+$
// expect-regex: ^\s+middle\+\d+$

// case: binary_replaced_before_printing_gives_no_wrong_names
// command: cd $SCRATCH; cp $WORKLOADS/functions program
// command: corescope --follow-forks $SCRIPT -c "sh -c './program --calls 1 --spin-ms 200; cat $WORKLOADS/../corescope > program'"
profile:hz:199 /is_target(curtask) && comm == "program"/ { @[ustack(perf, 1)] = count(); }
// expect-contains: /program)
// expect-count \+\d+ \(.*/program\): 0

// case: perf_map
// command: corescope $SCRIPT -c "jit $(printf 'made\033[2Jup')" | tee $SCRATCH/out; rm "$(sed -n 's/^map //p' $SCRATCH/out)"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack(1)] = count(); }
// expect-regex: made\\.*\[2Jup\+\d

// case: perf_map_that_is_written_anew
// command: corescope --unsafe $SCRIPT -c 'jit first' | tee $SCRATCH/out; rm "$(sed -n 's/^map //p' $SCRATCH/out)"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  print(ustack(1));
  system("sed -i s/first/the_second/ /tmp/perf-%d.map", pid);
  print(ustack(1));
}
// expect-count ^\s+first\+\d: 1
// expect-count ^\s+the_second\+\d: 1

// case: perf_map_in_a_container
// needs: program:unshare
// flags: --follow-forks
// workload: unshare -mpf sh -c 'cd $WORKLOADS; mount -t tmpfs none /tmp; ./jit contained_code'
tracepoint:syscalls:sys_enter_getppid /is_target(curtask) && comm == "jit"/ { @[ustack(1)] = count(); }
// expect-regex: contained_code\+\d

// case: perf_map_that_is_a_link_is_not_followed
// command: mkfifo $SCRATCH/fifo; for file in plain fifo; do
// command: corescope $SCRIPT -c "jit $SCRATCH/$file" | tee $SCRATCH/out; rm "$(sed -n 's/^map //p' $SCRATCH/out)"; done
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack(1)] = count(); }
// expect-count ^\s+0x[0-9a-f]+$: 2
// expect-absent: linked_code

// case: name_that_would_never_finish_demangling
// needs: program:clang-19
// command: cd $SCRATCH; name=_Z1f1AIiiE; for part in {0..9} {A..Z}; do name+=S_IS${part}_S${part}_E; done
// command: echo "void f(void) __asm__(\"$name\"); void f(void) { } int main(void) { f(); }" | clang-19 -xc - -o bomb
// command: corescope -c ./bomb $SCRIPT
uprobe:./bomb:_Z1f* { print(usym(reg("ip"))); }
// expect-regex: ^_Z1f1AIiiES_IS0_S0_E

// case: kernel_symbol
BEGIN { print(ksym(kaddr("vfs_read") + 1)); }
// expect: vfs_read

// case: an_address_is_named_later_with_its_pid
// workload: functions --calls 1
uprobe:functions:add /pid == cpid/ { @place = (reg("ip"), pid); }
end { print(usym(@place.0, @place.1)); clear(@place); }
// expect: add
