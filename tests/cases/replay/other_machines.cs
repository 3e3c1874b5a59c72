// A recording answers for the machine on which it was made. These are made from one of this
// repository's, by changing what its header says.

// case: system_calls_have_the_names_of_the_recorded_processor
// needs: root program:trace-cmd program:perl
// command: cd $SCRATCH; unshare -m trace-cmd convert -i $OLDPWD/recordings/workloads.dat -o x86.dat --file-version 6 --compression none >/dev/null 2>&1
// command: perl -0777 -pe 's/(Linux [^\0]*). x86_64\0/$1 aarch64\0/' x86.dat >arm.dat
// command: perl -0777 -pe 's/(Linux [^\0]*) x86_64\0/$1 mips64\0/' x86.dat >mips.dat
// command: for file in x86 arm mips; do corescope -q --replay $file.dat $SCRIPT; done
begin { print(syscall_name(63)); }
// expect: uname
// expect: read
// expect: syscall_63

// case: a_long_has_the_recorded_size
// The size of `commit` in a page's header is that of the kernel's long. With 4 bytes, an array of
// 16 bytes holds four longs. Nothing is replayed, since the pages were not rewritten.
// needs: root program:trace-cmd program:perl
// command: cd $SCRATCH; unshare -m trace-cmd convert -i $OLDPWD/recordings/workloads.dat -o 64.dat --file-version 6 --compression none >/dev/null 2>&1
// command: perl -0777 -i -pe 's/char prev_comm/long prev_comm/' 64.dat
// command: perl -0777 -pe 's/(local_t commit;\toffset:8;\tsize:)8/${1}4/' 64.dat >32.dat
// command: for file in 64 32; do corescope --check --replay $file.dat $SCRIPT 2>&1 && echo "$file fits"; done; true
tracepoint:sched:sched_switch { @ = args.prev_comm[3]; }
// expect: 32 fits
// expect-absent: 64 fits

// case: a_cgroup_of_this_machine_means_nothing_there
// flags: --replay recordings/workloads.dat
begin { print(cgroupid("/sys/fs/cgroup")); }
// expect-error: a recording does not say which id the cgroup /sys/fs/cgroup had
