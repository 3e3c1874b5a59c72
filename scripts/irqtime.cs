#!/usr/bin/env corescope
// Shows how much time the CPUs spend in each hard and soft interrupt.
//
// That time is taken from whichever thread was running, and most kernels book it only roughly. With
// a target, this shows the interrupts that came while the target was on a CPU.
//
//     sudo irqtime.cs -i 1 --per-cpu
//     sudo irqtime.cs --dist -p PID

/// Print and restart the report every so many seconds; with 0, only at the end.
option(-i) interval = 0, at_least(0);
/// Give each CPU rows of its own.
option(-C) per_cpu = false;
/// Show a histogram of each interrupt's nanoseconds, in place of the table.
option dist = false;

global @time, @longest, @nsecs, @since;

irq:handled {
  $irq = (kind = args.is_soft ? "soft" : "hard", name = args.name, number = args.number, cpu = per_cpu ? (int32)cpu : -1);
  if (dist) {
    @nsecs[per_cpu ? sprintf("%s on CPU %d", $irq.name, $irq.cpu) : $irq.name] = hist(args.took);
  } else {
    @time[$irq] = stats(args.took);
    @longest[$irq] = max(args.took);
  }
}

const columns = concat(per_cpu ? "{CPU:%3d} " : "{cpu}", "{KIND:%-4s} {irq}%4s {NAME:%-24s} {COUNT:%9d} {TOTAL ms:%10.3f} ",
                       "{MEAN us:%9.1f} {MAX us:%9.1f} {SHARE:%6.2f %%}");

fn report() {
  if (dist) { print(@nsecs); } else { heading(columns); }
  for ($irq, $time : @time by $time.total desc) {
    row(columns, $irq.cpu, $irq.kind, $irq.number, $irq.number < 0 ? "" : sprintf("%d", $irq.number), $irq.name, $time.count,
        $time.total / 1.0e6, $time.average / 1.0e3, @longest[$irq] / 1.0e3, percent($time.total, elapsed - @since));
  }
  clear(@time); clear(@longest); clear(@nsecs);
  @since = elapsed;
}

interval:s:${interval} /interval > 0/ { report(); }
end { report(); }
