#!/usr/bin/env corescope
// Says why the slow requests of a program were slow.
//
// It splits each slow request's time into running and waiting. Where the request waited for another
// thread, it follows that thread through the same time, and so on down the chain.
//
// A request is one call of a function, or runs from one probe to another. With neither, it runs from
// a read on a client's socket to the next write on it, which needs no knowledge of the server.
//
//     sudo whyslow.cs -p PID --ms 20
//     sudo whyslow.cs -b ./server parse_line -c ./server -f flamegraph -o slow.svg

config = { limit_to_command = true; stack_mode = perf; max_strlen = 32768 }

/// A request is slow if it takes this many milliseconds.
option ms = 10.0, at_least(0.01);
/// The program or library that has FUNCTION.
option(-b) binary = "";
/// The function of which one call is a request.
argument function = "";
/// The probe at which a request starts, such as usdt:postgres:query__start.
option from = "";
/// The probe at which it ends, in the same thread.
option to = "";
/// Label each request with this argument of its first probe, which is a string.
option label = "", one_of("arg0", "arg1", "arg2", "arg3", "arg4", "arg5");
/// The same, for a number.
option id = "", one_of("arg0", "arg1", "arg2", "arg3", "arg4", "arg5");
/// Show this many of the slowest requests in detail.
option(-n) top = 3, at_least(0);
/// Show this many frames of each stack.
option(-s) frames = 5, at_least(1), at_most(100);

const slow = (uint64)(ms * 1ms);
const by_call = binary != "" && function != "";
const by_probes = from != "" && to != "";
const is_unnamed = binary == "" && function == "" && from == "" && to == "";

// A replay has its requests in the file, however they were named. `replaying` cannot tell, since a recording
// keeps the answer that it gave. It keeps none to a question that is asked with a variable.
fn can_attach($probe) { return has_probe($probe); }
const by_socket = is_unnamed && can_attach("tracepoint:syscalls:sys_enter_write");

begin {
  if ((binary == "") != (function == "")) { usage("name both the binary and its function, as in -b ./server handle"); }
  if ((from == "") != (to == "")) { usage("--from and --to go together"); }
  if (by_call && by_probes) { usage("name a function, or --from and --to, but not both"); }
  if (by_socket && (label != "" || id != "")) { usage("--label and --id need a function, or --from"); }
  if (by_socket && !has_target) { usage("name a server with -p PID, -c CMD or --cgroup"); }
}

// ---- What a request is. Each becomes a span, which the library times and, if it was slow, explains.

global @labels;  // by tid

fn argument_named($name) {
  return $name == "arg0" ? (int64)arg0 : $name == "arg1" ? (int64)arg1 : $name == "arg2" ? (int64)arg2 :
         $name == "arg3" ? (int64)arg3 : $name == "arg4" ? (int64)arg4 : (int64)arg5;
}

const has_label = label != "" || id != "";

fn start_request($key) {
  if (has_label) {
    @labels[tid] = (text = label != "" ? str(argument_named(label), 100) : "",
                    has_number = id != "", number = id != "" ? argument_named(id) : 0);
  }
  start_span($key, slow);
}

fn end_request($key) { end_span($key, has_label ? @labels[tid] : (text = "", has_number = false, number = 0)); }

// The last part of `call_id` is the place of the call's frame, and the others say whose frame it is.
fn key_of($call) { return $call.3 ^ $call.2 << 20 ^ (uint64)$call.0 << 42; }

uprobe:${binary}:${function} /by_call && is_target(curtask)/ { start_request(key_of(call_id)); }
uretprobe:${binary}:${function} /by_call && is_target(curtask)/ { end_request(key_of(call_id)); }

// With one probe for both, each firing ends a request and starts the next.
${to} /by_probes && is_target(curtask)/ { end_request(tid(init)); }
${from} /by_probes && is_target(curtask)/ { start_request(tid(init)); }

server:received /by_socket && !has_span(args.socket)/ { start_request(args.socket); }
server:replying /by_socket/ { end_request(args.socket); }
server:closing /by_socket/ { cancel_span(args.socket); }

// ---- Collecting. Probes only store the parts, since naming stacks is work for user space.

global @request_usecs, @slow_requests, @shared_requests;
global @new_parts, @new_requests;

span:ended {
  @request_usecs = hist(args.took / 1us);
  if (args.took >= slow) { @slow_requests = count(); }
  if (args.is_shared) { @shared_requests = count(); }
}

