// Finds cgroups of the unified hierarchy (cgroup v2) by the names that people know them by.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

struct Cgroup {
  std::string folder;  // such as "/sys/fs/cgroup/system.slice/nginx.service"
  uint64_t id = 0;     // the kernel's id, which is also the folder's inode number
};

// `name` is the first of these that matches:
//
//   /sys/fs/cgroup/system.slice/nginx.service   the cgroup's folder
//   /system.slice/nginx.service                 its path as /proc/PID/cgroup shows it
//   nginx.service                               the name of a folder, at any depth
//   nginx                                       a unit of systemd, without its ending
//   3f2a9c                                      the start of a container's id
//
// Throws Error if no cgroup matches, and a UsageError that lists them if several do.
Cgroup find_cgroup(const std::string& name);

// Whether the cgroup is still there. One that was removed and made again is another cgroup.
bool exists(const Cgroup& cgroup);

// The processes in the cgroup and in those below it.
std::vector<uint32_t> processes_in(const Cgroup& cgroup);

// The folder `top`, and then all that lie below it. Cgroups may be removed while this runs, and
// those are left out.
std::vector<std::string> cgroup_folders(const std::string& top);

}  // namespace corescope
