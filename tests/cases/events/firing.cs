// `event` and `fire`: which blocks run, in what order, and with what.
/// A customer has paid.
event shop:sale(amount, who);
event shop:refund(amount: uint8);

// case: blocks_run_in_their_order_and_in_the_same_firing
shop:sale /args.amount > 100/ { printf("large %d\n", args.amount); }
begin { print("before"); fire shop:sale(5, "ann"); fire shop:sale(500, "bob"); print("after"); }
shop:sale { printf("%s paid %d\n", args.who, arg0); }
// expect: before
// expect: ann paid 5
// expect: large 500
// expect: bob paid 500
// expect: after

// case: return_ends_only_its_own_block
begin { fire shop:sale(1, "ann"); print("firer"); }
shop:sale { if (args.amount == 1) { return; } print("not reached"); }
shop:sale { print("second"); }
// expect: second
// expect: firer
// expect-absent: not reached

// case: a_wildcard_names_several_and_probe_tells_which
begin { fire shop:sale(1, "ann"); fire shop:refund(258); }
shop:* { print((probe, args)); }
// expect: (shop:sale, { .amount = 1, .who = ann })
// expect: (shop:refund, { .amount = 2 })

// case: an_argument_is_computed_once_and_only_if_it_is_read
begin { fire shop:sale(++@amounts, ++@whos); }
shop:sale { print(args.amount + args.amount); }
shop:sale { print(args.amount); }
// expect: 2
// expect: 1
// expect: @amounts: 1
// expect-absent: @whos

// case: blocks_have_variables_of_their_own
begin { $n = 1; for ($i : 0..2) { fire shop:sale($i, "ann"); } print($n); }
shop:sale { $n = args.amount + 10; print($n); }
// expect: 10
// expect: 11
// expect: 1

// case: a_block_or_a_function_fires_another_event
fn give_back($amount) { fire shop:refund($amount); }
begin { fire shop:sale(7, "ann"); }
shop:sale { give_back(args.amount + 1); }
shop:refund { print(args.amount); }
// expect: 8

// case: event_and_fire_are_still_names
fn fire($event) { return $event + 1; }
const event = 2;
begin { print(fire(event)); }
// expect: 3

// case: is_handled_and_has_probe
begin { print((is_handled("shop:sale"), is_handled("shop:refund"), is_handled("shop:*"))); fire shop:sale(1, ""); }
begin { print((has_probe("shop:refund"), has_probe("shop:theft"), has_probe("thread:on_cpu"))); }
shop:sale {}
shop:refund /false/ {}
// expect: (true, false, true)
// expect: (true, false, true)

// case: a_script_s_event_hides_the_library_s
event thread:ended(why);
begin { fire thread:ended("bored"); }
thread:ended { print(args.why); }
// expect: bored
// expect-stderr-contains: Attaching 1 probe.

// case: a_test_fires_events
// flags: --test
shop:sale { @total += args.amount; }
thread:on_cpu { @total += 1000; }
test:sums { fire shop:sale(2, ""); fire shop:sale(3, ""); assert(@total == 5, "wrong total"); }
// expect: 1 passed, 0 failed

// case: in_the_kernel_a_block_has_the_firer_s_thread_and_stack
// needs: root
// kernels: all
// flags: --strict
// workload: functions --calls 7
uprobe:functions:leaf /pid == cpid/ { fire shop:sale(3, comm); }
shop:sale { @sales[args.who, pid == cpid] = sum(args.amount); @stack[ustack(2)] = count(); }
// expect-regex: ^\s+middle\+\d+
// expect: @sales[functions, true]: 21

// case: a_probe_that_only_fires_what_nobody_names_is_not_looked_for
uprobe:/no/such/file:refund { fire shop:refund(arg0); }
begin { print("ran"); }
// expect: ran

// case: a_loss_has_its_time_and_strict_sees_it
// flags: --strict
begin { for ($i : 0..3) { lose("till_open", "the till was open", 2ms); } }
// expect-stderr-regex: :\d+: warning: 3 times, the till was open; up to 6\.000 ms are in doubt, or [\d.]+% of the run's length
// expect-status: 3

// case: a_loss_in_the_kernel_and_in_json
// needs: root
// flags: -f json
// workload: getppid --calls 5
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { lose("till_open", "the till was open"); }
// expect-regex: "events": 5, .*"cause": "till_open"

// case: firing_time_stands_still_and_dwell_shares_it
// needs: root
// workload: getppid --calls 100
enum State { In, Out }
global @time, @entered, @inside;
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @time[tid] = dwell(In); @entered = firing_time; }
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ { @inside += firing_time - @entered; @time[tid] = dwell(Out); }
interval:1h { delete(@time, 0); }
end { printf("differs by %d of %d\n", @time[cpid][In] - @inside, @inside > 0); }
// expect: differs by 0 of 1
