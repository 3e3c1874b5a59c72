// An address is named as it was when the probe took it, whatever has become of its process since.
// needs: root program:clang-19
// command: cd $SCRATCH; for name in first second; do clang-19 -no-pie -DNAME=$name data/named.c -o $name; done

// case: a_process_that_runs_two_programs_at_the_same_addresses
// command: for layout in '' 'setarch -R'; do $layout corescope --strict -f folded $SCRIPT -c './first ./second ./second'; done
uprobe:./first:first, uprobe:./second:second /pid == cpid/ { @[func, usym(reg("ip")), ustack(1)] = count(); }
// expect-count ^first;first;first 1$: 2
// expect-count ^second;second;second 2$: 2

// case: a_pid_that_is_used_again
// command: echo 'for name in first second first; do echo 499 >/proc/sys/kernel/ns_last_pid; ./$name; done' >again
// command: unshare -pf --mount-proc setarch -R corescope --strict -f folded --follow-forks $SCRIPT -c 'sh again'
uprobe:./first:first, uprobe:./second:second /is_target(curtask)/ { @[pid, func, ustack(1)] = count(); }
// expect: 500;first;first 2
// expect: 500;second;second 1

// case: a_stored_address_with_only_a_pid_is_doubtful_after_an_exec
// command: corescope $SCRIPT -c './first ./second'
uprobe:./first:first /pid == cpid/ { @address = reg("ip"); }
end { print(usym(@address, cpid)); }
// expect-stderr-contains: 1 user address held one file or function and later another

// case: the_perf_map_of_an_earlier_process_with_the_pid
// command: echo 'echo 499 >/proc/sys/kernel/ns_last_pid; ./jit old_name; sleep 0.1; echo 499 >/proc/sys/kernel/ns_last_pid; ./jit new_name' >again
// command: cp $WORKLOADS/jit .; unshare -pf --mount-proc sh -c "mount -t tmpfs none /tmp
// command:   setarch -R corescope -f folded --follow-forks processes.cs -c 'sh again'"
tracepoint:syscalls:sys_enter_getppid /is_target(curtask) && comm == "jit"/ { @[ustack(1)] = count(); }
// expect: new_name 1
// expect-absent: new_name 2
// expect-stderr-contains: their code is in no file and in no perf map

// case: a_program_that_is_deleted_once_it_has_run
// command: corescope --follow-forks -f folded $SCRIPT -c 'sh -c "./first /bin/sleep 0.3; rm first"'
tracepoint:syscalls:sys_enter_getppid /is_target(curtask) && comm == "first"/ { @[ustack(2)] = count(); }
// expect-regex: ^first;\w*getppid 1$

// case: a_program_that_is_overwritten_is_a_loss
// command: corescope --strict --follow-forks -f folded $SCRIPT -c 'sh -c "./first /bin/sleep 0.1; cat second >first"'
uprobe:libc:getppid /is_target(curtask) && comm == "first"/ { @[ustack(1), usym(*(uint64 *)reg("sp"))] = count(); }
// needs: x86-64
// expect-absent: second
// expect-stderr-contains: lost the names of 1 user address,
// expect-status: 3

// case: each_of_several_targets
// command: functions --hold --calls 1 & one=$!; functions --hold --calls 1 & two=$!
// command: for pid in $one $two; do until grep -q '^State:.T' /proc/$pid/status; do sleep 0.01; done; done
// command: corescope --strict -f folded -p $one,$two $SCRIPT 2> >(read -r; kill -CONT $one $two; cat >&2)
uprobe:functions:add { @[ustack(1)] = count(); }
// expect: add 2

// case: while_the_reader_of_the_output_stalls
// The records of 1,200 programs do not fit in the kernel's rings.
// command: echo 'forker --children 1200 -- ./first; echo >ran' >many; mkfifo ran
// command: corescope -q --follow-forks $SCRIPT -c 'sh many' | { read -r <ran; grep -v filler; }
tracepoint:sched:sched_process_exec /is_target(curtask) && comm == "forker"/ {
  for ($i : 0..4) { printf("%60000s\n", "filler"); }
}
uprobe:./first:first /is_target(curtask)/ { @[usym(reg("ip"))] = count(); }
// timeout: 90
// expect: @[first]: 1200
// expect-stderr-absent: lost the names

// case: records_that_the_kernel_drops_are_a_loss
// command: echo 'kill -STOP $PPID; forker --children 1200 -- ./first; kill -CONT $PPID' >many
// command: corescope -q --follow-forks $SCRIPT -c 'taskset -c 0 sh many' >out
// command: echo "bare: $(grep -c '^@.0x' out)"
uprobe:./first:first /is_target(curtask)/ { @[usym(reg("ip"))] = count(); }
// timeout: 90
// expect: bare: 1
// expect-stderr-regex: lost the names of \d{3,} user addresses

// case: a_map_keeps_its_processes_from_being_forgotten
// A pid that is stored as a number does not, which shows that the others were forgotten.
// command: clang-19 data/crowd.c -o crowd; mkfifo go
// command: corescope -q -B line --follow-forks $SCRIPT -c './crowd go' | { read -r; echo >go; cat; }
global @ticks = 0;
global @by_thread;  // in task storage, whose entries cannot be listed
uprobe:./crowd:early_child /is_target(curtask)/ { @stacks[ustack(1)] = count(); @address = reg("ip"); @by_thread[tid] = ustack; }
tracepoint:syscalls:sys_enter_getsid /pid == cpid/ { print(@by_thread[tid]); }
tracepoint:sched:sched_process_exit /is_target(curtask) && ++@ended == 6/ { @sixth = pid; }
tracepoint:syscalls:sys_enter_getpgid /pid == cpid/ { @done = true; }
interval:s:1 /@done && ++@ticks == 2/ { print("go on"); }
end { print(usym(@address, @sixth)); }
// expect-regex: ^0x[0-9a-f]+$
// expect: early_child+0
// expect: ]: 5
// expect-stderr-contains: lost the names of 1 user address,

// case: func_of_a_sample_in_user_code
// kernels: all
// command: corescope $SCRIPT -c 'functions --calls 1 --spin-ms 300'; corescope $SCRIPT -c 'getppid --calls 300000'
profile:hz:997 /pid == cpid/ { @[func] = count(); }
// expect-regex: ^@\[(leaf|\w*clock_gettime|workload::\w+\(.*\))\]: \d+$
// expect-regex: ^@\[\w*getppid\]: \d+$
// expect-regex: ^@\[(do_syscall_64|el0_svc\w*|syscall_\w+|__task_pid_nr_ns)\]: \d+$
// expect-absent: @[0x7
