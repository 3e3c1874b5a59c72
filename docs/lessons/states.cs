enum State { Running, Queued, Sleeping }

thread:woken   /args.name == "duty_cycle"/ { @time = dwell(Queued); }
thread:on_cpu  /args.name == "duty_cycle"/ { @time = dwell(Running); }
thread:off_cpu /args.name == "duty_cycle"/ { @time = dwell(args.is_runnable ? Queued : Sleeping); }
thread:ended   /args.name == "duty_cycle"/ { exit(); }
