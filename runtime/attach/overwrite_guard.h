// Takes the uprobes out of a file that is overwritten, before the new program can run.
//
// `cp new server` keeps the inode, and so the probes stay, at offsets that now mean something else.
// The kernel would put breakpoints into the middle of the new instructions, and run its copies of
// the old ones in their place.
//
// inotify tells of the write, but only afterwards, and `./server` may follow at once. So fanotify
// makes whoever runs the file wait for our answer. An *ignore mask* turns that off, and the kernel
// itself clears the mask at the first write. So nobody waits for a file that is unchanged, and the
// writer does not wait either. A lease would hold up the writer, and fail an open with O_NONBLOCK.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/attach/attach.h"
#include "runtime/attach/probed_file.h"
#include "runtime/attach/watch_thread.h"

namespace corescope {

class OverwriteGuard {
 public:
  // Removes the file's probes, and returns when they are gone. It is called from any thread.
  using Withdraw = std::function<void(const ProbedFile& file)>;

  // With `follows_names`, it is also a loss when another file takes the name of a probed one.
  OverwriteGuard(const ProbedFileList& files, bool follows_names, Withdraw withdraw);

  std::vector<HookLoss> losses();
  // While any process has these open, a file that is overwritten cannot be opened unless this
  // object allows it.
  std::vector<int> descriptors() const { return {changes_.get(), opens_.get()}; }

 private:
  struct Guarded {
    const ProbedFile& file;
    uint64_t held_opens = 0;  // a mask of fanotify
    size_t digest = 0;
    bool is_overwritten = false;
    bool is_replaced = false;
  };

  void mark(const Guarded& guarded, unsigned action) const;
  void hold_opens_after_write(const Guarded& guarded) const;
  uint64_t check_files();
  void check_contents(Guarded& guarded);

  bool follows_names_;
  Withdraw withdraw_;
  Descriptor changes_;  // inotify
  Descriptor opens_;    // fanotify; empty without CAP_SYS_ADMIN
  std::mutex mutex_;
  std::vector<Guarded> files_;
  std::optional<WatchThread> thread_;  // last, so that it ends first
};

}  // namespace corescope
