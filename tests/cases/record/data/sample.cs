// The script of the samples in recordings/. It reads a value of each type. It must not change, since a
// recording knows its script by a checksum.
event sample:open(path, flags);
global @path;

tracepoint:syscalls:sys_enter_openat /is_target(curtask) && args.flags == 256/ { @path[tid] = args.filename; }
tracepoint:syscalls:sys_exit_openat /has_key(@path, tid)/ {
  fire sample:open(str(@path[tid]), args.ret);
  delete(@path, tid);
}
sample:open { printf("%s %d %s %r %d\n", args.path, args.flags, curtask.real_parent.comm, buf(curtask.comm, 4), nsecs); }

uprobe:/tmp/bin/functions:leaf { @calls[func, ustack(3)] = count(); }
kprobe:do_nanosleep /is_target(curtask)/ { @sleeps[kstack(2), ksym(reg("ip"))] = count(); }
profile:hz:99 /comm == "functions"/ { @samples[func] = count(); }
thread:off_cpu { @left[args.name, args.state] = count(); }
tracepoint:sched:sched_process_exit /comm == "opener"/ { print(event); }
end { printf("%d %d %f\n", elapsed, sizeof(struct task_struct), tsc_ghz); }
