// Functions for addresses, byte order and the kernel's own structures. The `///` lines become the
// reference. Names that start with `__` are helpers of the builtins, and are not for scripts.

/// Returns the pointer unchanged. bpftrace uses this to mark a pointer into the kernel, but corescope can
/// tell that from the address.
/// Example: begin { print(kptr(curtask).prio); }
macro kptr(pointer) { pointer }

/// Returns the pointer unchanged. bpftrace uses this to mark a pointer into the current process, but
/// corescope can tell that from the address.
/// Example: tracepoint:syscalls:sys_enter_openat /pid == cpid/ { print(str(uptr(args.filename))); }
macro uptr(pointer) { pointer }

/// Whether a pointer that the kernel returned is an error number, from -4095 to -1.
/// Example: begin { print(is_err(-2)); }
fn is_err($pointer) { return (uint64)$pointer >= (uint64)-4095; }

/// Reverses the order of an integer's bytes, and keeps its width. This converts to and from network byte order.
/// Example: begin { print(bswap((uint16)0x5000)); }
fn bswap($n) {
  if (!is_integer($n)) { fail("bswap() takes an integer"); }
  if (sizeof($n) == 1) { return (uint8)$n; }
  if (sizeof($n) == 2) { return (uint16)__swap16($n); }
  if (sizeof($n) == 4) { return (uint32)__swap32($n); }
  return (uint64)(__swap32($n) << 32 | __swap32($n >> 32));
}
fn __swap16($n) { return ($n & 0xff) << 8 | $n >> 8 & 0xff; }
fn __swap32($n) { return __swap16($n) << 16 | __swap16($n >> 16); }

/// The address of a per-CPU variable of the kernel, for the current CPU or for the given one. It is 0 if there
/// is no such CPU.
/// Example: begin { if (has_symbol("process_counts")) { print(*percpu_kaddr("process_counts", 0)); } }
fn percpu_kaddr($name) { return percpu_kaddr($name, cpu); }
fn percpu_kaddr($name, $cpu) {
  return (uint64 *)((uint64)$cpu < ncpus ? kaddr($name) + ((uint64 *)kaddr("__per_cpu_offset"))[$cpu] : 0);
}

// Counts the frames of a stack, which end at the first 0. The last of a deep stack stands for several:
// see runtime/symbols/stack_frames.h.
fn __stack_depth($frames) {
  $depth = 0;
  while ($depth < len($frames) && $frames[$depth] != 0) { $depth++; }
  $last = $depth > 0 ? $frames[$depth - 1] : 0;
  return $last >> 61 == 6 ? $depth - 1 + (int64)($last >> 52 & 511) : $depth;
}

// The address in a frame, without the mark of its file. A frame that stands for several has none.
fn __frame_address($frame) {
  if ($frame >> 61 == 6) { __lose(out_of_bounds); return (uint64)0; }
  return (uint64)((int64)$frame < 0 ? $frame : $frame & 0xffffffffffff);
}

/// The pointer to a struct of that type, given a pointer to one of its fields.
/// Example: begin { print(container_of(&curtask.se, struct task_struct, se).pid); }
macro container_of(pointer, type, field) { (typeof(type) *)((uint64)pointer - offsetof(type, field)) }
