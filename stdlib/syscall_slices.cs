// Limits what the probes on the returns of system calls cost a busy machine.
//
// While any such probe is attached, every call on the machine takes the kernel's slow path, whatever the probe's
// predicate is. So the probes have to be removed, and a token bucket decides when. It fills at a steady rate, each
// call of the busiest CPU takes a token, and the probes are attached while it is not empty. A CPU that makes 100,000
// calls a second is thus watched for a tenth of the time, in slices of 20 ms.

/// Naming this event lets corescope remove the probes on `rawtracepoint:sys_exit`, so that they see about 10,000 calls
/// a second on the busiest CPU. It fires 50 times a second while they are removed, with the nanoseconds that they have missed.
/// Example: slices:paused { @unwatched_ns = sum(args.took); }
event slices:paused(took: int64);

const __TOKENS_A_SECOND = 10000;
const __BUCKET_SIZE = 20000;  // a burst of so many calls is seen whole

global @__returns, @__charged_returns, @__spent_tokens, @__last_refill;

rawtracepoint:sys_exit /!replaying/ { @__returns[cpu] = count(); }

interval:ms:20 /!replaying/ {
  $took = (int64)(elapsed - @__last_refill);
  @__last_refill += $took;
  if (@__spent_tokens > __BUCKET_SIZE) { fire slices:paused($took); }

  $most = (int64)0;
  for ($cpu, $returns : @__returns) {
    $most = max($most, (int64)($returns - @__charged_returns[$cpu]));
    @__charged_returns[$cpu] = (uint64)$returns;
  }
  $spent = @__spent_tokens + $most - $took * __TOKENS_A_SECOND / 1s;
  // A pause lasts at most half a second, however many calls the last slice has had.
  @__spent_tokens = min(max($spent, 0), __BUCKET_SIZE + __TOKENS_A_SECOND / 2);
  __watch_returns(@__spent_tokens <= __BUCKET_SIZE);
}