span:part { @new_parts[args.span, args.index] = args; }

span:explained {
  @new_requests[args.span] = args;
  snapshot();
}

// ---- Words for stacks. A stack becomes a line for each frame, the innermost first.

// The frames of the C library and the like only say how a thread waits, and not why. So do these functions.
const SYSTEM_FILES = "libc[.-]|libpthread|libstdc\\+\\+|ld-musl|vdso|/(threading|socket|queue|selectors|ssl)\\.py";
const WAITING_FUNCTIONS = "std::|runtime\\.|WaitEventSet|WaitLatch|ProcSleep|WaitOnLock|LockAcquire|PGSemaphore";

// A frame comes as "\t7f3a1c2 parse+13 (/srv/shop)\n". This takes out those that match.
fn without_frames($lines, $pattern) { return regex_replace($lines, sprintf("\t[^\n]*(%s)[^\n]*\n", $pattern), ""); }

// The program's own frames, as "parse" or "parse@shop.py:7". In Python those are the Python functions.
fn own_frames($text) {
  $lines = without_frames($text, sprintf("%s|[0-9a-f] (%s|_start\\+|\\[incomplete|0x)", SYSTEM_FILES, WAITING_FUNCTIONS));
  if (regex_match($lines, "@[^\n]*\\.py:")) { $lines = regex_replace($lines, "\t[^@\n]*\n", ""); }
  $named = without_frames($lines, "0x[0-9a-f]+ \\(");
  if (regex_match($named, "\t")) { $lines = $named; }
  $lines = regex_replace($lines, "\t[0-9a-f]+ ([^\n]*) \\([^\n]*\n", "\\1\n");
  return regex_replace(regex_replace($lines, "^\n|\t[^\n]*\n", ""), "\\+[0-9]+(\n)|(@)[^\n]*/", "\\1\\2");
}

global @known_frames;  // by the text of a stack

fn frames_of($stack) {
  $text = str($stack);
  if (len(@known_frames) > 1000) { clear(@known_frames); }
  if (!has_key(@known_frames, $text)) { @known_frames[$text] = own_frames($text); }
  return @known_frames[$text];
}

fn first_line($lines) { return regex_group($lines, "^[^\n]*", 0); }
fn other_lines($lines) { return substr($lines, len(first_line($lines)) + 1, len($lines)); }

fn in_one_line($lines) {
  $first = regex_group($lines, sprintf("^([^\n]*\n){1,%d}", frames), 0);
  return regex_replace(regex_replace($first, "\n$", ""), "\n", " < ");
}

// ---- Words for parts.

// What a thread was doing, in words that can follow "which was".
fn doing_of($part) {
  $activity = $part.activity;
  $kernel = str($part.kernel_stack);
  $is_fault = regex_match($kernel, "handle_mm_fault|page_fault|do_mem_abort");
  if ($activity == OnCpu && regex_match($kernel, "try_to_free_[a-z_]*pages")) { return "reclaiming memory"; }
  if ($activity == OnCpu) { return $is_fault ? "in page faults" : "on a CPU"; }
  if ($activity == ForThread) { return "waiting"; }
  if ($activity == ForCpu) { return "waiting for a CPU"; }
  if ($activity == HoldingCpu) { return "holding the CPU"; }
  if ($activity == ForQuota) { return "throttled by a cgroup's CPU quota"; }
  if ($activity == ForBudget) { return "throttled by a real-time budget"; }
  if ($activity == ForDisk) { return $is_fault ? "waiting for a disk in page faults" : "waiting for a disk"; }
  if ($activity == ForMemory) { return "waiting for memory to be reclaimed"; }
  if ($activity == ForTimer) { return "sleeping"; }
  if ($activity == ForNetwork) {
    $peer = regex_group(str($part.peer), ".*:[0-9]+$", 0);
    return str(sprintf("waiting for the network peer %s (not followed)", $peer ?: "of a socket"));
  }
  if ($activity == ForInterrupt) { return "waiting for an interrupt"; }
  if ($activity == ForContinue) { return "stopped"; }
  if ($activity == NotWatched) { return "not being watched yet"; }
  if ($activity == Forgotten) { return "further back than the history reaches"; }
  if ($activity == LeftOut) { return "beyond the limits of one explanation"; }
  return "in a wait whose end was not seen";
}

const INTERPRETER_LOCK = " on Python's interpreter lock";

