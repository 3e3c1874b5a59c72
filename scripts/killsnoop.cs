#!/usr/bin/env corescope
// Prints each signal that a process sends, with its sender, its receiver and the result.
//
// This answers "who has killed my server?". With a target, it shows the signals that the target sends and
// those that it is sent. A signal to a process group gets a line for each receiver.
//
//     sudo killsnoop.cs -s TERM,KILL
//     sudo killsnoop.cs -p PID

/// Show only the calls that fail.
option failed = false;
/// Show only these signals: names or numbers, with commas between them.
option(-s) signals = "";

const columns = "{TIME:%-8s} {PID:%7d} {COMM:%-16s} {signal}{SIG:%-9s} {TPID:%7d} {TCOMM:%-16s} {RESULT:%s}";

global @is_wanted;

// A file of perf or trace-cmd has no time of day, so there the time is in seconds since its start.
macro now() { is_recorded("signal:signal_generate") ? sprintf("%.3f", elapsed / 1.0e9) : strftime("%H:%M:%S", nsecs) }

fn is_called($number, $word) {
  return $word == sprintf("%d", $number) || $word == signal_name($number) || concat("SIG", $word) == signal_name($number);
}

begin {
  $rest = signals;
  while ($rest != "") {
    $word = regex_replace($rest, ",.*", "");
    $rest = substr($rest, len($word) + 1, len($rest));
    $number = 0;
    while ($number <= 64 && !is_called($number, $word)) { $number++; }
    if ($number > 64 || $word == "" || $word == "SIG") { usage("there is no signal `%s`", $word); }
    @is_wanted[$number] = true;
  }
  heading(columns);
}

process:kill /(signals == "" || has_key(@is_wanted, args.signal)) && (!failed || args.error != 0)/ {
  row(columns, now, args.pid, args.name, args.signal,
      signal_name(args.signal) ?: sprintf("%d", args.signal), args.receiver, args.receiver_name,
      args.error == 0 ? "ok" : errno_name(args.error));
}
