// The arguments of system calls.
//
// A row has the names of some calls, and then a word for each of their arguments. The word is a
// kind of argument (argument.h) or a set of flags (flag_sets.h). `>` marks what the call fills in,
// and the word after `=` is the kind of the result, where that is more than a number.
#include "system/calls/argument.h"

namespace corescope::calls {
namespace {

constexpr std::string_view rows[] = {
    // Reading and writing
    "read: fd filled size",
    "write: fd data size",
    "pread64: fd filled size long",
    "pwrite64: fd data size long",
    "readv: fd >iovec int",
    "writev: fd iovec int",
    "preadv: fd >iovec int long",
    "pwritev: fd iovec int long",
    "preadv2: fd >iovec int long unused read_write",
    "pwritev2: fd iovec int long unused read_write",
    "lseek: fd long seek",
    "sendfile: fd fd long* size",
    "splice copy_file_range: fd long* fd long* size hex",
    "fsync fdatasync syncfs close fchdir: fd",
    "sync_file_range: fd long long sync_range",
    "ftruncate: fd long",
    "fallocate: fd fallocate long long",
    "fadvise64: fd long size fadvise",
    "getdents getdents64: fd pointer uint",
    "io_uring_enter: fd uint uint io_uring_enter pointer size",

    // Descriptors
    "open: path open creation_mode = fd",
    "openat: folder path open creation_mode = fd",
    "openat2: folder path pointer size = fd",
    "creat: path mode = fd",
    "close_range: uint uint hex",
    "dup: fd = fd",
    "dup2: fd fd = fd",
    "dup3: fd fd pipe = fd",
    "pipe: fd_pair",
    "pipe2: fd_pair pipe",
    "fcntl: fd fcntl fcntl_argument = fcntl_result",
    "ioctl: fd ioctl ioctl_argument",
    "flock: fd flock",
    "eventfd2: uint eventfd = fd",
    "memfd_create: path memfd = fd",
    "pidfd_open: int hex = fd",
    "inotify_add_watch: fd path hex",

    // Names and the facts of files
    "stat lstat: path >stat",
    "fstat: fd >stat",
    "newfstatat: folder path >stat at",
    "statx: folder path at_statx statx >struct_statx",
    "statfs utime utimes: path pointer",
    "fstatfs: fd pointer",
    "access: path access",
    "faccessat: folder path access",
    "faccessat2: folder path access at_access",
    "readlink: path filled size",
    "readlinkat: folder path filled size",
    "getcwd: >path size",
    "chdir chroot rmdir unlink: path",
    "unlinkat: folder path at",
    "mkdir chmod: path mode",
    "mkdirat fchmodat: folder path mode",
    "mknodat: folder path mode hex",
    "fchmod: fd mode",
    "umask: mode = mode",
    "chown lchown: path int int",
    "fchown: fd int int",
    "fchownat: folder path int int at",
    "rename link symlink pivot_root: path path",
    "renameat: folder path folder path",
    "renameat2: folder path folder path rename",
    "linkat: folder path folder path at",
    "symlinkat: path folder path",
    "truncate: path long",
    "utimensat: folder path pointer at",
    "getxattr lgetxattr: path path filled size",
    "fgetxattr: fd path filled size",
    "mount: path path path hex pointer",
    "umount2: path hex",

    // Waiting for descriptors
    "poll: pollfds uint int = poll_result",
    "ppoll: pollfds uint timespec sigset size = poll_result",
    "select: int fd_set fd_set fd_set timeval = select_result",
    "pselect6: int fd_set fd_set fd_set timespec pointer = select_result",
    "epoll_create: int = fd",
    "epoll_create1: epoll_create = fd",
    "epoll_ctl: fd epoll_ctl fd epoll_event",
    "epoll_wait: fd epoll_events int int",
    "epoll_pwait: fd epoll_events int int sigset size",
    "epoll_pwait2: fd epoll_events int timespec sigset size",

    // Sockets
    "socket: address_family socket_type protocol = fd",
    "socketpair: address_family socket_type protocol fd_pair",
    "bind connect: fd sockaddr int",
    "listen: fd int",
    "accept: fd returned_sockaddr length* = fd",
    "accept4: fd returned_sockaddr length* socket_type = fd",
    "getsockname getpeername: fd returned_sockaddr length*",
    "sendto: fd data size message sockaddr int",
    "recvfrom: fd filled size message returned_sockaddr length*",
    "sendmsg: fd sent_msghdr message",
    "recvmsg: fd received_msghdr message",
    "sendmmsg: fd pointer uint message",
    "recvmmsg: fd pointer uint message timespec",
    "setsockopt: fd socket_level option_name option int",
    "getsockopt: fd socket_level option_name returned_option length*",
    "shutdown: fd shutdown",

    // Memory
    "brk: pointer = hex",
    "mmap: pointer size prot mmap fd hex = hex",
    "munmap mlock munlock set_robust_list: pointer size",
    "mprotect: pointer size prot",
    "mremap: pointer size size mremap = hex",
    "madvise: pointer size madvise",
    "msync: pointer size msync",

    // Processes
    "execve: program argv envp",
    "execveat: folder path argv envp at",
    "clone: clone_arguments",
    "clone3: clone_args size",
    "unshare: clone",
    "setns: fd clone",
    "wait4: int >status wait pointer",
    "exit exit_group setuid setgid getpgid getsid: int",
    "setpgid: int int",
    "setresuid setresgid: int int int",
    "set_tid_address sysinfo: pointer",
    "arch_prctl: arch_prctl hex",
    "getrlimit: resource >rlimit",
    "setrlimit: resource rlimit",
    "prlimit64: int resource rlimit >rlimit",
    "sched_getaffinity sched_setaffinity: int uint pointer",
    "uname: >utsname",
    "getrandom: random size getrandom",

    // Signals, locks and time
    "rt_sigaction: signal struct_sigaction >struct_sigaction size",
    "rt_sigprocmask: sigprocmask sigset >sigset size",
    "rt_sigsuspend: sigset size",
    "kill tkill: int signal",
    "tgkill: int int signal",
    "futex: pointer futex_arguments",
    "nanosleep: timespec pointer",
    "clock_nanosleep: clock timer timespec pointer",
    "clock_gettime clock_getres: clock >timespec",
    "alarm: uint",
};

// The other calls, whose arguments are written as numbers. One that is not here is taken to have
// six.
constexpr PlainCalls by_argument_count[] = {
    {0,
     "fork getegid geteuid getgid getpgrp getpid getppid gettid getuid inotify_init munlockall "
     "pause restart_syscall rt_sigreturn sched_yield setsid sync uprobe uretprobe vfork vhangup"},
    {1,
     "acct adjtimex eventfd inotify_init1 io_destroy iopl memfd_secret mlockall mq_unlink "
     "personality pkey_free sched_get_priority_max sched_get_priority_min sched_getscheduler "
     "setfsgid setfsuid shmdt swapoff time timer_delete timer_getoverrun times userfaultfd"},
    {2,
     "capget capset clock_adjtime clock_settime fanotify_init fremovexattr fsopen getgroups "
     "getitimer getpriority getrusage gettimeofday inotify_rm_watch io_setup io_uring_setup "
     "ioprio_get landlock_restrict_self lremovexattr mq_notify msgget pkey_alloc process_mrelease "
     "removexattr rt_sigpending sched_getparam sched_rr_get_interval sched_setparam setdomainname "
     "setgroups sethostname setregid setreuid settimeofday sigaltstack swapon timer_gettime "
     "timerfd_create timerfd_gettime ustat"},
    {3,
     "flistxattr fsmount fspick futimesat get_robust_list getcpu getresgid getresuid io_cancel "
     "io_submit ioperm ioprio_set landlock_create_ruleset listxattr llistxattr lsm_list_modules "
     "membarrier mincore mknod mlock2 modify_ldt mq_getsetattr mseal msgctl open_by_handle_at "
     "open_tree pidfd_getfd readahead rt_sigqueueinfo sched_setattr sched_setscheduler seccomp "
     "semget semop set_mempolicy setitimer setpriority shmat shmctl shmget signalfd sysfs syslog "
     "timer_create"},
    {4,
     "cachestat fchmodat2 futex_requeue futex_wake io_uring_register landlock_add_rule listmount "
     "lsm_get_self_attr lsm_set_self_attr migrate_pages mq_open msgsnd pidfd_send_signal "
     "pkey_mprotect ptrace quotactl quotactl_fd reboot removexattrat request_key rseq "
     "rt_sigtimedwait rt_tgsigqueueinfo sched_getattr semctl semtimedop set_mempolicy_home_node "
     "signalfd4 statmount tee timer_settime timerfd_settime vmsplice"},
    {5,
     "add_key bpf fanotify_mark file_getattr file_setattr fsconfig fsetxattr futex_waitv "
     "get_mempolicy io_getevents kcmp keyctl listxattrat lsetxattr mount_setattr move_mount "
     "mq_timedreceive mq_timedsend msgrcv name_to_handle_at open_tree_attr perf_event_open prctl "
     "process_madvise remap_file_pages setxattr waitid"},
};

}  // namespace

std::span<const std::string_view> call_rows() { return rows; }
std::span<const PlainCalls> other_calls() { return by_argument_count; }

}  // namespace corescope::calls
