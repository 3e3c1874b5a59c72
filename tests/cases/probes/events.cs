// Sampling, counters, watchpoints, iterators and signals.
// needs: root

// case: software_event
// The workload starts pinned, or the scheduler of a busy machine would add moves of its own.
// command: taskset -c 0 corescope "$SCRIPT" -c 'migrator --moves 20'
// needs: two-cpus
software:cpu-migrations:1 /pid == cpid/ { @moves = count(); }
// expect: @moves: 20

// case: one_in_so_many
// workload: watched --cpu 0 --pages 5000
software:page-faults:100 /pid == cpid/ { @samples = count(); }
// expect-range @samples: 40..65

// case: watchpoint_in_a_process
// workload: watched --writes 25
watchpoint:0x10000000:8:w { @writes = count(); }
// expect: @writes: 25

// case: open_files
// target: sleeper --times 1
iter:task_file /ctx.task.tgid == target && ctx.fd < 3/ { @files = count(); }
// expect: @files: 3

// case: mappings
// target: sleeper --times 1
iter:task_vma /ctx.task.tgid == target/ {
  if (ctx.vma.vm_start <= ctx.task.mm.start_code && ctx.task.mm.start_code < ctx.vma.vm_end) {
    @code = count();
  }
}
// expect: @code: 1

// case: signal
// during: kill -USR1 "$TRACER"; sleep 0.5
self:signal:SIGUSR1 { print("got it"); }
// expect: got it

// case: counter_names
// needs: tsc-counter
begin {
  print((has_counter("msr/tsc/"), has_counter("tsc"), has_counter("msr/event=0/"), has_counter("cs")));
  print((has_counter("msr/nothing/"), has_counter("nothing"), has_counter("")));
}
// expect: (true, true, true, true)
// expect: (false, false, false)

// case: the_tsc_counts_at_its_frequency
// needs: tsc-counter
// flags: --duration 0.5
profile:hz:50 /cpu == 0/ {
  if (@first_time == 0) { @first_time = nsecs; @first = counter("msr/tsc/"); }
  @ticks = counter("msr/tsc/") - @first;
  @time = nsecs - @first_time;
}
end { printf("permille: %.0f\n", 1000.0 * @ticks / @time / tsc_ghz); }
// expect-range permille: 990..1010
