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