// Only a lock in a global variable has a name. CPython keeps its own in _PyRuntime.
fn lock_of($part) {
  $name = str($part.lock);
  if ($name == "_PyRuntime") { return INTERPRETER_LOCK; }
  return regex_match($name, "0x") ? "" : concat(" on ", $name);
}

// A tab stands before a thread's id, so that a sentence can leave the ids out.
fn with_ids($text) { return regex_replace($text, "\t", " "); }
fn without_ids($text) { return regex_replace($text, "\t[0-9]+", ""); }

// A part's `place` is the system call that it was in, and then the program's frames.
fn in_words($part) {
  $frames = frames_of($part.user_stack);
  $call = $part.call >= 0 ? concat(syscall_name($part.call), "\n") : "";
  return (depth = $part.depth, start = $part.start, end = $part.end, ns = (int64)($part.end - $part.start),
          activity = $part.activity, tid = $part.tid, thread = str(sprintf("%s\t%d", $part.name, $part.tid)),
          doing = doing_of($part), lock = lock_of($part), place = concat($call, $frames),
          function = first_line($frames ?: $call), layer = ($part.user_stack, $part.kernel_stack));
}

// ---- Causes. A cause is the story of a chain of waits, down to a part that waited for no thread.

global @story_at;  // by depth, the story so far: "waiting in update for db 12, which was "
global @wait_at;   // by depth, the wait that is being followed: " in update"
global @share;     // by cause, its time in one request
global @causes;    // by cause, its time in each request of which it took a tenth, or enough to make it slow
global @wording;   // by cause, with the ids of its threads if those were always the same
global @places;    // by cause, and by place or holder of the CPU

fn note_wait($part, $waker) {
  // Any line of Python can wait for the interpreter lock, so none is named.
  $has_function = $part.function != "" && $part.lock != INTERPRETER_LOCK;
  $wait = concat($part.lock, $has_function ? concat(" in ", $part.function) : "");
  @wait_at[$part.depth] = $wait;
  // In a queue for a lock, each waiter is woken by the one before it. The story leaves those out.
  $first = $part.depth;
  while ($first > 0 && @wait_at[$first - 1] == $wait && regex_match($part.place, "^futex")) { $first--; }
  @story_at[$part.depth + 1] = str(sprintf("%swaiting%s for %s, which was ", @story_at[$first], $wait, $waker.thread));
}

fn note_cause($part) {
  $is_holder = $part.activity == HoldingCpu;
  $story = $is_holder ? concat(@story_at[$part.depth - 1], "waiting for a CPU") : concat(@story_at[$part.depth], $part.doing);
  $cause = without_ids($story);
  if (!has_key(@wording, $cause)) { @wording[$cause] = $story; }
  if (@wording[$cause] != $story) { @wording[$cause] = $cause; }
  $place = $is_holder ? with_ids($part.thread) : $part.place;
  if ($place != "") { @places[$cause, $place] += $part.ns; }
  if (!$is_holder) { @share[$cause] += $part.ns; }
}

// ---- The flame graph. Each followed thread is a layer on top of the wait for it.

global @layers;  // by depth. Of a deeper chain, the last layer has the thread at its end
const LAYERS = 6;

fn note_layer($part, $is_followed) {
  $depth = min($part.depth, LAYERS - 1);
  @layers[$depth] = (str(sprintf("%s: %s", without_ids($part.thread), $part.doing)), $part.layer);
  for ($deeper : $depth + 1..LAYERS) { delete(@layers, $deeper); }
  if (!$is_followed) { @nsecs[@layers[0], @layers[1], @layers[2], @layers[3], @layers[4], @layers[5]] = sum($part.ns); }
}

// ---- Adding up, while the run goes on, so that only the slowest requests need to be kept.

global @parts;      // by request and index
global @unread;     // the requests that have not been added up yet
global @slowest;    // those that are kept for the report
global @explained;  // how many have been added up

fn add_up($request) {
  @story_at[0] = "";
  for ($index : 0..$request.parts) {
    if (!has_key(@parts, $request.span, $index)) { continue; }  // the loss report has it
    $part = @parts[$request.span, $index];
    $next = @parts[$request.span, $index + 1];
    if ($part.activity == ForThread) { note_wait($part, $next); } else { note_cause($part); }
    if (has_profile) { note_layer($part, $next.depth > $part.depth); }
  }
  for ($cause, $ns : @share) {
    if ($ns >= min($request.took / 10, slow)) { @causes[$cause] = stats($ns); }
  }
  clear(@share);
  @explained++;
}

