// Copies the arguments of a system call, and what they point to, so that user space can write the call
// as text. One loop serves every call, by following the call's plan. system/calls/capture.h describes
// plans and captures, and has the same numbers as this file.
//
// A capture is built in the array `$call`, of which `$used` bytes are in use.

const __RESULT_WORD = 6;
const __LOADED_WORDS = 7;
const __COUNTED_WORD = 13;
const __SHOWN_BYTES_WORD = 16;
const __CAPTURE_WORDS = 17;

const __COPY_DESCRIPTOR = 0;
const __COPY_TEXT = 1;
const __COPY_DATA = 2;
const __COPY_BITS = 4;
const __COPY_AND_LOAD = 5;
const __COPY_DESCRIPTORS = 6;  // this and the next three go through an array
const __COPY_VECTORS = 7;
const __COPY_TEXTS = 8;
const __COUNT_POINTERS = 9;

const __AT_ENTRY = 1;
const __AT_EXIT = 2;
const __AFTER_EXEC = 4;
const __AGAIN_AT_EXIT = 8;  // with __AT_ENTRY: only the memory, since the descriptors are known

const __ANY_COMMAND = 0xfefe;
const __WORKING_FOLDER = -100;  // AT_FDCWD
const __32_BIT_CALL = 1 << 40;

// The forms of the text.
const __ARGUMENTS_ONLY = 0;
const __AS_ENTERED = 1;
const __AS_RETURNED = 2;

const __CAPTURE_ROOM = default_str_length < 256 ? 256 : default_str_length > 8000 ? 8000 : default_str_length;

// These settings are in a file without probes, so a script may also change them in a replay.
global @__is_skipped_call;
global @__syscall_bytes;

/// From now on the kernel spends no time on this call, and fires no `syscall:` event for it. Call it in `begin`.
/// Example: begin { skip_syscall(syscall_number("futex")); }
fn skip_syscall($number) { @__is_skipped_call[__call_slot($number)] = true; }

// Numbers that no call has share the last slot.
fn __call_slot($number) { return min((uint64)$number, 511) & 511; }

/// Sets how many bytes of a buffer the text of a system call shows, which is 32 at first. Call it in `begin`.
/// Example: begin { show_syscall_bytes(200); }
fn show_syscall_bytes($bytes) { @__syscall_bytes = (uint64)$bytes; }

// The second half is never in use, but shows the verifier that any piece fits at any place.
macro __empty_capture() { __zeros(__CAPTURE_ROOM / 4 + 2, 8) }

macro __captured($call, $used) { __front($call, $used, __CAPTURE_ROOM) }

// The words go through a variable, because __read_into would work on a copy of `$call` if one of its own
// arguments ran statements.
macro __set_capture_words($call, index, count, words) {
  let $words = words;
  __read_into($call, 8 * index, $words, 8 * count, 8 * count);
}

macro __capture_words(arguments) {
  let $none = (uint64)0;
  (arguments, ($none, $none, $none, $none, $none, $none, $none, $none), (uint64)1, (uint64)2, @__syscall_bytes ?: 32)
}

// Adds a piece, and says whether its memory could be read. The length of a string is an upper bound.
macro __add_piece($call, $used, $head, source, $length, is_string) {
  let $room = (int64)__CAPTURE_ROOM - $used - 8;
  let $size = $room > 0 ? min($length, $room) : 0;
  let $read = is_string ? __read_string_into($call, $used + 8, source, $size, __CAPTURE_ROOM) :
                           __read_into($call, $used + 8, source, $size, __CAPTURE_ROOM);
  if (is_string && $read == $size) {
    // The kernel ends even a string that it has cut with a NUL. Without it, user space can tell.
    if ($length == __CAPTURE_ROOM) { __lose(string_cut); }
    $read--;
  }
  // Some kernels give 0, and not 1, for an empty string.
  if (is_string && $read == 0 && $size > 1) { $read = 1; }
  if ($read >= 0 && $room > 0) {
    __read_into($call, $used, (head = $head | (uint64)$read << 48), 8, 8);
    $used += 8 + $read;
  }
  $read >= 0 || $size == 0
}

macro __descriptor_path(fd) {
  let $fd = (int32)fd;
  let $file = fd_file($fd);
  let $is_working_folder = $fd == __WORKING_FOLDER;
  __path_at(curtask, $is_working_folder ? (uint64)&curtask.fs.pwd : $file != 0 ? (uint64)&$file.f_path : 0)
}

