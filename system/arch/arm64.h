// arm64, with the calling convention AAPCS64.
#pragma once

#include <elf.h>

#include "system/arch/description.h"

namespace corescope::arm64 {

inline constexpr std::string_view registers[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",     "x7",      "x8",
    "x9",  "x10", "x11", "x12", "x13", "x14", "x15",    "x16",     "x17",
    "x18", "x19", "x20", "x21", "x22", "x23", "x24",    "x25",     "x26",
    "x27", "x28", "x29", "x30", "sp",  "pc",  "pstate", "orig_x0", "syscallno"};
inline constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"ip", "pc"}, {"fp", "x29"}, {"lr", "x30"}};
inline constexpr std::string_view dwarf_registers[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
    "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
    "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"};
inline constexpr std::string_view call_arguments[] = {"x0", "x1", "x2", "x3",
                                                      "x4", "x5", "x6", "x7"};
inline constexpr std::string_view system_call_arguments[] = {"orig_x0", "x1", "x2",
                                                             "x3",      "x4", "x5"};

inline constexpr std::string_view system_calls =
    "0:io_setup io_destroy io_submit io_cancel io_getevents setxattr lsetxattr fsetxattr "
    "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr lremovexattr "
    "fremovexattr getcwd lookup_dcookie eventfd2 epoll_create1 epoll_ctl epoll_pwait dup dup3 "
    "fcntl inotify_init1 inotify_add_watch inotify_rm_watch ioctl ioprio_set ioprio_get flock "
    "mknodat mkdirat unlinkat symlinkat linkat renameat umount2 mount pivot_root nfsservctl "
    "statfs fstatfs truncate ftruncate fallocate faccessat chdir 50:fchdir chroot fchmod "
    "fchmodat fchownat fchown openat close vhangup pipe2 quotactl getdents64 lseek read write "
    "readv writev pread64 pwrite64 preadv pwritev sendfile pselect6 ppoll signalfd4 vmsplice "
    "splice tee readlinkat newfstatat fstat sync fsync fdatasync sync_file_range "
    "timerfd_create timerfd_settime timerfd_gettime utimensat acct capget capset personality "
    "exit exit_group waitid set_tid_address unshare futex set_robust_list 100:get_robust_list "
    "nanosleep getitimer setitimer kexec_load init_module delete_module timer_create "
    "timer_gettime timer_getoverrun timer_settime timer_delete clock_settime clock_gettime "
    "clock_getres clock_nanosleep syslog ptrace sched_setparam sched_setscheduler "
    "sched_getscheduler sched_getparam sched_setaffinity sched_getaffinity sched_yield "
    "sched_get_priority_max sched_get_priority_min sched_rr_get_interval restart_syscall kill "
    "tkill tgkill sigaltstack rt_sigsuspend rt_sigaction rt_sigprocmask rt_sigpending "
    "rt_sigtimedwait rt_sigqueueinfo rt_sigreturn setpriority getpriority reboot setregid "
    "setgid setreuid setuid setresuid getresuid setresgid 150:getresgid setfsuid setfsgid "
    "times setpgid getpgid getsid setsid getgroups setgroups uname sethostname setdomainname "
    "getrlimit setrlimit getrusage umask prctl getcpu gettimeofday settimeofday adjtimex "
    "getpid getppid getuid geteuid getgid getegid gettid sysinfo mq_open mq_unlink "
    "mq_timedsend mq_timedreceive mq_notify mq_getsetattr msgget msgctl msgrcv msgsnd semget "
    "semctl semtimedop semop shmget shmctl shmat shmdt socket socketpair 200:bind listen "
    "accept connect getsockname getpeername sendto recvfrom setsockopt getsockopt shutdown "
    "sendmsg recvmsg readahead brk munmap mremap add_key request_key keyctl clone execve mmap "
    "fadvise64 swapon swapoff mprotect msync mlock munlock mlockall munlockall mincore "
    "madvise remap_file_pages mbind get_mempolicy set_mempolicy migrate_pages move_pages "
    "rt_tgsigqueueinfo perf_event_open accept4 recvmmsg 260:wait4 prlimit64 fanotify_init "
    "fanotify_mark name_to_handle_at open_by_handle_at clock_adjtime syncfs setns sendmmsg "
    "process_vm_readv process_vm_writev kcmp finit_module sched_setattr sched_getattr "
    "renameat2 seccomp getrandom memfd_create bpf execveat userfaultfd membarrier mlock2 "
    "copy_file_range preadv2 pwritev2 pkey_mprotect pkey_alloc pkey_free statx io_pgetevents "
    "rseq kexec_file_load ";

inline constexpr Processor processor = {
    .name = "aarch64",
    .kernel_name = "arm64",
    .symbol_prefix = "__arm64_sys_",
    .elf_machine = EM_AARCH64,
    .relative_relocation = R_AARCH64_RELATIVE,
    .indirect_relocation = R_AARCH64_IRELATIVE,
    .keeps_memory_order = false,
    .registers = registers,
    .register_aliases = aliases,
    .dwarf_registers = dwarf_registers,
    .call_arguments = call_arguments,
    .call_result = "x0",
    .first_stack_argument = 0,
    .has_system_v_records = false,
    .link_register = "x30",
    .go_arguments = std::span(registers).first(16),
    .goroutine_register = "x28",
    .system_call_arguments = system_call_arguments,
    .system_call_number = "syscallno",
    .compat_field = "flags",
    .compat_mask = 1 << 22,  // TIF_32BIT
    .compat_shares_functions = true,
    .system_calls = system_calls,
    .execute_watch_length = 4,
    .can_watch_reads_alone = true,
    .watches_before_access = true,
    .kprobes_use_ftrace = false,
};

}  // namespace corescope::arm64
