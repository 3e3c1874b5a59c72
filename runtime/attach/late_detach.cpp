#include "runtime/attach/late_detach.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "system/base/owned.h"

namespace corescope {

void detach_after_exit(const std::vector<int>& links, const std::vector<int>& guards) {
  constexpr size_t most_links = 16;
  if (links.empty() || links.size() > most_links) return;
  const Descriptor tracer(static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0)));
  std::vector<int> all = links;
  all.insert(all.end(), guards.begin(), guards.end());
  all.push_back(tracer.get());
  std::erase(all, -1);
  std::ranges::sort(all);
  if (!tracer || fork() != 0) return;

  // A reader of our output, for one, must see its end now.
  int next = 0;
  for (const int kept : all) {
    if (next < kept) close_range(next, kept - 1, 0);
    next = kept + 1;
  }
  close_range(next, ~0U, 0);
  pollfd end{.fd = tracer.get(), .events = POLLIN};
  constexpr int most_milliseconds = 10'000;  // in case the tracer itself waits for a guard
  poll(&end, 1, most_milliseconds);
  for (const int link : links) close(link);
  _exit(0);
}

}  // namespace corescope