fn forget($request) {
  for ($index : 0..$request.parts) { delete(@parts, ($request.span, $index)); }
  delete(@slowest, $request.span);
}

interval:s:1, end {
  for ($key, $part : @new_parts) { @parts[$key] = in_words($part); }
  for ($span, $request : @new_requests) { @unread[$span] = $request; }
  clear(@new_parts);
  clear(@new_requests);
  for ($span, $request : @unread) {
    // The last parts of a request may be in the next window.
    if (probetype != "end" && !has_key(@parts, $span, $request.parts - 1)) { continue; }
    delete(@unread, $span);
    @slowest[$span] = $request;
    // A replay may be given a higher --ms than its recording.
    if ($request.took >= slow) { add_up($request); } else { forget($request); }
    if (len(@slowest) <= top) { continue; }
    for ($_, $quickest : @slowest by $quickest.took limit 1) { forget($quickest); }
  }
  if (has_profile) {
    print(@nsecs);
    clear(@nsecs);
  }
}

// ---- The report of one request: a tree, in which the rows under a row add up to it.

global @rows;         // by number. The request itself is row 0
global @row_numbers;  // by the row above, and by text
global @row_ns;       // by the row above, and by number
global @row_at;       // by depth, the row that parts of that depth go under

fn add_to_row($above, $what, $stack, $part) {
  if (!has_key(@row_numbers, $above, $what, $stack)) {
    $new = len(@rows) + 1;
    @row_numbers[$above, $what, $stack] = $new;
    @rows[$new] = (above = $above, what = $what, stack = $stack, tid = $part.tid);
  }
  $row = @row_numbers[$above, $what, $stack];
  @row_ns[$above, $row] += $part.ns;
  return $row;
}

fn add_to_tree($part, $next) {
  $what = $part.doing;
  if ($part.activity == HoldingCpu) { $what = concat("held by ", $part.thread); }
  if ($part.activity == ForThread) { $what = str(sprintf("waiting%s for %s", $part.lock, $next.thread)); }
  $stack = in_one_line($part.place);
  $is_running = $part.activity == OnCpu;
  $row = add_to_row(@row_at[$part.depth], with_ids($what), $is_running ? "" : $stack, $part);
  if ($is_running) { add_to_row($row, $stack != "" ? "" : "no stack was sampled", $stack, $part); }
  @row_at[$part.depth + 1] = $row;
}

fn print_row($request, $depth, $row, $ns) {
  row("{request}{depth}{tid}{ns}%9.2f ms {percent:%3.0f}%%  %*s{what:%s}%s{stack:%s}", $request.span, $depth, $row.tid, $ns,
      $ns / 1.0e6, percent($ns, $request.took), 2 * $depth, "", $row.what,
      $row.what != "" && $row.stack != "" ? ": " : "", $row.stack);
}

global @shown, @unshown_ns;  // by row: how many of the rows under it have been printed, and the time of the others

// The largest row under this one that is still to be printed, or 0. Five are shown, if they have 1% each.
fn next_row($above, $request) {
  for ($key, $ns : @row_ns[$above] by $ns desc limit 1) {
    if (@shown[$above] < 5 && $ns >= $request.took / 100) { return $key.1; }
  }
  return 0;
}

fn print_tree($request) {
  @unshown_ns[0] = (int64)$request.took;
  $here = 0;
  $depth = 0;
  while ($depth >= 0) {
    $row = next_row($here, $request);
    if ($row != 0) {
      $ns = @row_ns[$here, $row];
      delete(@row_ns, ($here, $row));
      print_row($request, $depth++, @rows[$row], $ns);
      @shown[$here]++;
      @unshown_ns[$here] -= $ns;
      @unshown_ns[$row] = $ns;
      $here = $row;
    } else {
      $has_rest = (@shown[$here] > 0 || $here == 0) && @unshown_ns[$here] >= $request.took / 200;
      if ($has_rest) { print_row($request, $depth, (what = "smaller parts", stack = "", tid = 0), @unshown_ns[$here]); }
      $here = @rows[$here].above;
      $depth--;
    }
  }
  clear(@rows);
  clear(@row_numbers);
  clear(@row_ns);
  clear(@shown);
}

