// Text from a traced process stays text, and the script's own is left alone.
// needs: root

// case: control_bytes_are_escaped
// command: corescope $SCRIPT -c "renamed $(printf "'\033[2J\n\377é\302\233'")" | cat -v
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  printf("\033[1m%s\n", comm);
  @[comm] = (1, comm);
}
// expect: ^[[1m\x1b[2J\n\xffM-CM-)\xc2\x9b
// expect: @[\x1b[2J\n\xffM-CM-)\xc2\x9b]: (1, \x1b[2J\n\xffM-CM-)\xc2\x9b)

// case: system_gets_one_argument
// command: name="a;echo X '\$0\" *"
// command: corescope --unsafe $SCRIPT -c "renamed $(printf %q "$name")"
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  system("printf '1<%%s>\\n' %s", comm);
  system("printf '2<%%s>\\n' '%s'", comm);
  system("printf '3<%%s>\\n' \"x$%s\"", comm);
  system("printf '4<%%s>\\n' \"$(printf '[%%s]' %s)\"", comm);
  system("%s", "echo 5; echo 6");
}
// expect: 1<a;echo X '$0" *>
// expect: 2<a;echo X '$0" *>
// expect: 3<x$a;echo X '$0" *>
// expect: 4<[a;echo X '$0" *]>
// expect: 5
// expect: 6
// expect-nothing-else:

// case: an_event_is_an_ftrace_line
// workload: opener /dev/null
tracepoint:sched:sched_process_exec, tracepoint:syscalls:sys_enter_openat /pid == cpid/ { print(event); }
// expect-regex: ^ {10}opener-\d+ +\[\d{3}\] +\d+\.\d{6}: sched_process_exec: filename=\S*opener pid=\d+ old_pid=\d+$
// expect-regex: sys_enter_openat: dfd: 0x\w+, filename: 0x\w+, flags:

// case: an_event_shows_names
// workload: sleeper --times 1
tracepoint:sched:sched_switch, tracepoint:timer:hrtimer_start /pid == cpid/ { print(event); }
// expect-regex: sched_switch: prev_comm=sleeper .* prev_state=S ==>
// expect-contains: function=hrtimer_wakeup

// case: in a terminal
// command: corescope "$SCRIPT" -c "renamed '$(printf 'a\033[2J\nb\rc')'" | cat -v
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  printf("name %s\n", comm); print(comm); print((1, comm)); @key[comm] = count(); @value = comm;
}
// expect-count a.+\[2J.+b.+c: 5
// expect-count .: 5
// expect-absent: ^

// case: in a command
// command: for name in 'a;echo X' '$(echo Y)' '`echo Z`' '* "q'; do
// command:   corescope --unsafe "$SCRIPT" -c "renamed '$name'"
// command: done
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { system("printf '<%%s>\\n' %s", comm); }
// expect: <a;echo X>
// expect: <$(echo Y)>
// expect: <`echo Z`>
// expect: <* "q>
// expect-nothing-else:

// case: between the quotes of a command
// command: for name in "a';echo X;'" '$(echo Y)' 'b";echo Z;"'; do
// command:   NAME=$name corescope --unsafe "$SCRIPT" -c "sh -c 'exec renamed \"\$NAME\"'"
// command: done
tracepoint:syscalls:sys_enter_getppid /pid == cpid && comm != "sh"/ {
  system("echo '%s' \"%s\"", comm, comm);
}
// expect: a';echo X;' a';echo X;'
// expect: $(echo Y) $(echo Y)
// expect: b";echo Z;" b";echo Z;"
// expect-nothing-else:

// case: in JSON
// needs: program:jq
// command: corescope -f json "$SCRIPT" -c "renamed '$(printf 'a,"b\377\n\\')'" >"$SCRATCH/out"
// command: iconv -f utf-8 -t utf-8 "$SCRATCH/out" | jq -r .type
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { printf("%s", comm); @[comm, 7] = count(); }
// expect: printf
// expect: map

// case: JSON keys whose parts hold commas stay apart
// needs: program:jq
// command: corescope -f json "$SCRIPT" | jq 'select(.type == "map") | .data["@"] | length'
begin { @["a,b", "c"] = 1; @["a", "b,c"] = 2; }
// expect: 2
