#!/usr/bin/env corescope
// Looks at a sick machine for ten seconds, and says what is wrong, who is involved and what to run next.
//
// It looks at CPUs and their queues, CPU quotas, disks, memory, TCP, failing system calls, blocked threads
// and short-lived processes. The CPUs are sampled, and the rest is counted. Each finding has a weight from
// 1 to 100, which puts lost work before slow work, and a cause before its symptoms.
//
//     sudo triage.cs
//     sudo triage.cs --duration 30 -p PID

/// Look for this many seconds.
option(-T) duration = 10.0, at_least(0.1);
/// Show this many findings.
option(-n) top = 6, at_least(1);
/// Watch every system call, even if they are so frequent that this slows the machine.
option every_call = false;

// No predicate here reads a map or calls one of these functions. That lets a recording be replayed with other options.
const period = (int64)(duration * 1e9);
interval:${period} { exit(); }

global @self, @cpus, @seconds, @findings, @unwatched;
begin { for ($_ : cpus()) { @cpus++; } }
// An iterator runs in corescope's own process. Unlike `begin`, it still gives that pid in a replay with other options.
iter:task { @self = pid; }

fn per_second($count) { return $count / @seconds; }
fn share_of_run($ns) { return percent($ns, @seconds * 1e9); }

// Frequent system calls are watched only in slices of the run. `in_whole_run` scales up what those have shown.
slices:paused /!every_call/ { @unwatched += args.took; }
fn watched_share() { return 100 - share_of_run(@unwatched); }
fn in_whole_run($amount) { return 100 * $amount / watched_share(); }
fn at_least() { return @unwatched > 0 ? "at least " : ""; }

// A finding weighs `$least`, and up to 50 more as `$share` goes from 0 to 100.
fn find($kind, $least, $share, $name, $pid, $what, $next) {
  @findings[len(@findings)] = (weight = min($least + (int64)(min($share, 100.0) / 2), 100), kind = $kind, name = $name,
                               pid = (uint32)$pid, what = $what, next = $next);
}

// ---- CPUs. A probe on each switch would cost too much, so a timer looks at what runs and what is queued.

const RATE = 99;
global @samples, @most_samples, @busy, @ran, @in_kernel, @waited, @queued, @in_the_way, @quota_user, @periods, @throttled;

// A virtual machine that is paused misses samples, so they are compared with those that a CPU really took.
profile:hz:${RATE} { @samples[cpu] = count(); }
fn share_of_cpu($samples) { return percent($samples, @most_samples); }

macro process(task) { (name = pcomm(task), pid = task_pid(task)) }

// A thread that has gone to sleep can stay in the queue for a while. One with SCHED_IDLE has asked to wait.
fn is_waiting($task) { return $task != curtask && $task.__state == 0 && $task.policy != 5 && !is_throttled($task); }

profile:hz:${RATE} /curtask.pid != 0/ {
  if (pid == @self) { return; }
  if (is_target(curtask)) {
    @busy = count();
    @ran[process(curtask), tid] = count();
    if (!usermode) { @in_kernel[tid] = count(); }
  }
  $task = first_queued(curtask);
  for ($_ : 0..64) {
    if ($task == 0) { break; }
    if (is_waiting($task) && is_target($task) && task_pid($task) != @self) {
      @waited[process($task)] = count();
      @queued[has_target ? 0 : cpu] = count();
      @in_the_way[process(curtask)] = count();
    }
    $task = next_queued($task);
  }
}

// The kernel counts a quota's periods, and those in which it ran out. The first and the last sample give the change.
profile:hz:${RATE} /is_target(curtask)/ {
  $group = curtask.sched_task_group;
  while ($group.parent != 0) {
    if ((int64)$group.cfs_bandwidth.quota != -1) {
      $cgroup = str($group.css.cgroup.kn.name, 80);
      $key = (id = $group.css.cgroup.kn.id, name = $cgroup);
      @quota_user[$key] = process(curtask);
      note_range(@periods, $key, $group.cfs_bandwidth.nr_periods);
      note_range(@throttled, $key, $group.cfs_bandwidth.nr_throttled);
    }
    $group = $group.parent;
  }
}

fn note_range(@range, $key, $value) {
  if (!has_key(@range, $key)) { @range[$key] = (first = $value, last = $value); }
  @range[$key].last = $value;
}
fn growth($range) { return $range.last - $range.first; }

