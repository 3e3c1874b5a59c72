// Probes follow CPUs that go offline and come online.
// needs: root

// case: gaps in the CPU numbers
// needs: guest
// command: cd /sys/devices/system/cpu
// command: trap 'echo 1 >cpu1/online; echo 0 >cpu2/online; echo 0 >cpu3/online' EXIT
// command: echo 1 >cpu2/online; echo 1 >cpu3/online; echo 0 >cpu1/online
// command: corescope "$SCRIPT" -c 'sh -c "getppid --cpu 2 --calls 20; getppid --cpu 3 --calls 30; spinner --cpu 3"'
tracepoint:syscalls:sys_enter_getppid /comm == "getppid"/ { @all = count(); @calls[cpu] = count(); }
profile:hz:49 /comm == "spinner" && cpu == 3/ { @samples = count(); }
// expect: @all: 50
// expect: @calls[2]: 20
// expect: @calls[3]: 30
// expect-range @samples: 10..

// case: a CPU is unplugged and plugged in again
// needs: guest
// during: getppid --cpu 1 --calls 10
// during: echo 0 >/sys/devices/system/cpu/cpu1/online
// during: echo 1 >/sys/devices/system/cpu/cpu1/online
// during: getppid --cpu 1 --calls 10
// during: spinner --cpu 1 --ms 3000
tracepoint:syscalls:sys_enter_getppid /comm == "getppid"/ { @calls = count(); @replugged++; }
profile:hz:49 /comm == "spinner" && cpu == 1/ { @samples = count(); }
interval:ms:100 /@replugged == 20/ { @ticks = count(); }
// expect: @calls: 20
// expect-range @samples: 10..
// expect-range @ticks: 10..

// case: stacks_from_a_cpu_that_comes_online
// needs: guest
// during: echo 1 >/sys/devices/system/cpu/cpu2/online; taskset -c 2 functions --calls 1
// during: echo 0 >/sys/devices/system/cpu/cpu2/online
uprobe:functions:add { @[ustack(1), cpu] = count(); }
// expect: add+0
// expect: , 2]: 1

// case: a_cpu_whose_return_was_not_announced
// needs: guest
// command: mkfifo "$SCRATCH/notes"; corescope "$SCRIPT" 2>"$SCRATCH/notes" & tracer=$!
// command: exec 3<"$SCRATCH/notes"; read -r <&3; kill -STOP $tracer
// command: for _ in {1..1000}; do echo change >/sys/class/mem/null/uevent; done
// command: for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
// command: kill -CONT $tracer; spinner --cpu 1 --ms 2000; kill -TERM $tracer; wait $tracer
profile:hz:49 /comm == "spinner" && cpu == 1/ { @samples = count(); }
// expect-range @samples: 10..

// case: a counter that starts again gets a warning
// needs: guest
// command: . tests/cases/targets/data/targets.sh; trace corescope "$SCRIPT"
// command: echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online
// command: until grep -q 'starts from 0' $SCRATCH/err; do sleep 0.1; done; stop
profile:hz:9 { @[cpu] = counter("cpu-clock"); }
// expect-stderr-contains: CPU 1 was offline, so its counter `cpu-clock` starts from 0 again
