#include "runtime/attach/target_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/base/files.h"
#include "system/base/text.h"

namespace corescope {
namespace {

bool is_bare_name(const std::string& text) {
  return text != "*" && text.find('/') == std::string::npos;
}

// Whether `path` may be another copy or version of the probed file.
bool is_namesake(const ProbedFile& file, const std::string& path) {
  const std::string own = file_name_of(file.elf.name()), other = file_name_of(path);
  const size_t own_suffix = own.find(".so"), other_suffix = other.find(".so");
  if ((own_suffix == std::string::npos) != (other_suffix == std::string::npos)) return false;
  return own.substr(0, own_suffix) == other.substr(0, other_suffix) ||
         (is_bare_name(file.found.text) && is_named(path, file.found.text));
}

// /proc gives a cgroup's path without the folder at which the hierarchy is mounted.
std::optional<bool> is_in_cgroup(uint32_t pid, const std::string& folder) {
  const std::string text = '\n' + read_file(fmt::format("/proc/{}/cgroup", pid)).value_or("");
  const size_t line = text.find("\n0::");
  if (line == std::string::npos) return std::nullopt;
  std::string mount = folder;
  while (access((parent_path(mount) + "/cgroup.procs").c_str(), F_OK) == 0 && mount != "/") {
    mount = parent_path(mount);
  }
  const std::string path = split(text.substr(line + 4), '\n').front();
  return (mount + path + '/').starts_with(folder + '/');
}

}  // namespace

TargetFiles::TargetFiles(const ProbedFileList& files, const Target& target)
    : files_(files), target_(target), members_(target.processes.begin(), target.processes.end()) {
  for (const ProbedFile& file : files) {
    if (!file.found.text.empty()) uses_.try_emplace(file.found.text, Use{&file});
  }
}

std::optional<bool> TargetFiles::includes(uint32_t pid) const {
  if (target_.cgroup.empty()) return members_.contains(pid);
  const std::optional<bool> is_in = is_in_cgroup(pid, target_.cgroup);
  return !is_in && members_.contains(pid) ? std::optional(true) : is_in;
}

// The child of -c is still a copy of this process, whose files say nothing about the command.
void TargetFiles::found_at_start(const CodeMapping& mapping) {
  if (!target_.is_child && members_.contains(mapping.pid)) note(mapping, false);
}

void TargetFiles::follow(const std::vector<ProcessEvent>& events) {
  const bool takes_children =
      target_.follow_forks || !target_.limits_probes || !target_.cgroup.empty();
  for (const ProcessEvent& event : events) {
    const uint32_t pid = event.mapping.pid;
    missed_events_ |= event.kind == ProcessEvent::Kind::lost;
    if (event.kind == ProcessEvent::Kind::fork) {
      members_.erase(pid);
      if (takes_children && members_.contains(event.parent)) members_.insert(pid);
    }
    if (event.kind != ProcessEvent::Kind::map || !concerns_probes(event.mapping)) continue;
    const std::optional<bool> is_member = includes(pid);
    if (is_member.value_or(false)) {
      note(event.mapping, true);
    } else if (!is_member) {
      missed_events_ |= std::ranges::any_of(
          files_, [&](const ProbedFile& file) { return file.is_mapped_by(event.mapping); });
    }
  }
}

bool TargetFiles::concerns_probes(const CodeMapping& mapping) const {
  return !has_run_ || std::ranges::any_of(files_, [&](const ProbedFile& file) {
    return file.is_mapped_by(mapping) || is_namesake(file, mapping.path);
  });
}

void TargetFiles::note(const CodeMapping& mapping, bool is_new) {
  has_run_ = true;
  bool is_probed = false;
  for (const ProbedFile& file : files_) {
    if (!file.is_mapped_by(mapping)) continue;
    is_probed = true;
    if (!file.found.text.empty()) uses_.at(file.found.text).is_mapped = true;
  }
  if (is_probed || mapping.inode == 0) return;
  for (const ProbedFile& file : files_) {
    if (file.found.text.empty() || !is_namesake(file, mapping.path)) continue;
    Use& use = uses_.at(file.found.text);
    if (use.is_meant) continue;
    use.first = &file;
    use.namesake = mapping.path;
    // What was mapped at the start has been searched, and had nothing to probe. Without a limit to
    // the target, OverwriteGuard reports a file that is replaced.
    const bool replaces_it = mapping.path == file.elf.name();
    use.is_meant = is_new && (replaces_it ? target_.limits_probes : is_bare_name(file.found.text));
  }
}

std::vector<HookLoss> TargetFiles::losses(bool has_ended) const {
  std::vector<HookLoss> losses;
  for (const auto& [text, use] : uses_) {
    const bool is_only_one =
        has_ended && !use.namesake.empty() && !use.is_mapped && !missed_events_;
    if (!use.is_meant && !is_only_one) continue;
    const std::string& probed = use.first->elf.name();
    losses.push_back(
        {"other_file", nullptr, 1,
         use.namesake == probed
             ? fmt::format("the target ran another file at {} than the one that has the probes; "
                           "run corescope again to probe the new file",
                           probed)
             : fmt::format("the target ran {}, but the probes on `{}` are in {}; give that path "
                           "in the probe",
                           use.namesake, text, probed)});
  }
  return losses;
}

std::vector<std::string> TargetFiles::never_mapped() const {
  std::vector<std::string> sentences;
  for (const auto& [text, use] : uses_) {
    if (!has_run_ || missed_events_ || use.is_mapped || !use.namesake.empty()) continue;
    sentences.push_back(
        fmt::format("the target never mapped {}, so the probes in that file did not fire for it",
                    use.first->name()));
  }
  return sentences;
}

}  // namespace corescope
