// Scripts on the recording of another one.
// needs: root
// command: cd $SCRATCH
// command: corescope -q --record r -c 'opener --times 3 /etc/passwd /no/such' -e '
// command:   event my:open(path);
// command:   tracepoint:syscalls:sys_enter_openat /pid == cpid && args.flags == 256/ { fire my:open(str(args.filename)); }
// command:   my:open { if (args.path == "/no/such") { @[ustack] = count(); } }' >/dev/null

// case: reading_no_more
// command: corescope -q --replay r $SCRIPT
t:syscalls:sys_enter_open* /args.flags==256 && pid==cpid && args.dfd < 0/ { @[comm, str(args->filename)] = count(); }
// expect: @[opener, /etc/passwd]: 3
// expect-stderr-nothing-else:

// case: an_event_needs_no_declaration
// command: corescope -q --replay r $SCRIPT
my:open { @[probe, args.path, arg0 == args.path] = count(); }
// expect: @[my:open, /no/such, true]: 3

// case: another_predicate_is_told_what_was_left_out
// command: corescope -q --replay r $SCRIPT
tracepoint:syscalls:sys_enter_openat { @ = count(); }
// expect: @: 6
// expect-stderr-contains: has only the firings of tracepoint:syscalls:sys_enter_openat that passed /pid == cpid && args.flags == 256/

// case: a_read_that_the_recorded_script_skipped_is_a_loss
// command: corescope -q --strict --replay r $SCRIPT
my:open { @[ustack] = count(); }
// expect-status: 3
// expect-stderr-contains: `ustack` was empty in 3 firings

// case: a_missing_probe
// command: corescope --replay r $SCRIPT
kprobe:vfs_read { @ = count(); }
// expect-error: `kprobe:vfs_read` was not recorded
// expect-stderr-count error: 1

// case: a_missing_stack
// command: corescope --replay r $SCRIPT
my:open { @[kstack] = count(); }
// expect-error: `kstack` was not recorded for my:open
// expect-stderr-contains: with --record
// expect-stderr-count error: 1

// case: a_kernel_pointer
// command: corescope --replay r $SCRIPT
begin { print("started"); }
my:open { @[curtask.real_parent.pid] = count(); }
// expect-error: `curtask.real_parent.pid` was not recorded
// expect-stderr-contains: put this read into an event of its own
// expect-absent: started

// case: a_listing_takes_a_probe's_short_name
// command: corescope --replay r -l t:syscalls:sys_enter_openat
// expect: tracepoint:syscalls:sys_enter_openat

// case: listing_and_describing
// command: corescope --replay r -lv; corescope --replay r --info
// expect: my:open
// expect: ustack ustack
// expect: tracepoint:syscalls:sys_enter_openat
// expect: only where /pid == cpid && args.flags == 256/
// expect-regex: ^  target +pid \d+ \(.*opener --times 3
// expect-regex: ^  my:open +6$
// expect-regex: ^  started +20\d\d-
// expect: Losses
// expect: none

// case: another_target
// command: corescope --replay r -p 1 $SCRIPT
my:open { @ = count(); }
// expect-error: has a target of its own