// How many elements of an array a step goes through. One more string than is shown tells whether more follow.
fn __elements_to_copy($action, $count) {
  return $action == __COUNT_POINTERS ? 1 << 16 : $action == __COPY_TEXTS ? 33 : min($count, 16);
}

// Takes those steps of the call's plan that are for these occasions, and says whether all memory could be read.
// It is one flat loop, in which a step that goes through an array has a round for each element, because the
// verifier's work grows quickly with the depth of loops.
macro __follow_plan($call, $used, number, $occasions) {
  let $plan = __syscall_plan(number);
  let $shown = (int64)min($call[__SHOWN_BYTES_WORD], __CAPTURE_ROOM);
  let $command = (uint16)$call[1];
  let $at = (uint64)0;
  let $element = (int64)0;
  let $is_complete = true;
  while ($plan[$at] != 0) {
    let $step = $plan[$at] - 0x0101010101010101;
    let $when = $step & 0xff;
    let $for_command = $step >> 48;
    $at++;
    if (($when & $occasions) == 0 || ($for_command != __ANY_COMMAND && $for_command != $command)) { continue; }

    let $action = $step >> 8 & 0xff;
    let $size = (int64)($step >> 16 & 0xff);
    let $count = (int64)(uint32)$call[$step >> 24 & 0xff];
    let $key = $call[$step >> 32 & 0xff];
    let $source = $key;
    let $length = $action == __COPY_TEXT ? __CAPTURE_ROOM : $action == __COPY_DATA ? min($count, $shown) :
                  min($action == __COPY_BITS ? ($count + 7) / 8 : $count * $size, 256);
    let $is_string = $action == __COPY_TEXT;
    let $is_descriptor = $action == __COPY_DESCRIPTOR || $action == __COPY_DESCRIPTORS;
    if ($is_descriptor && $when == __AT_ENTRY && ($occasions & __AGAIN_AT_EXIT) != 0) { continue; }
    if ($action != __COPY_DESCRIPTOR && (int64)$key <= 0) { continue; }

    if ($action >= __COPY_DESCRIPTORS) {
      let $index = $element;
      let $place = $key + $index * $size;
      let $item = __zeros(2, 8);
      $element = 0;
      if ($index >= __elements_to_copy($action, $count)) { continue; }
      if (__read_into($item, 0, $place, $size, 16) < 0) {
        $is_complete = false;
        continue;
      }
      $source = $item[0];
      if ($action < __COPY_TEXTS || $source != 0) {
        $element = $index + 1;
        $at--;
      }
      if ($action == __COUNT_POINTERS) {
        if ($source == 0) { __set_capture_words($call, __COUNTED_WORD, 1, (count = $index + 1)); }
        continue;
      }
      $key = $action == __COPY_TEXTS ? $place : $source;
      $is_string = $action == __COPY_TEXTS && $source != 0;
      $length = $is_string ? $shown + 2 : $action == __COPY_TEXTS ? 0 : (int64)min($item[1], $shown);
    }

    let $head = $when != __AT_ENTRY ? (uint64)1 << 62 : 0;
    if ($is_descriptor) {
      if ((int32)$key < 0 && (int32)$key != __WORKING_FOLDER) { continue; }
      $head |= (uint64)1 << 61 | (uint32)$key;
      $length = __CAPTURE_ROOM;
      let $path = __descriptor_path($key);
      __add_piece($call, $used, $head, $path, $length, true);
    } else if ((int64)$source >= 0) {  // a process must not be able to name the kernel's memory
      $head |= $key & 0xffffffffffff;
      if (!__add_piece($call, $used, $head, $source, $length, $is_string)) { $is_complete = false; }
      if ($action == __COPY_AND_LOAD) { __read_into($call, 8 * __LOADED_WORDS, $source, $size, 56); }
    }
  }
  $is_complete
}

// The current system call as it is at its entry, in one of the forms.
macro __entered_call(form, number, arguments) {
  let $call = __empty_capture();
  let $used = (int64)8 * __CAPTURE_WORDS;
  let $occasions = __AT_ENTRY;
  __set_capture_words($call, 0, __CAPTURE_WORDS, __capture_words(arguments));
  __follow_plan($call, $used, number, $occasions);
  __syscall_text(form, number, 0, __captured($call, $used))
}
