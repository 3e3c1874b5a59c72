// The thread of -L. It is known by its task and not by its tid, because a thread that calls exec
// takes over the tid of its process's first thread.

global @__target_task = find_task(__target_thread);

fn __is_target_thread($task) { return (uint64)$task == (uint64)@__target_task; }
fn __is_target_tid($tid) { return @__target_task != 0 && @__target_task.pid == $tid; }

// The task's memory may go to a new task.
rawtracepoint:sched_process_free /(uint64)arg0 == (uint64)@__target_task/ {
  @__target_task = (struct task_struct *)0;
}
