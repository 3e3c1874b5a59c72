// What nightly.rec holds: the programs that some jobs run, the files that they open, and their system calls.
config = { limit_to_command = true }

process:started {}
process:exec { $words = command_line; }
file:opened {}
tracepoint:raw_syscalls:sys_enter {}
tracepoint:raw_syscalls:sys_exit {}
