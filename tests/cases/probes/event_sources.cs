// Counters of a whole package, in a made-up /sys/bus/event_source/devices. The source `meter` has the
// type of the kernel's software events, so its `energy` is really the CPU's clock.
// needs: root two-cpus
// command: cd "$SCRATCH"; mkdir -p sources/meter/events
// command: (cd sources/meter; echo 1 >type; echo 1 >cpumask; cd events; echo config=0 >energy; echo 2.5e-10 >energy.scale; echo Joules >energy.unit)
// command: made_up() { unshare -m sh -c 'mount --bind sources /sys/bus/event_source/devices && exec "$@"' - "$@"; }

// case: a package is counted on one of its CPUs, and its unit is named
// command: made_up corescope --strict "$SCRIPT" -c "sh -c 'getppid --cpu 0 --calls 1; getppid --cpu 1 --calls 1'"
rawtracepoint:sched_process_exit /comm == "getppid"/ { @counts[cpu] = counter("meter/energy/") > 0; }
// expect: @counts[0]: false
// expect: @counts[1]: true
// expect-stderr-contains: `meter/energy/` is counted only on CPU 1, and is 0 on the others
// expect-stderr-contains: `meter/energy/` counts in steps of 2.5e-10 Joules

// case: it is sampled only there
// command: made_up corescope "$SCRIPT" -c "sh -c 'spinner --cpu 0 --ms 200 & spinner --cpu 1 --ms 200; wait'"
hardware:energy:1000000 { @samples[cpu] = count(); }
// expect-count ^@samples\[1\]: 1
// expect-absent: @samples[0]
// expect-stderr-contains: is counted only on CPU 1

// case: an event of several sources needs the name of one
// command: cp -r sources/meter sources/other; made_up corescope --check "$SCRIPT"
profile:hz:9 { @ = counter("energy"); }
// expect-error: `energy` is an event of 2 sources: meter other
// expect-stderr-contains: as in `meter/energy/`