// On the timeline, each request has a track for each of its threads, and an arrow for each wakeup.
fn track_of($request, $part) { return str(sprintf("request %d: %s", $request.span, with_ids($part.thread))); }

fn draw($request, $part, $next) {
  draw_slice(track_of($request, $part), $part.start, $part.end, $part.doing, in_one_line($part.place));
  if ($part.activity == ForThread) { draw_arrow(track_of($request, $next), $part.end, track_of($request, $part), $part.end); }
}

fn report($request) {
  $label = $request.label;
  row("\nRequest {request:%d} took {took_ns}%.2f ms in {name:%s} {tid:%d}, from {start:%s}%s{label:%s}", $request.span,
      $request.took, $request.took / 1.0e6, $request.name, $request.tid, strftime("%H:%M:%S.%f", $request.start),
      $label.has_number || $label.text != "" ? ": " : "",
      $label.has_number ? regex_replace(sprintf("%d %s", $label.number, $label.text), " $", "") : $label.text);
  for ($index : 0..$request.parts) {
    if (!has_key(@parts, $request.span, $index)) { continue; }
    $part = @parts[$request.span, $index];
    $next = @parts[$request.span, $index + 1];
    add_to_tree($part, $next);
    if (has_timeline) { draw($request, $part, $next); }
  }
  print_tree($request);
}

// ---- The sentences.

global @under;       // by frame, the time of one cause in the places that have it. All have the frame ""
global @counted_in;  // by frame, the last such place, so that recursion counts once

fn weigh_frames($cause) {
  clear(@under);
  clear(@counted_in);
  for ($key, $ns : @places[$cause]) {
    @under[""] += $ns;
    $lines = $key.1;
    while ($lines != "") {
      $frame = first_line($lines);
      if (@counted_in[$frame] != $key.1) { @under[$frame] += $ns; }
      @counted_in[$frame] = $key.1;
      $lines = other_lines($lines);
    }
  }
}

fn share_under($frame) { return percent(@under[$frame], @under[""]); }

// Names the longest holder of a CPU, or else the innermost frame that has two thirds of the cause's time.
fn where($cause) {
  $lines = "";
  for ($key, $ns : @places[$cause] by $ns desc limit 1) { $lines = $key.1; }
  if (regex_match($cause, "waiting for a CPU$")) { return $lines != "" ? concat(", held longest by ", $lines) : ""; }
  weigh_frames($cause);
  while ($lines != "" && share_under(first_line($lines)) < 67) { $lines = other_lines($lines); }
  if ($lines == "") { return ""; }
  $frame = first_line($lines);
  $caller = first_line(other_lines($lines));
  return str(sprintf("%s in %s%s", share_under($frame) < 90 ? ", mostly" : "", $frame,
                     $caller != "" && share_under($caller) >= 67 ? concat(", called by ", $caller) : ""));
}

fn conclude($cause, $time) {
  $story = with_ids(@wording[$cause]);
  $sentence = sprintf("%d of %d slow %s %s %.*f ms %s%s.", $time.count, @explained, @explained == 1 ? "request" : "requests",
                      $story ~ "waiting *" ? "waited" : "spent", $time.average < 10ms, $time.average / 1.0e6,
                      regex_replace($story, "^waiting ", ""), where($cause));
  row("{requests}{average_ns}{sentence:%s}", $time.count, $time.average, $sentence);
}

end /@request_usecs.count == 0/ { printf("No request was seen.\n"); }

end /@request_usecs.count > 0/ {
  print(@request_usecs);
  row("{slow:%d} of {requests:%d} requests took %g ms or more.", @slow_requests, @request_usecs.count, ms);
  if (@explained < @slow_requests) { row("Only {explained:%d} of those could be looked into.", @explained); }
  for ($_, $request : @slowest by $request.took desc) { report($request); }
  if (@shared_requests > 0) {
    row("\n{shared:%d} requests overlapped in one thread or moved between threads, as in an event loop or in Go. The parts\n"
        "of such a request are all that its last thread did in that time, for this request or for others.", @shared_requests);
  }
  if (traces_go && @explained > 0) {
    row("\n{note:%s}", "In Go, a wait in epoll_pwait or futex is an idle thread's. offcputime.cs shows what its goroutine waited for.");
  }
  if (len(@causes) > 0) { printf("\n"); }
  for ($cause, $time : @causes by $time.total desc limit 5) { conclude($cause, $time); }
}
