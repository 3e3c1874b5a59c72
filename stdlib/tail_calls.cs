// Return probes on functions whose tail calls are followed; see frontend/probes/user/return_plan.h. When
// `f` jumps to `g`, the probe on the jump marks the call. The probes on the exits of `g` fire for
// all of its callers, and run the block of `f` only for a marked call.

// By call, by block, and by the name that the block probes the function by. An exception leaves a
// mark behind, so a mark counts only while its return address is the one on the stack.
global @__marks;

// The stages of a mark. A jump that the loader has bound has the id of its flight as its stage.
macro __unmarked() { (uint64)0 }
macro __arrived() { (uint64)1 }
macro __jumping() { (uint64)2 }

// The loader may have bound a jump to code that has no probes, so each thread keeps its last such
// jump, its "flight", until that arrives. `calls` is the number of marks that were made for it.
global @__flights;

fn __lose_flight($flight) {
  for ($call : 0..$flight.calls) { __lose(return_unseen); }
}

// Gives the id of the flight. A flight that is still open from another jump has never arrived.
fn __depart($old_stage) {
  $flight = @__flights[tid];
  if ($flight.frame != (uint64)__caller_stack || $flight.id == $old_stage) {
    __lose_flight($flight);
    $flight = (id = (uint64)nsecs, frame = (uint64)__caller_stack, calls = 0);
  }
  $flight.calls++;
  @__flights[tid] = $flight;
  return $flight.id;
}

// Whether the flight is still open. If not, it has been counted as lost, and must not fire too.
fn __land($id) {
  $flight = @__flights[tid];
  if ($flight.id != $id) { return false; }
  if ($flight.calls > 1) { @__flights[tid].calls--; } else { delete(@__flights, tid); }
  return true;
}

rawtracepoint:sched_process_exit /has_key(@__flights, tid)/ {
  __lose_flight(@__flights[tid]);
  delete(@__flights, tid);
}

// A younger flight may be one that was under way when the probes stopped.
end {
  for ($thread, $flight : @__flights) {
    if (nsecs - $flight.id > 200ms) { __lose_flight($flight); }
  }
}

// Whether the instruction that fired belongs to a call of the probed function, given its mark's stage.
fn __is_marked_call($stage) {
  if ($stage == __unmarked() || (!__is(callee_entry) && !__is(circle_entry))) {
    return __is(shared_entry) || $stage == __arrived() || $stage == __jumping();
  }
  // An exception has ended the call that arrived here before, and this is a new one.
  if ($stage == __arrived()) { return __is(shared_entry) || !__is(runs_once); }
  $has_arrived = $stage == __jumping() || __land($stage);
  // Calls that lead round to the function itself all end by one return, which can fire only once.
  if ($has_arrived && __is(circle_entry)) { __lose(return_unseen); }
  return __is(shared_entry) || ($has_arrived && !__is(circle_entry));
}

// Whether a uretprobe's block runs.
fn __function_or_callee_returns($block) {
  $call = (call_id(), (uint64)$block << 32 | __hook_index);
  $mark = @__marks[$call];
  if ($mark.stage == __unmarked() && !__is(own_tail_call) && !__is(shared_entry)) {
    return __is(own_return) && __function_returns($block);
  }
  $return_address = (uint64)reg("ip");
  $is_ours = __is_marked_call($mark.return_address == $return_address ? $mark.stage : __unmarked());
  if (__is(own_return) || __is(callee_return) || !($is_ours || __is(own_tail_call))) {
    delete(@__marks, $call);
    return (__is(own_return) || ($is_ours && __is(callee_return))) && __function_returns($block);
  }
  $is_jump = __is(own_tail_call) || __is(callee_tail_call);
  $stage = __is(bound_by_loader) ? __depart($mark.stage) : $is_jump ? __jumping() : __arrived();
  @__marks[$call] = (stage = $stage, return_address = $return_address);
  return false;
}
