// What /proc says about processes and their families.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

// A number from /proc/TID/status, such as "Tgid". It is 0 if there is no such thread.
uint32_t status_field(uint32_t tid, const std::string& name);

// Appends the descendants of these processes, each once.
void add_descendants(std::vector<uint32_t>& pids);

// A number that grows whenever the process collects a child that has ended. It is 0 if there is no
// such process.
uint64_t faults_of_ended_children(uint32_t pid);

}  // namespace corescope
