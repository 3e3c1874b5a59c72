// A script may include the kernel's headers on a machine that has none.
// needs: root

// case: kernel headers are not installed
#include <linux/sched.h>
// workload: getppid --calls 1
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $task = (struct task_struct*)curtask;
  printf("%d %d %s\n", $task->__state == TASK_RUNNING, TASK_UNINTERRUPTIBLE, $task->comm);
}
// expect: 1 2 getppid

// case: constants of the user-space headers
#include <linux/fs.h>
#include <net/ipv6.h>
struct link { char address[MAX_ADDR_LEN]; };
begin { print((DT_REG, ICMPV6_ECHO_REPLY, EXT4_SUPER_MAGIC, sizeof(struct link))); }
// expect: (8, 129, 61267, 32)

// case: constants need no include, and have the kernel's value
begin { print((DT_DIR, FUTEX_WAIT_BITSET, PROT_EXEC, O_LARGEFILE != 0)); }
// expect: (4, 9, 4, true)

// case: a constant of the headers hides none of the script's
enum Kind { DT_REG }
begin { print((DT_REG, DT_DIR)); }
// expect: (DT_REG, 4)

// case: the tick rate of user space is not the kernel's
begin { print(HZ); }
// expect-error: HZ
