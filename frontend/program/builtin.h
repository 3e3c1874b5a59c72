// The operations that the back ends implement by name. Everything else that a script can call is
// built from these, by stdlib/ or by a row of the checker's table. Operands and results:
#pragma once

namespace corescope {

enum class Builtin {
  // Both in the kernel and in user space.
  pid,  // the kernel's own number in a probe; getpid() in user space
  tid,
  uid,
  gid,
  cpu,
  comm,
  rand,
  clock,        // (constant CLOCK_MONOTONIC, CLOCK_BOOTTIME or CLOCK_TAI) -> nanoseconds
  elapsed,      // CLOCK_BOOTTIME since Control::start_time
  firing_time,  // the same, but read once for each firing
  unlikely,     // (boolean) -> the same. The branch that it leads to is compiled for size
  exit,         // (status): asks for the end of the run, and closes the gate
  lose,         // (constant Loss): counts it at this line
  script_loss,  // (constant index into Program::script_losses, nanoseconds in doubt)
  concat,       // (string, string) -> string; cut, marked and counted if the result's room is less
  substring,    // (string, start, length) -> string; both unsigned, and clamped to the text
  bytes_of,     // (array, string or buffer; length) -> its first bytes, as a buffer; clamped to its
                // size
  context_string,  // (offset, length) -> the string at that place in the tracepoint's record
  context_buffer,  // (offset, length) -> buffer; a length past the room is cut and counted

  // In the kernel. User space reaches them through a service.
  curtask,
  // (address) -> string. One that does not fit ends in Settings::cut_mark and is counted; an
  // unreadable one is `unreadable_mark` and is counted; address 0 gives "".
  // (address, length): at most `length` bytes, cut without a mark where `length` is the cause.
  read_string,
  read_buffer,  // (address, length) -> buffer; cut and counted past its room; empty if unreadable
  // (variable, offset, address or value, length, constant most, constant is_string) -> how many
  // bytes it has
  // read to that offset of the variable, with a string's NUL; negative if unreadable. Counts no
  // loss.
  read_into,
  // ([task]) -> array of uint64, zero after the last frame; a failure is counted. Only an iterator
  // may give a task, as a pointer that the verifier knows. Without one it is the current task.
  kernel_frames,
  user_frames,         // not all of them are addresses: see unwind_abi.h
  native_user_frames,  // the same, without the frames of interpreted code
  counter,  // (constant index into Program::counters) -> this CPU's count; a failure is counted
  helper,   // (constant helper number, up to five integers) -> the helper's result
  // The same, with the first argument passed as a pointer that the verifier knows: it is a
  // ContextAddress, or a Context, curtask or direct Load that is a pointer.
  pointer_helper,

  // In user space. The kernel reaches them through an output.
  printf,  // (constant format, arguments...), as are the next four
  errorf,  // to stderr, with the place in the script
  warnf,
  cat,
  system,
  usage,       // (constant format, arguments...): the message, the usage and exit status 2
  print,       // (value)
  row,         // (constant format, arguments..., constant list of their names, "" for none)
  table,       // (a map's entries, its name, the column to sort by, how many rows or 0 for all)
  time,        // (strftime format)
  join,        // (tuple of strings, how many of them there are, whether more followed, separator)
  percentile,  // (histogram, float percent) -> integer
  // (histogram) -> list of (int64 low, int64 high, uint64 count), from the first to the last bucket
  // that is not empty. A missing bound is INT64_MIN or INT64_MAX.
  buckets,
  tracepoints,        // (pattern) -> list of "category:name"
  counters,           // -> list of names
  tracepoint_format,  // ("category:name") -> string
  goroutines,         // (stack mode, pids...) -> list of the blocked ones: (pid, address, stack)
  regex_match,        // (text, pattern) -> bool
  regex_group,        // (text, pattern, number) -> string
  regex_replace,      // (text, pattern, replacement) -> string
  notice,             // (values...): an Extension's message to the printer
  process_of,         // (tid) -> the id of a recorded thread's process, or 0 if it is not known
  watch_returns,      // (bool): attaches the probes on the raw tracepoint sys_exit, or removes them
};

// The builtins by where they run, for use as `case KERNEL_BUILTINS:`. A switch over builtins has no
// `default`, only the cases that it implements and the other lists. So a new builtin does not
// compile until it is listed here, and implemented wherever it runs.
// clang-format off
#define COMMON_BUILTINS \
  Builtin::pid: case Builtin::tid: case Builtin::uid: case Builtin::gid: case Builtin::cpu: \
  case Builtin::comm: case Builtin::rand: case Builtin::clock: case Builtin::elapsed: \
  case Builtin::firing_time: case Builtin::unlikely: case Builtin::exit: case Builtin::lose: \
  case Builtin::script_loss: case Builtin::concat: case Builtin::substring: case Builtin::bytes_of: \
  case Builtin::context_string: case Builtin::context_buffer

#define KERNEL_BUILTINS \
  Builtin::curtask: case Builtin::read_string: case Builtin::read_buffer: \
  case Builtin::kernel_frames: case Builtin::user_frames: case Builtin::native_user_frames: \
  case Builtin::counter: case Builtin::helper: case Builtin::pointer_helper: \
  case Builtin::read_into

#define USER_BUILTINS \
  Builtin::printf: case Builtin::errorf: case Builtin::warnf: case Builtin::cat: \
  case Builtin::system: case Builtin::usage: case Builtin::print: case Builtin::time: \
  case Builtin::join: case Builtin::percentile: case Builtin::buckets: case Builtin::goroutines: \
  case Builtin::tracepoints: case Builtin::counters: case Builtin::tracepoint_format: \
  case Builtin::regex_match: case Builtin::regex_group: case Builtin::regex_replace: \
  case Builtin::notice: case Builtin::process_of: case Builtin::row: case Builtin::table: \
  case Builtin::watch_returns
// clang-format on

constexpr bool needs_kernel(Builtin builtin) {
  switch (builtin) {
    case KERNEL_BUILTINS:
      return true;
    default:
      return false;
  }
}

constexpr bool needs_user_space(Builtin builtin) {
  switch (builtin) {
    case USER_BUILTINS:
      return true;
    default:
      return false;
  }
}

}  // namespace corescope
