// Every shipped tool prints on its own recording what it has printed live. The replay has no capabilities.
// The cases in tools/ replay biotop.cs, cachestat.cs, fileslower.cs, oomkill.cs, triage.cs and whyslow.cs.
// With $KEPT_RECORDINGS, the files are kept there for a replay on another processor.
// needs: root
// timeout: 120
// command: tools=$PWD/scripts; cd $SCRATCH
// command: same() {
// command:   local tool=$tools/$1.cs command=$2; shift 2
// command:   corescope -q --record r $tool "$@" -c "$command" -o live >/dev/null 2>&1
// command:   setpriv --bounding-set=-all --inh-caps=-all corescope -q --replay r $tool "$@" 2>errors |
// command:     diff -I "${inexact:-no such line}" live - && echo "same ${tool##*/} $(grep -c . live)" || cat errors
// command:   [[ -z ${KEPT_RECORDINGS-} ]] || { echo "$@" >options; tar -cf $KEPT_RECORDINGS/${tool##*/}.tar r live options; }
// command: }

// case: of_the_scheduler
// command: for tool in schedule schedwhy runqlat offcputime; do same $tool 'sleeper --threads 2 --times 5'; done
// cputop.cs starts the clock of each CPU from user space, which a recording times only to microseconds.
// command: inexact='^CPU [0-9]\|^Total' same cputop 'sleeper --threads 2 --times 5'
// expect-count ^same \w+\.cs [1-9]: 5

// case: of_system_calls
// command: same syscount 'opener /no/such'; same opensnoop 'opener /no/such'; same execsnoop 'forker --children 2 -- /bin/true x'
// command: same lockwait 'contender --times 2 --ms 20'; same tpoint 'opener /no/such' -s sched:sched_process_exit
// command: same strace 'opener /no/such'
// expect-count ^same \w+\.cs [1-9]: 6

// case: of_samples_and_functions
// command: same profile 'spinner --ms 200'; same cpuwalk 'spinner --ms 200'
// command: same core_frequency 'spinner --ms 300' -s 20 --cycles cpu-clock --ref-cycles cpu-clock
// command: same funclatency 'getppid --calls 10' -b libc getppid; same memleak 'sleeper --threads 2 --times 1'
// expect-count ^same \w+\.cs [1-9]: 5

// case: of_processes_and_calls
// command: same exitsnoop 'forker --children 2' -t; same killsnoop "sh -c 'kill -0 \$\$; kill \$\$'" -s 0,TERM
// command: same runqslower 'sleeper --times 5' 0; same irqtime 'tcp_loopback'
// command: same funccount 'functions' -b functions '*a*'; same funcgraph 'functions --calls 2' -b functions run_round
// expect-count ^same \w+\.cs ([2-9]|\d\d): 6

// case: of_connections
// command: for tool in tcpconnect tcpaccept tcplife tcpretrans; do same $tool tcp_loopback; done; same tcptop tcp_loopback -i 0
// expect-count ^same \w+\.cs [1-9]: 5

// case: of_disks
// needs: guest
// kernels: one guest
// command: same biolatency 'disk_io --reads 10 /dev/vda'; same biosnoop 'disk_io --reads 10 /dev/vda'
// expect-count ^same \w+\.cs [1-9]: 2

// case: one_process_out_of_the_whole_machine
// command: sleeper --times 10000 & corescope -q $tools/record.cs --scheduler --record r --duration 0.3 2>/dev/null; kill $!
// command: corescope -q --replay r -p $! -e 'thread:found { @[args.name] = count(); }'
// expect-regex: ^@\[(sleeper|bash)\]: 1$
// expect-count ^@: 1

// case: record_cs_serves_the_others
// command: corescope -q --no-warnings $tools/record.cs --record r -c 'duty_cycle --ms 300 --percent 70'
// command: for tool in schedule schedwhy cputop runqlat profile offcputime; do
// command:   corescope -q --replay r $tools/$tool.cs >out && echo "ran $tool $(grep -c . out)"
// command: done
// expect-count ^ran \w+ [1-9]: 6
// expect-stderr-absent: the recording has only
// expect-stderr-absent: was empty

// case: the_schedulers_tracepoints_serve_its_tools
// Two threads sleep five times each, and -p finds both by their process.
// needs: guest
// kernels: one guest
// command: corescope $tools/record.cs --tracepoints --record r 2>banner & until grep -qs Attaching banner; do sleep 0.1; done
// command: sh -c 'echo $$ >pid; exec sleeper --threads 2 --times 5 --ms 200'; kill -INT $!; wait
// command: for tool in schedule schedwhy cputop runqlat; do corescope -q --replay r $tools/$tool.cs >out && echo "ran $tool $(grep -c . out)"; done
// command: corescope -q --replay r -p $(<pid) $SCRIPT
thread:woken /args.slept > 150ms && args.slept < 900ms/ { @naps[args.name] = count(); }
// expect-count ^ran \w+ [1-9]: 4
// expect-range @naps[sleeper]:: 10..11
// expect-count ^@: 1

// case: the_switches_alone_give_no_events_of_the_library
// needs: guest
// kernels: one guest
// command: corescope -q --record r --duration 0.3 -e 'tracepoint:sched:sched_switch {}' 2>/dev/null; corescope --replay r $SCRIPT
cpu:migration { @ = count(); }
// expect-stderr-contains: `cpu:migration` was not recorded
// expect-status: 1