fn judge_cpus() {
  for ($_, $samples : @samples by $samples desc limit 1) { @most_samples = $samples; }
  for ($_, $waits : @queued by $waits desc limit 1) {
    $queued = share_of_cpu($waits) / 100;
    if ($queued < 0.5) { break; }
    for ($hog, $_ : @in_the_way by @in_the_way[$hog] desc limit 1) {
      // The hog's own threads wait too, but another process that suffers says more.
      for ($victim, $samples : @waited by ($victim.pid != $hog.pid && $samples >= $waits / 20, $samples) desc limit 1) {
        find("cpu-queue", 25, min(10 * $queued, 50.0), $hog.name, $hog.pid,
             sprintf("holds a CPU while %.1f threads wait for it, among them %s (%d)", $queued, $victim.name, $victim.pid),
             sprintf("schedwhy.cs -p %d", $victim.pid));
      }
    }
  }
  for ($thread, $samples : @ran by $samples desc limit 2) {
    if (share_of_cpu($samples) < 85 || $samples < 20) { break; }
    find("cpu-bound", 10, 20, $thread.0.name, $thread.0.pid,
         sprintf("has a thread that uses %.0f%% of a CPU, %.0f%% of that in the kernel",
                 min(share_of_cpu($samples), 100.0), percent(@in_kernel[$thread.1], $samples)),
         sprintf("profile.cs -p %d", $thread.0.pid));
  }
  for ($group, $user : @quota_user by growth(@throttled[$group]) desc limit 2) {
    $share = percent(growth(@throttled[$group]), max(growth(@periods[$group]), 10 * @seconds));
    if ($share < 10) { break; }
    find("throttled", 35, $share, $user.name, $user.pid,
         sprintf("ran out of the CPU quota of the cgroup %s in %d of %d periods",
                 $group.name, growth(@throttled[$group]), growth(@periods[$group])),
         sprintf("schedwhy.cs -p %d", $user.pid));
  }
}

// ---- Blocked threads. Those that are in an uninterruptible wait at the start are looked at again and again.

global @blocked, @last_look, @looks, @still_blocked;

// Idle threads of the kernel have TASK_NOLOAD too.
fn is_blocked($task) { return ($task.__state & 0x402) == 2; }

iter:task /is_target(ctx.task)/ {
  if (!is_blocked(ctx.task) || len(@blocked) >= 200) { return; }
  @blocked[task_tid(ctx.task)] = (owner = process(ctx.task), task = ctx.task, is_io = ctx.task.in_iowait != 0);
}

// Whichever CPU comes first takes the look.
profile:hz:${RATE} {
  if (nsecs - @last_look < 200ms) { return; }
  @last_look = nsecs;
  for ($tid, $thread : @blocked) {
    @looks[$tid]++;
    if (task_tid($thread.task) == $tid && is_blocked($thread.task)) { @still_blocked[$tid]++; }
  }
}

fn judge_blocked_threads() {
  for ($tid, $looks : @still_blocked by ($looks, $tid) desc limit 2) {
    $share = percent($looks, @looks[$tid]);
    if (@looks[$tid] < 4 || $share < 80) { break; }
    $thread = @blocked[$tid];
    find("blocked", 25, 20, $thread.owner.name, $thread.owner.pid,
         sprintf("has a thread in an uninterruptible wait%s, %.0f%% of the time", $thread.is_io ? " for I/O" : "", $share),
         sprintf("offcputime.cs -L %d", $tid));
  }
}

// ---- Disks.

global @disk_time, @disk_user, @disk_errors;

disk:completed {
  @disk_time[args.disk] = stats(args.queued + args.took);
  @disk_user[args.disk, (name = args.name, pid = args.pid)] = sum(args.queued + args.took);
  if (args.has_failed && args.operation != "other") { @disk_errors[args.disk] = count(); }
}

fn judge_disks() {
  for ($disk, $time : @disk_time by $time.total desc) {
    $in_flight = share_of_run($time.total) / 100;
    $is_slow = $time.average >= 25ms && $in_flight >= 0.2;
    for ($key, $_ : @disk_user[$disk] by @disk_user[$key] desc limit 1) {
      $what = sprintf("%s: %.0f requests a second, of %s each", $disk, per_second($time.count), duration($time.average));
      $next = sprintf("biosnoop.cs -d %s", $disk);
      if (@disk_errors[$disk] > 0) {
        find("disk-errors", 90, 0, $key.1.name, $key.1.pid, sprintf("uses %s, where %d requests failed", $disk, @disk_errors[$disk]), $next);
      } else if ($is_slow) {
        find("disk-slow", 40, 50 * $in_flight, $key.1.name, $key.1.pid, concat("waits most for the slow disk ", $what), $next);
      } else if ($in_flight >= 0.8) {
        find("disk-busy", 35, 10 * $in_flight, $key.1.name, $key.1.pid, concat("is the main user of the busy disk ", $what), "biotop.cs");
      }
    }
  }
}

// ---- Memory.

global @reclaim, @faults, @oom_kills;

