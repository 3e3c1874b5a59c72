// Each mistake with an event gets one message, with the way out.
event shop:sale(amount, who);

// case: a_misspelt_event
thread:oncpu { @ = count(); }
// expect-error: no event matches `thread:oncpu`
// expect-stderr-contains: did you mean `thread:on_cpu`

// case: an_unknown_event_of_a_known_family
process:flies_away {}
// expect-error: no event matches
// expect-stderr-regex: there are: .*process:exec

// case: firing_what_is_not_declared
begin { fire bank:run(); }
// expect-error: no event matches `bank:run`
// expect-stderr-contains: declare it with `event`

// case: the_wrong_number_of_arguments
begin { fire shop:sale(1); }
// expect-error: `shop:sale` does not take these arguments
// expect-stderr-contains: it is shop:sale(amount, who)

// case: a_misspelt_argument_is_reported_once
// needs: root
thread:on_cpu { print(args.nmae); }
// expect-error: thread:on_cpu has no argument `nmae`
// expect-stderr-contains: did you mean `name`
// expect-stderr-count error: 1

// case: an_argument_of_the_wrong_type
event shop:refund(amount: uint64);
begin { fire shop:refund("ten"); }
shop:refund { print(args.amount); }
// expect-status: 1
// expect-stderr-regex: :\d+:\d+: error: .*string
// expect-stderr-contains: fire shop:refund("ten")

// case: an_event_that_fires_itself
event shop:refund(amount);
begin { fire shop:sale(1, ""); }
shop:sale { fire shop:refund(1); }
shop:refund { fire shop:sale(1, ""); }
// expect-error: fires itself
// expect-stderr-count error: 1

// case: an_event_that_nothing_fires
begin { exit(); }
shop:sale { print(1); }
// expect-stderr-contains: warning: nothing fires `shop:sale`

// case: declared_twice
event shop:sale();
begin {}
// expect-error: `shop:sale` is declared twice

// case: the_family_is_a_kind_of_probe
event kprobe:sale();
begin {}
// expect-error: `kprobe` is a kind of probe
// expect-stderr-contains: begin the event's name with another word

// case: an_argument_with_a_sigil
event shop:refund($amount);
begin {}
// expect-error: cannot be called `$amount`
// expect-stderr-contains: args.amount

// case: firing_a_library_s_event_is_no_mistake
begin { fire cpu:offline(7); }
cpu:offline /args.cpu == 7/ { print("offline"); exit(); }
// needs: root
// expect: offline

// case: what_a_recording_lacks
// flags: --replay recordings/workloads.dat
process:ended { print(args.status); }
// expect-error: does not say how a process ended
// expect-stderr-contains: print(args.status)
