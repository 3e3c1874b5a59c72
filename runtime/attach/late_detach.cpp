#include "runtime/attach/late_detach.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "system/base/owned.h"

namespace corescope {

void detach_after_exit(std::vector<int> links) {
  constexpr size_t most_links = 16;
  if (links.empty() || links.size() > most_links) return;
  const Descriptor tracer(static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0)));
  links.push_back(tracer.get());
  std::ranges::sort(links);
  if (!tracer || fork() != 0) return;

  // A reader of our output, for one, must see its end now.
  int next = 0;
  for (const int kept : links) {
    if (next < kept) close_range(next, kept - 1, 0);
    next = kept + 1;
  }
  close_range(next, ~0U, 0);
  pollfd end{.fd = tracer.get(), .events = POLLIN};
  poll(&end, 1, -1);
  _exit(0);
}

}  // namespace corescope