memory:reclaimed { @reclaim[(name = args.name, pid = args.pid, is_cgroup = args.is_cgroup)] = stats(args.took); }
memory:major_fault { @faults[(name = args.name, pid = args.pid)] = stats(args.took); }
memory:oom_kill { @oom_kills[(name = args.name, pid = args.pid, cgroup = args.cgroup)] = max(args.bytes); }

fn judge_memory() {
  for ($victim, $bytes : @oom_kills by $bytes desc limit 2) {
    find("oom-kill", 100, 0, $victim.name, $victim.pid,
         sprintf("was killed for lack of memory, with %s in the cgroup %s", size($bytes), $victim.cgroup), "oomkill.cs");
  }
  for ($who, $time : @reclaim by $time.total desc limit 1) {
    if (share_of_run($time.total) < 5) { break; }
    find("memory", 55, share_of_run($time.total), $who.name, $who.pid,
         sprintf("spends %.0f%% of the time freeing memory, since %s", share_of_run($time.total),
                 $who.is_cgroup ? "its cgroup is at its limit" : "the machine is short of it"),
         sprintf("memleak.cs -p %d", $who.pid));
  }
  for ($who, $time : @faults by $time.total desc limit 1) {
    if (share_of_run($time.total) < 20) { break; }
    find("paging", 45, share_of_run($time.total), $who.name, $who.pid,
         sprintf("spends %.0f%% of the time waiting for pages from a disk or swap, in %d faults", share_of_run($time.total), $time.count),
         "cachestat.cs");
  }
}

// ---- TCP.

global @retransmits, @lossy_owner, @failed_connects, @connector, @full_queues, @accepts, @slow_accepts;

// A busy connection always loses a little, and mends that without a pause. A timeout stalls it.
fn is_lossy($socket) { return 50 * $socket.total_retrans >= $socket.segs_out; }

tcp:retransmitted {
  if (args.cause != "timeout" && !is_lossy((struct tcp_sock *)args.socket)) { return; }
  @retransmits[args.name, args.remote] = sum(args.segments);
  @lossy_owner[args.name, args.remote] = args.pid;
}

// A program that tries several addresses at once cancels the slower attempts.
tcp:failed /args.error != 125 || args.took >= 500ms/ {
  $key = (name = args.name, remote = args.remote, port = args.remote_port, error = args.error);
  @failed_connects[$key] = count();
  @connector[$key] = args.pid;
}

tcp:queue_full { @full_queues[(name = args.name, pid = args.pid, port = args.local_port, length = args.length)] = count(); }
tcp:accepted {
  @accepts[args.local_port] = count();
  if (args.waited >= 100ms) { @slow_accepts[(name = args.name, pid = args.pid, port = args.local_port)] = stats(args.waited); }
}

fn judge_tcp() {
  for ($key, $segments : @retransmits by $segments desc limit 2) {
    if ($segments < 3 || per_second($segments) < 0.5) { break; }
    find("retransmits", 40, per_second($segments), $key.0, @lossy_owner[$key],
         sprintf("had to send %d TCP segments to %s again", $segments, $key.1), "tcpretrans.cs");
  }
  for ($key, $times : @failed_connects by $times desc limit 2) {
    if ($times < 3 || per_second($times) < 0.5) { break; }
    find("connect-fails", 50, per_second($times), $key.name, @connector[$key],
         sprintf("failed %d times to connect to %s port %d, with %s", $times, $key.remote, $key.port, errno_name($key.error)),
         "tcpconnect.cs --failed");
  }
  for ($server, $times : @full_queues by $times desc limit 2) {
    if ($server.length < 2 && @accepts[$server.port] > 0) { continue; }  // a backlog of 0 is full with every connection
    find("accept-queue", 60, per_second($times), $server.name, $server.pid,
         sprintf("has let %d connections fill its queue on port %d, so new ones are dropped", $server.length, $server.port),
         sprintf("offcputime.cs -p %d", $server.pid));
  }
  for ($server, $waits : @slow_accepts by $waits.total desc limit 1) {
    $share = share_of_run(in_whole_run($waits.total));
    if ($share < 20) { break; }
    find("accept-slow", 35, $share / 10, $server.name, $server.pid,
         sprintf("let %s%d connections to port %d wait %s each", at_least(), $waits.count, $server.port, duration($waits.average)),
         sprintf("tcpaccept.cs -P %d", $server.port));
  }
}

// ---- Failing system calls.

global @failures, @failer;

// These say "not now": EINTR, EAGAIN, ETIME, ETIMEDOUT, EINPROGRESS, and the kernel's own for a restart.
fn is_routine($error) { return $error == 4 || $error == 11 || $error == 62 || $error == 110 || $error == 115 || $error >= 512; }
fn is_fork($call) { return $call == syscall_number("clone") || $call == syscall_number("clone3"); }

