// What the product uses of Linux's C library and Emscripten's headers lack. Every file of the
// engine includes this first. c_library.cpp and print_names.c supply the functions that a replay
// calls, and absent.js lists the rest.
#pragma once

#ifdef __EMSCRIPTEN__

#include <asm/unistd.h>
#include <linux/mount.h>

#define SYS_bpf __NR_bpf
#define SYS_capget __NR_capget
#define SYS_openat2 __NR_openat2
#define SYS_perf_event_open __NR_perf_event_open
#define SYS_pidfd_open __NR_pidfd_open
#define SYS_sched_setattr __NR_sched_setattr
#define STATX_MNT_ID 0x1000U
#define stx_mnt_id __pad1[0]
#define R_AARCH64_IRELATIVE 1032
#define REG_STARTEND 4
#define TEMP_FAILURE_RETRY(call) (call)

#ifdef __cplusplus
#include <charconv>

namespace std {
from_chars_result from_chars(const char* first, const char* last, double& value);
}

extern "C" {
#endif

long syscall(long number, ...);
int close_range(unsigned first, unsigned last, int flags);
int posix_spawn_file_actions_addclosefrom_np(void* actions, int first);
int fsopen(const char* type, unsigned flags);
int fsconfig(int context, unsigned command, const char* key, const void* value, int extra);
int fsmount(int context, unsigned flags, unsigned attributes);
const char* strerrorname_np(int number);
const char* strerrordesc_np(int number);
const char* sigabbrev_np(int number);

#ifdef __cplusplus
}
#endif

#endif
