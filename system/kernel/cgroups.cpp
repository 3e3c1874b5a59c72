#include "system/kernel/cgroups.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <sstream>

#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/base/owned.h"
#include "system/base/text.h"

namespace corescope {
namespace {

std::string unified_hierarchy() {
  const Owned<FILE, endmntent> mounts(setmntent("/proc/self/mounts", "re"));
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    if (std::string_view(mount->mnt_type) == "cgroup2") return mount->mnt_dir;
  }
  throw Error("the unified cgroup hierarchy is not mounted",
              "mount it with `mount -t cgroup2 none /sys/fs/cgroup`");
}

bool is_on_file_system(const std::string& path, long type) {
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 && static_cast<long>(system.f_type) == type;
}

std::optional<Cgroup> cgroup_at(const std::string& path) {
  struct stat folder{};
  if (stat(path.c_str(), &folder) != 0 || !S_ISDIR(folder.st_mode)) return std::nullopt;
  const Owned<char, free> whole(realpath(path.c_str(), nullptr));
  if (!whole || !is_on_file_system(path, CGROUP2_SUPER_MAGIC)) return std::nullopt;
  return Cgroup{whole.get(), folder.st_ino};
}

// A container's folder is named after its id, as in `docker-3f2a...9c.scope`, or by the id alone.
// Podman and CRI-O put the id on a second folder too, which holds only their monitor, conmon.
bool has_container_id(std::string folder_name, const std::string& start) {
  constexpr size_t shortest_id = 8;
  if (folder_name.find("-conmon-") != std::string::npos) return false;
  std::ranges::replace_if(folder_name, [](char letter) { return isalnum(letter) == 0; }, '-');
  return std::ranges::any_of(split(folder_name, '-'), [&](const std::string& word) {
    return word.size() >= shortest_id && word.starts_with(start) &&
           word.find_first_not_of("0123456789abcdef") == std::string::npos;
  });
}

// Names such as `db`, `cafe` and `db1` are hexadecimal too. If that service is not running, some
// container's id may well start with its name, and must not be taken in its place.
bool is_surely_an_id(const std::string& name) {
  constexpr size_t longer_than_words = 8;
  constexpr size_t shortest_start = 4;
  const size_t digit = name.find_first_of("0123456789");
  const bool is_numbered_word =
      digit != 0 && name.find_first_not_of("0123456789", digit) == std::string::npos;
  return name.size() >= (is_numbered_word ? longer_than_words : shortest_start);
}

// systemd names a cgroup after its unit, and lets the user leave out the unit's ending.
bool is_unit_named(const std::string& folder_name, const std::string& name) {
  return folder_name == name + ".service" || folder_name == name + ".scope" ||
         folder_name == name + ".slice";
}

Cgroup cgroup_by_path(const std::string& path) {
  if (const std::optional<Cgroup> found = cgroup_at(path)) return *found;
  if (is_on_file_system(path, CGROUP_SUPER_MAGIC)) {
    throw Error(fmt::format("{} is in a hierarchy of cgroup version 1", path),
                "name a cgroup of the unified hierarchy, which is the `0::` line of "
                "/proc/PID/cgroup");
  }
  if (const std::optional<Cgroup> found = cgroup_at(unified_hierarchy() + '/' + path))
    return *found;
  throw Error(fmt::format("there is no cgroup {}", path), "/proc/PID/cgroup names a process's");
}

}  // namespace

std::vector<std::string> cgroup_folders(const std::string& top) {
  std::vector<std::string> folders{top};
  for (size_t i = 0; i < folders.size(); ++i) {
    for (const std::string& name : list_folder(folders[i])) {
      std::string path = folders[i] + '/' + name;
      struct stat file{};
      if (stat(path.c_str(), &file) == 0 && S_ISDIR(file.st_mode)) {
        folders.push_back(std::move(path));
      }
    }
  }
  return folders;
}

Cgroup find_cgroup(const std::string& name) {
  if (name.find('/') != std::string::npos) return cgroup_by_path(name);
  std::vector<std::string> names;
  std::vector<std::string> by_name;
  std::vector<std::string> by_unit;
  std::vector<std::string> by_id;
  for (const std::string& folder : cgroup_folders(unified_hierarchy())) {
    const std::string& last = names.emplace_back(folder.substr(folder.rfind('/') + 1));
    if (last == name) by_name.push_back(folder);
    if (is_unit_named(last, name)) by_unit.push_back(folder);
    if (has_container_id(last, name)) by_id.push_back(folder);
  }
  if (by_name.empty()) by_name = by_unit;
  if (by_name.empty() && !by_id.empty() && !is_surely_an_id(name)) {
    throw Error(fmt::format("there is no cgroup `{}`", name),
                fmt::format("for a container, give more of its id, or its folder: {}",
                            fmt::join(by_id, " ")));
  }
  const std::vector<std::string>& matches = by_name.empty() ? by_id : by_name;
  if (matches.size() == 1) return cgroup_by_path(matches.front());
  if (matches.empty()) {
    throw Error(fmt::format("there is no cgroup `{}`", name), suggest(name, names));
  }
  throw UsageError(fmt::format("`{}` matches {} cgroups", name, matches.size()),
                   fmt::format("name one of them: {}", fmt::join(matches, " ")));
}

bool exists(const Cgroup& cgroup) {
  struct stat folder{};
  return stat(cgroup.folder.c_str(), &folder) == 0 && folder.st_ino == cgroup.id;
}

std::vector<uint32_t> processes_in(const Cgroup& cgroup) {
  std::vector<uint32_t> pids;
  for (const std::string& folder : cgroup_folders(cgroup.folder)) {
    std::istringstream lines(read_file(folder + "/cgroup.procs").value_or(""));
    for (uint32_t pid = 0; lines >> pid;) {
      if (pid != 0) pids.push_back(pid);  // a process of another PID namespace shows as 0
    }
  }
  return pids;
}

}  // namespace corescope