rawtracepoint:sys_exit /args.ret < 0 && args.ret >= -4095/ {
  $error = -args.ret;
  $call = current_syscall;
  $is_out_of_tasks = $error == 11 && is_fork($call);
  if ((is_routine($error) && !$is_out_of_tasks) || $call < 0 || in_32_bit_call() || pid == @self || !is_target(curtask)) { return; }
  $key = (name = pcomm, call = $call, error = $error);
  @failures[$key] = count();
  @failer[$key] = pid;
}

// Healthy programs fail many calls, as when they search for a file. Few errors mean trouble at any rate.
fn is_grave($key) { return regex_match(errno_name($key.error), "^E(MFILE|NFILE|NOSPC|DQUOT|FBIG|ROFS|IO|STALE|NOMEM|NOBUFS|AGAIN)$"); }
fn is_denial($key) { return regex_match(errno_name($key.error), "^E(ACCES|PERM)$"); }

fn judge_system_calls() {
  for ($key, $times : @failures by (is_grave($key), $times) desc) {
    $rate = per_second(in_whole_run($times));
    $is_too_often = is_grave($key) ? in_whole_run($times) >= 3 : $rate >= (is_denial($key) ? 20 : 500);
    if (!$is_too_often || errno_name($key.error) == "ECONNREFUSED") { continue; }
    find("failing-calls", is_grave($key) ? 80 : 30, is_grave($key) ? 0 : $rate / 1000, $key.name, @failer[$key],
         sprintf("failed %s%d calls of %s with %s (%s)", at_least(), $times, syscall_name($key.call), errno_name($key.error),
                 strerror($key.error)),
         sprintf("strace.cs --failed -p %d", @failer[$key]));
  }
}

// ---- Processes that end.

global @short_lived, @short_names, @crashes, @crasher;

// SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS.
fn is_crash($signal) { return $signal == 4 || ($signal >= 6 && $signal <= 8) || $signal == 11 || $signal == 31; }

process:ended {
  if (!is_crash(args.signal)) { return; }
  @crashes[args.name, args.signal] = count();
  @crasher[args.name, args.signal] = args.pid;
}

process:ended /(curtask.flags & 0x200000) == 0/ {  // PF_KTHREAD
  if (nsecs(monotonic) - curtask.group_leader.start_time < 1s) {
    @short_lived[process(curtask.real_parent)] = stats(args.status != 0);
    @short_names[process(curtask.real_parent), args.name] = count();
  }
}

fn judge_processes() {
  for ($key, $times : @crashes by $times desc limit 2) {
    find("crash", 85, $times, $key.0, @crasher[$key], sprintf("was killed by %s, %d in all", signal_name($key.1), $times), "exitsnoop.cs");
  }
  for ($parent, $ends : @short_lived by $ends.count desc limit 1) {
    $keeps_failing = $ends.total >= 5 && per_second($ends.total) >= 2 && $ends.total >= 0.4 * $ends.count;
    if (per_second($ends.count) < 10 && !$keeps_failing) { break; }
    for ($key, $_ : @short_names[$parent] by @short_names[$key] desc limit 1) {
      find("short-lived", 40, per_second($ends.count) / 10, $parent.name, $parent.pid,
           sprintf("started %d processes that ended within a second, most often %s; %d failed", $ends.count, $key.1, $ends.total),
           sprintf("execsnoop.cs -p %d", $parent.pid));
    }
  }
}

// ---- The report.

end {
  @seconds = elapsed / 1.0e9;
  judge_cpus();
  judge_blocked_threads();
  judge_disks();
  judge_memory();
  judge_tcp();
  judge_system_calls();
  judge_processes();

  row("In {seconds:%.1f} s, {busy_cpus:%.1f} of {cpus:%d} CPUs were busy. {verdict:%s}{findings}\n",
      @seconds, share_of_cpu(@busy) / 100, @cpus,
      len(@findings) == 0 ? "Healthy: nothing stands out." : "Findings, the weightiest first:", len(@findings));
  for ($_, $it : @findings by $it.weight desc limit top) {
    row("{weight:%3d}  {kind:%-13s} {name:%s} ({pid:%d})\n     {finding:%s}\n     next: {next:%s}",
        $it.weight, $it.kind, $it.name, $it.pid, $it.what, $it.next);
  }
  if (@unwatched > 0) {
    row("System calls were so frequent that they were watched for {watched_percent:%.0f}%% of the time; --every-call sees rare failures too.",
        watched_share());
  }
  if (len(@findings) > top) { notef("There are %d more findings; -n shows them.", len(@findings) - top); }
}
