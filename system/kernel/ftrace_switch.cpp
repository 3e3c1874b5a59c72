#include "system/kernel/ftrace_switch.h"

#include <fcntl.h>
#include <sys/inotify.h>

#include "system/base/files.h"

namespace corescope {
namespace {

constexpr const char* ftrace_sysctl = "/proc/sys/kernel/ftrace_enabled";

}  // namespace

bool is_ftrace_switched_off() { return read_line(ftrace_sysctl) == "0"; }

// The file stays open, since /proc may otherwise drop the inode that is watched. inotify merges
// equal events that follow each other, so we ask for the closings too, which part the writes.
FtraceWatch::FtraceWatch()
    : file_(open(ftrace_sysctl, O_RDONLY | O_CLOEXEC)),
      writes_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  inotify_add_watch(writes_.get(), ftrace_sysctl, IN_MODIFY | IN_CLOSE_WRITE);
}

// If it was on at the last look and is on now, then it takes two writes to have been off between.
bool FtraceWatch::has_been_off() {
  int writes = 0;
  for (inotify_event event{}; read(writes_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_MODIFY) != 0) ++writes;
  }
  char value = 0;
  has_been_off_ |= writes > 1 || (pread(file_.get(), &value, 1, 0) == 1 && value == '0');
  return has_been_off_;
}

}  // namespace corescope
