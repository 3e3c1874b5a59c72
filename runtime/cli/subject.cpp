#include "runtime/cli/subject.h"

#include <fmt/core.h>

#include "system/base/files.h"

namespace corescope {
namespace {

std::string without_folder(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// Empty for the whole machine.
std::string name_of_target(const Target& target, bool is_live) {
  if (!target.cgroup.empty()) return "cgroup " + target.cgroup;
  // A picture is often shared, and a command's arguments may hold a password.
  if (target.is_child) return without_folder(target.command.front());
  if (target.pids.empty()) return "";
  if (target.pids.size() > 1) return fmt::format("{} processes", target.pids.size());
  const uint32_t id = target.tid != 0 ? target.tid : target.pids.front();
  const std::string number = fmt::format("{} {}", target.tid != 0 ? "thread" : "pid", id);
  const std::string name = is_live ? read_line(fmt::format("/proc/{}/comm", id)) : "";
  return name.empty() ? number : fmt::format("{} ({})", name, number);
}

}  // namespace

std::string subject_of(const CommandLine& line) {
  const Target& target = line.invocation.target;
  std::string traced = name_of_target(target, !line.source);
  if (target.follow_forks) traced += " and descendants";
  if (line.source) traced += (traced.empty() ? "" : " in ") + without_folder(line.source_path);
  const bool has_name = line.file && *line.file != "-";
  return fmt::format("{} on {}", has_name ? without_folder(*line.file) : "corescope",
                     traced.empty() ? "the whole machine" : traced);
}

}  // namespace corescope
