#!/usr/bin/env corescope
// Prints each process that the OOM killer kills, with the stack at which it died.
//
// The trigger is the process whose request for memory could not be met. The kernel kills the one
// that holds the most, which may be another. With a target, only its own deaths are shown.
//
//     sudo oomkill.cs
//     sudo oomkill.cs -p PID

const columns = "{TIME:%-8s} {PID:%7d} {COMM:%-16s} {bytes}{RESIDENT:%10s} {TRIGGER PID:%11d} {TRIGGER:%-16s} {CGROUP:%s}";

begin { heading(columns); }

memory:oom_kill {
  row(columns, strftime("%H:%M:%S", nsecs), args.pid, args.name, args.bytes, size(args.bytes), pid, comm, args.cgroup);
}

memory:oom_exit { row("{comm:%s} ({pid:%d}) died at:{stack:%s}", args.name, args.pid, ustack); }
