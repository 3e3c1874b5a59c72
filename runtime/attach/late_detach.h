// The kernel takes a tenth of a second to remove a classic tracepoint, a trampoline or a uprobe,
// and the process that closes its last descriptor has to wait for that. By then the gate is closed
// and the results are printed, so there is no reason why the user should wait too.
#pragma once

#include <vector>

namespace corescope {

// Starts a process that holds these descriptors and no others, and that ends when this one does.
// We do the waiting ourselves if it cannot be started, or if there are so many links that our
// probes would outlive us by seconds. `guards` stay open until the links are gone.
void detach_after_exit(const std::vector<int>& links, const std::vector<int>& guards);

}  // namespace corescope
