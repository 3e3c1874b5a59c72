// Calls fchdir(-7) --calls times, which fails with EBADF. Then it has seccomp deny the call with
// EPERM, and calls it as often again. On x86-64 it first makes the 32-bit fchdir as often, too.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/workloads/workload.h"

static long calls = 10;
static sigjmp_buf no_32_bit_calls;

static void expect_failures(int error) {
  for (long call = 0; call < calls; ++call) {
    workload::require(fchdir(-7) != 0 && errno == error, "fchdir");
  }
}

int main(int argc, char** argv) {
  workload::start(argc, argv, {{"calls", &calls}});
#ifdef __x86_64__
  signal(SIGSEGV, [](int) { siglongjmp(no_32_bit_calls, 1); });
  if (sigsetjmp(no_32_bit_calls, 1) == 0) {
    for (long call = 0; call < calls; ++call) {
      long number = 133;
      asm volatile("int $0x80" : "+a"(number) : "b"(-7) : "r8", "r9", "r10", "r11", "memory");
    }
  }
#endif
  expect_failures(EBADF);

  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fchdir, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog filter{sizeof rules / sizeof *rules, rules};
  workload::require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
                    "seccomp");
  expect_failures(EPERM);
}
