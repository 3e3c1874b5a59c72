// x86-64, with the System V calling convention.
#pragma once

#include <elf.h>

#include "system/arch/description.h"

namespace corescope::x86_64 {

inline constexpr std::string_view registers[] = {
    "r15", "r14", "r13", "r12", "bp",      "bx", "r11", "r10",   "r9", "r8", "ax",
    "cx",  "dx",  "si",  "di",  "orig_ax", "ip", "cs",  "flags", "sp", "ss"};
inline constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"rax", "ax"},       {"rbx", "bx"}, {"rcx", "cx"}, {"rdx", "dx"},
    {"rsi", "si"},       {"rdi", "di"}, {"rbp", "bp"}, {"rsp", "sp"},
    {"eflags", "flags"}, {"rip", "ip"}, {"pc", "ip"},  {"orig_rax", "orig_ax"}};
inline constexpr std::string_view dwarf_registers[] = {"ax",  "dx",  "cx",  "bx", "si",  "di",
                                                       "bp",  "sp",  "r8",  "r9", "r10", "r11",
                                                       "r12", "r13", "r14", "r15"};
inline constexpr std::string_view call_arguments[] = {"di", "si", "dx", "cx", "r8", "r9"};
inline constexpr std::string_view go_arguments[] = {"ax", "bx", "cx",  "di", "si",
                                                    "r8", "r9", "r10", "r11"};
inline constexpr std::string_view system_call_arguments[] = {"di", "si", "dx", "r10", "r8", "r9"};

inline constexpr std::string_view system_calls =
    "0:read write open close stat fstat lstat poll lseek mmap mprotect munmap brk "
    "rt_sigaction rt_sigprocmask rt_sigreturn ioctl pread64 pwrite64 readv writev access pipe "
    "select sched_yield mremap msync mincore madvise shmget shmat shmctl dup dup2 pause "
    "nanosleep getitimer alarm setitimer getpid sendfile socket connect accept sendto "
    "recvfrom sendmsg recvmsg shutdown bind 50:listen getsockname getpeername socketpair "
    "setsockopt getsockopt clone fork vfork execve exit wait4 kill uname semget semop semctl "
    "shmdt msgget msgsnd msgrcv msgctl fcntl flock fsync fdatasync truncate ftruncate "
    "getdents getcwd chdir fchdir rename mkdir rmdir creat link unlink symlink readlink chmod "
    "fchmod chown fchown lchown umask gettimeofday getrlimit getrusage sysinfo 100:times "
    "ptrace getuid syslog getgid setuid setgid geteuid getegid setpgid getppid getpgrp setsid "
    "setreuid setregid getgroups setgroups setresuid getresuid setresgid getresgid getpgid "
    "setfsuid setfsgid getsid capget capset rt_sigpending rt_sigtimedwait rt_sigqueueinfo "
    "rt_sigsuspend sigaltstack utime mknod uselib personality ustat statfs fstatfs sysfs "
    "getpriority setpriority sched_setparam sched_getparam sched_setscheduler "
    "sched_getscheduler sched_get_priority_max sched_get_priority_min sched_rr_get_interval "
    "mlock 150:munlock mlockall munlockall vhangup modify_ldt pivot_root _sysctl prctl "
    "arch_prctl adjtimex setrlimit chroot sync acct settimeofday mount umount2 swapon swapoff "
    "reboot sethostname setdomainname iopl ioperm create_module init_module delete_module "
    "get_kernel_syms query_module quotactl nfsservctl getpmsg putpmsg afs_syscall tuxcall "
    "security gettid readahead setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr "
    "listxattr llistxattr flistxattr removexattr lremovexattr fremovexattr 200:tkill time "
    "futex sched_setaffinity sched_getaffinity set_thread_area io_setup io_destroy "
    "io_getevents io_submit io_cancel get_thread_area lookup_dcookie epoll_create "
    "epoll_ctl_old epoll_wait_old remap_file_pages getdents64 set_tid_address restart_syscall "
    "semtimedop fadvise64 timer_create timer_settime timer_gettime timer_getoverrun "
    "timer_delete clock_settime clock_gettime clock_getres clock_nanosleep exit_group "
    "epoll_wait epoll_ctl tgkill utimes vserver mbind set_mempolicy get_mempolicy mq_open "
    "mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr kexec_load waitid add_key "
    "request_key 250:keyctl ioprio_set ioprio_get inotify_init inotify_add_watch "
    "inotify_rm_watch migrate_pages openat mkdirat mknodat fchownat futimesat newfstatat "
    "unlinkat renameat linkat symlinkat readlinkat fchmodat faccessat pselect6 ppoll unshare "
    "set_robust_list get_robust_list splice tee sync_file_range vmsplice move_pages utimensat "
    "epoll_pwait signalfd timerfd_create eventfd fallocate timerfd_settime timerfd_gettime "
    "accept4 signalfd4 eventfd2 epoll_create1 dup3 pipe2 inotify_init1 preadv pwritev "
    "rt_tgsigqueueinfo perf_event_open recvmmsg 300:fanotify_init fanotify_mark prlimit64 "
    "name_to_handle_at open_by_handle_at clock_adjtime syncfs sendmmsg setns getcpu "
    "process_vm_readv process_vm_writev kcmp finit_module sched_setattr sched_getattr "
    "renameat2 seccomp getrandom memfd_create kexec_file_load bpf execveat userfaultfd "
    "membarrier mlock2 copy_file_range preadv2 pwritev2 pkey_mprotect pkey_alloc pkey_free "
    "statx io_pgetevents rseq uretprobe uprobe ";

inline constexpr Processor processor = {
    .name = "x86_64",
    .kernel_name = "x86",
    .symbol_prefix = "__x64_sys_",
    .elf_machine = EM_X86_64,
    .relative_relocation = R_X86_64_RELATIVE,
    .indirect_relocation = R_X86_64_IRELATIVE,
    .keeps_memory_order = true,
    .registers = registers,
    .register_aliases = aliases,
    .dwarf_registers = dwarf_registers,
    .call_arguments = call_arguments,
    .call_result = "ax",
    .first_stack_argument = 8,  // past the return address
    .has_system_v_records = true,
    .link_register = "",
    .go_arguments = go_arguments,
    .goroutine_register = "r14",
    .system_call_arguments = system_call_arguments,
    .system_call_number = "orig_ax",
    .compat_field = "status",
    .compat_mask = 0x2,  // TS_COMPAT
    .compat_shares_functions = false,
    .system_calls = system_calls,
    .execute_watch_length = 8,
    .can_watch_reads_alone = false,
    .watches_before_access = false,
    .kprobes_use_ftrace = true,
};

}  // namespace corescope::x86_64
