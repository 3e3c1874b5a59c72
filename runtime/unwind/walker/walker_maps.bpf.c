// The walker's maps, and the one program that the runtime needs to fill them. This is loaded on its
// own, so that the tables can be made while the script is still being compiled.
#include "runtime/unwind/walker/outer_frames.h"
#include "runtime/unwind/walker/tables.h"

char license_name[] SEC("license") = "GPL";

// The runtime maps a file and runs this on the address, to learn what probes will know the file by.
// stat() could not tell it: on overlayfs and btrfs it gives other numbers than the inode holds.
SEC("raw_tp") int identify_file(const uint64_t* arguments) {
  struct WalkerShared* state = shared();
  if (!state) return 1;
  const struct KernelLayout* layout = &state->layout;
  const uint64_t task = bpf_get_current_task();
  state->pid_level = kernel_word(kernel_word(task + layout->task_pid) + layout->pid_level);
  const uint64_t address = arguments[0];
  uint64_t pivots[15];
  const uint64_t mm = kernel_word(task + layout->task_mm);
  const uint64_t vma = find_vma(kernel_word(mm + layout->mm_tree_root), address, pivots);
  if (kernel_word(vma + layout->vma_start) != address) return 1;
  identify(layout, kernel_word(vma + layout->vma_file), &state->identified);
  return 0;
}
