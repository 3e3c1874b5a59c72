#include "runtime/output/names.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <mntent.h>
#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <optional>

#include "system/base/clock.h"
#include "system/base/owned.h"
#include "system/base/text.h"
#include "system/kernel/cgroups.h"

namespace corescope {
namespace {

std::map<int, uint64_t>& fixed_offsets() {
  static std::map<int, uint64_t> offsets;
  return offsets;
}

// A cgroup's id is the inode number of its folder.
std::optional<std::string> find_cgroup(const std::string& root, uint64_t id) {
  struct stat top{};
  if (stat(root.c_str(), &top) != 0) return std::nullopt;
  for (const std::string& folder : cgroup_folders(root)) {
    struct stat status{};
    if (stat(folder.c_str(), &status) == 0 && status.st_dev == top.st_dev && status.st_ino == id) {
      return folder == root ? "/" : folder.substr(root.size());
    }
  }
  return std::nullopt;
}

const std::map<std::string, std::string>* fixed_names = nullptr;

std::string user_name(uint32_t uid) {
  static std::map<uint32_t, std::string> names;
  auto [found, is_new] = names.try_emplace(uid);
  if (is_new) {
    const passwd* user = getpwuid(uid);
    found->second = user != nullptr ? user->pw_name : std::to_string(uid);
  }
  return found->second;
}

std::string cgroup_paths(uint64_t id, const std::string& filter) {
  // A search reads every cgroup's folder, which is too slow to do for each event. So the answers
  // are cached for up to a second.
  static std::map<std::pair<uint64_t, std::string>, std::string> recent;
  static uint64_t searched_in = 0;
  uint64_t this_second = now() / second;
  if (std::exchange(searched_in, this_second) != this_second) recent.clear();
  auto [found, is_new] = recent.try_emplace({id, filter});
  if (!is_new) return found->second;

  std::map<std::pair<bool, std::string>, std::string> paths;  // the unified hierarchy first
  Owned<FILE, endmntent> mounts(setmntent("/proc/self/mounts", "re"));
  while (mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    bool is_old = std::strcmp(mount->mnt_type, "cgroup") == 0;
    if (!is_old && std::strcmp(mount->mnt_type, "cgroup2") != 0) continue;
    std::string name = is_old ? std::strrchr(mount->mnt_dir, '/') + 1 : "unified";
    if (!filter.empty() && !glob_match(filter, name)) continue;
    if (auto path = find_cgroup(mount->mnt_dir, id)) paths.try_emplace({is_old, name}, *path);
  }
  std::string& text = found->second;
  for (const auto& [hierarchy, path] : paths) {
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", hierarchy.second, path);
  }
  return text;
}

}  // namespace

uint64_t offset_to_wall(int clock) {
  if (clock == CLOCK_REALTIME) return 0;
  if (fixed_offsets().contains(clock)) return fixed_offsets().at(clock);
  static std::map<int, ClockOffset> offsets;
  return offsets[clock].update(now(CLOCK_REALTIME) - now(clock));
}

uint64_t ClockOffset::update(uint64_t measured) {
  if (std::abs(static_cast<int64_t>(measured - offset_)) > 20'000'000) offset_ = measured;
  return offset_;
}

void fix_wall_clock(int clock, uint64_t offset) { fixed_offsets()[clock] = offset; }

std::string wall_time(const std::string& format, uint64_t nanoseconds, int clock) {
  nanoseconds += offset_to_wall(clock);
  // strftime returns 0 both for an empty result and for one that did not fit. The space in front
  // makes sure that the result is never empty.
  std::string expanded = " ";
  for (size_t i = 0; i < format.size(); ++i) {
    std::string piece = format.substr(i, format[i] == '%' ? 2 : 1);
    expanded += piece == "%f" ? fmt::format("{:06}", nanoseconds % second / 1000) : piece;
    i += piece.size() - 1;
  }
  auto seconds = static_cast<time_t>(nanoseconds / second);
  tm local{};
  localtime_r(&seconds, &local);
  std::string text;
  for (size_t room = 256; text.empty() && room <= size_t{1} << 24; room *= 16) {
    text.resize(room);
    text.resize(strftime(text.data(), room, expanded.c_str(), &local));
  }
  return text.erase(0, 1);
}

std::string local_name_key(const Type& type, const Value& value) {
  const Value::List& parts = value.parts();
  return type.rendering == Rendering::user_name
             ? fmt::format("user:{}", parts[0].bits())
             : fmt::format("cgroup:{}:{}", parts[0].bits(), parts[1].bytes());
}

void fix_local_names(const std::map<std::string, std::string>& by_key) { fixed_names = &by_key; }

std::string local_name(const Type& type, const Value& value) {
  const Value::List& parts = value.parts();
  if (fixed_names != nullptr) {
    const auto found = fixed_names->find(local_name_key(type, value));
    return found != fixed_names->end() ? found->second : std::to_string(parts[0].bits());
  }
  return type.rendering == Rendering::user_name ? user_name(parts[0].bits())
                                                : cgroup_paths(parts[0].bits(), parts[1].bytes());
}

std::string network_address(uint64_t family, const std::string& bytes) {
  char address[16] = {};
  bytes.copy(address, sizeof address);
  char text[INET6_ADDRSTRLEN];
  if (inet_ntop(static_cast<int>(family), address, text, sizeof text) != nullptr) return text;
  return fmt::format("<address family {}>", family);
}

std::string socket_address(uint64_t family, uint64_t port, const std::string& bytes) {
  switch (family) {
    case AF_UNSPEC:
      return "none";
    case AF_INET:
      if (bytes.size() < sizeof(in_addr)) return "AF_INET";
      return fmt::format("{}:{}", network_address(family, bytes), port);
    case AF_INET6:
      if (bytes.size() < sizeof(in6_addr)) return "AF_INET6";
      return fmt::format("[{}]:{}", network_address(family, bytes), port);
    case AF_UNIX: {
      if (bytes.empty()) return "unnamed";
      if (bytes[0] != '\0') return bytes.substr(0, bytes.find('\0'));
      // An abstract name starts with a NUL and may hold more. ss(8) shows each as `@`.
      std::string name = bytes;
      std::ranges::replace(name, '\0', '@');
      return name;
    }
    case AF_NETLINK:
      return "AF_NETLINK";
    case AF_PACKET:
      return "AF_PACKET";
    default:
      return fmt::format("<address family {}>", family);
  }
}

}  // namespace corescope
