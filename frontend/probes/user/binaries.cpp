#include "frontend/probes/user/binaries.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "system/base/text.h"
#include "system/binaries/elf_file.h"
#include "system/binaries/needed_files.h"
#include "system/kernel/mappings.h"

namespace corescope {
namespace {

struct MappedBinary {
  Binary binary;
  bool is_deleted = false;  // another file may have its name by now
};

// Processes of the target that see the same files, or the command of -c.
struct TargetGroup {
  std::vector<Launch> launches;  // one for each program and environment; never empty
  std::vector<MappedBinary> mapped;

  const FileView& files() const { return launches.front().files; }
};

void append(std::vector<Binary>& all, std::vector<Binary> more) {
  std::ranges::move(more, std::back_inserter(all));
}

void add_mappings(TargetGroup& group, uint32_t pid, std::set<std::pair<uint64_t, uint64_t>>& seen) {
  constexpr std::string_view mark = " (deleted)";
  for (const CodeMapping& mapping : code_mappings(pid)) {
    if (mapping.inode == 0 || !seen.emplace(mapping.device, mapping.inode).second) continue;
    const bool is_deleted = mapping.path.ends_with(mark);
    const std::string name = group.files().without_root(
        mapping.path.substr(0, mapping.path.size() - (is_deleted ? mark.size() : 0)));
    // Only root may follow the link, and listing does not need root.
    const bool is_elsewhere =
        access(mapping.link().c_str(), F_OK) == 0 && !is_same_inode(mapping.link(), mapping.path);
    group.mapped.push_back({{name, is_elsewhere ? mapping.link() : mapping.path}, is_deleted});
  }
}

// Never empty. Without a target, or with an empty cgroup, names mean what they do to us.
std::vector<TargetGroup> groups_of(const Target& target) {
  if (target.is_child) return {{{Launch::of_command(target.command)}}};
  if (target.processes.empty()) return {{{Launch::like_ours()}}};
  std::map<std::string, TargetGroup> by_root;
  std::map<std::string, std::set<std::pair<uint64_t, uint64_t>>> seen;
  for (const uint32_t pid : target.processes) {
    Launch launch = Launch::of_process(pid);
    const std::string& root = launch.files.root();
    const std::string key =
        root.empty() ? "" : link_target(parent_path(root) + "/ns/mnt") + link_target(root);
    TargetGroup& group = by_root[key];
    const auto loads_the_same = [&](const Launch& other) {
      return !launch.program || (other.program && other.program->name == launch.program->name &&
                                 other.environment == launch.environment);
    };
    if (std::ranges::none_of(group.launches, loads_the_same)) {
      group.launches.push_back(std::move(launch));
    }
    add_mappings(group, pid, seen[key]);
  }
  std::vector<TargetGroup> groups;
  groups.reserve(by_root.size());
  for (auto& [key, group] : by_root) groups.push_back(std::move(group));
  return groups;
}

template <typename Test>
std::vector<Binary> mapped_where(const TargetGroup& group, Test test) {
  std::vector<Binary> found;
  for (const MappedBinary& mapped : group.mapped) {
    if (test(mapped)) found.push_back(mapped.binary);
  }
  return found;
}

bool is_mapped_in(const TargetGroup& group, const std::string& path) {
  return std::ranges::any_of(group.mapped, [&](const MappedBinary& mapped) {
    return is_same_inode(mapped.binary.path, path);
  });
}

// The deleted files that the group still runs, and that the path `name` used to lead to. After an
// upgrade, libz.so.1 leads to libz.so.1.3, and a process that is older runs libz.so.1.2.
std::vector<Binary> earlier_versions(const TargetGroup& group, const FileView& files,
                                     const std::string& name) {
  const std::string real = files.real_name(name), folder = files.real_name(parent_path(name));
  return mapped_where(group, [&](const MappedBinary& mapped) {
    const std::string& old = mapped.binary.name;
    return mapped.is_deleted &&
           (old == real || (parent_path(old) == folder && is_named(old, file_name_of(name))));
  });
}

// Puts in the place of each file that has been replaced the one that the group still runs.
std::vector<Binary> as_run_by(const TargetGroup& group, const FileView& files,
                              const std::vector<Binary>& present) {
  std::vector<Binary> found;
  for (const Binary& binary : present) {
    const std::vector<Binary> earlier = earlier_versions(group, files, binary.name);
    if (earlier.empty() || is_mapped_in(group, binary.path)) found.push_back(binary);
    append(found, earlier);
  }
  return found;
}

// A relative path is the user's own. An absolute one is the target's.
std::vector<Binary> at_path(const TargetGroup& group, const std::string& text) {
  std::vector<Binary> found = mapped_where(
      group, [&](const MappedBinary& mapped) { return glob_match(text, mapped.binary.name); });
  if (!found.empty()) return found;
  const FileView files = text.starts_with('/') ? group.files() : FileView();
  found = as_run_by(group, files, files.glob(text));
  return found.empty() ? earlier_versions(group, files, text) : found;
}

// A library may also be known by its DT_SONAME, or by the link through which it was loaded.
std::vector<Binary> loaded_by_name(const NeededFiles& needed, const std::string& name) {
  std::vector<Binary> found;
  for (const NeededFiles::File& file : needed.files()) {
    const auto fits = [&](const std::string& other) { return is_named(other, name); };
    if (std::ranges::any_of(file.names, fits)) found.push_back(file.binary);
  }
  return found;
}

// For a name that no mapped file has. The process may not have started yet, or may call dlopen.
std::vector<Binary> expected_by_name(const Launch& launch, const std::string& name) {
  if (const std::optional<Binary>& program = launch.program) {
    const std::string real = launch.files.real_name(program->name);
    if (is_named(program->name, name) || is_named(real, name)) return {*program};
  }
  std::vector<Binary> found = launch.on_path(name);
  if (!found.empty()) return found;
  const NeededFiles needed(launch);
  found = loaded_by_name(needed, name);
  if (!found.empty()) return found;
  if (!has_wildcard(name)) {
    return needed.search('*' + name + '*',
                         [&](const std::string& file) { return is_named(file, name); });
  }
  std::set<std::string> names;  // a first search only gathers them, since it accepts none
  needed.search("*", [&](const std::string& file) {
    if (is_named(file, name)) names.insert(file);
    return false;
  });
  for (const std::string& one : names) {
    append(found, needed.search(one, [&](const std::string& file) { return file == one; }));
  }
  return found;
}

std::vector<Binary> found_in(const TargetGroup& group, const std::string& text) {
  if (text.find('/') != std::string::npos) return at_path(group, text);
  std::vector<Binary> found = mapped_where(
      group, [&](const MappedBinary& mapped) { return is_named(mapped.binary.name, text); });
  if (!found.empty()) return found;
  for (const Launch& launch : group.launches) {
    if (text != "*") {
      append(found, as_run_by(group, launch.files, expected_by_name(launch, text)));
    } else if (launch.program) {
      found.push_back(*launch.program);
    }
  }
  return found;
}

// The files that have taken the names of deleted ones. A process that starts later runs those.
std::vector<Binary> successors_of(const TargetGroup& group, const std::vector<Binary>& binaries) {
  std::vector<Binary> found;
  for (const MappedBinary& mapped : group.mapped) {
    if (!mapped.is_deleted) continue;
    if (std::ranges::count(binaries, mapped.binary.path, &Binary::path) == 0) continue;
    const std::optional<Binary> successor = group.files().find(mapped.binary.name);
    if (successor && is_native_elf(successor->path)) found.push_back(*successor);
  }
  return found;
}

std::vector<Binary> candidates(const std::string& text, const Target& target) {
  const TargetGroup ours{{Launch::like_ours()}};
  if (text == "*" && target.processes.empty()) {
    TargetGroup everyone = ours;
    std::set<std::pair<uint64_t, uint64_t>> seen;
    for (const uint32_t pid : running_processes()) add_mappings(everyone, pid, seen);
    return found_in(everyone, text);
  }
  std::vector<Binary> found;
  for (const TargetGroup& group : groups_of(target)) {
    append(found, found_in(group, text));
    if (target.follow_forks || !target.cgroup.empty()) append(found, successors_of(group, found));
  }
  // The user may mean a file of their own, such as /proc/12/root/bin/sh. If the target turns out
  // not to map it, the run says so.
  if (found.empty() && !target.processes.empty()) found = found_in(ours, text);
  return found.empty() && text != "*" ? FileView().glob("./" + text) : found;
}

std::map<std::string, FoundBinary>& found_binaries() {
  static std::map<std::string, FoundBinary> by_path;
  return by_path;
}

// Leaves one path for each file, and remembers it.
std::vector<Binary> settle(const std::vector<Binary>& binaries, const std::string& text) {
  std::vector<Binary> distinct;
  std::multimap<uint32_t, std::string> by_inode;
  for (const Binary& binary : binaries) {
    FoundBinary found{binary, text};
    if (stat(binary.path.c_str(), &found.status) != 0 && errno != EACCES) continue;
    const auto inode = static_cast<uint32_t>(found.status.st_ino);
    const auto [first, end] = by_inode.equal_range(inode);
    const auto is_it = [&](const auto& other) { return is_same_inode(other.second, binary.path); };
    if (std::any_of(first, end, is_it)) continue;
    by_inode.emplace(inode, binary.path);
    distinct.push_back(binary);
    FoundBinary& known = found_binaries().try_emplace(binary.path, found).first->second;
    if (known.text.empty()) known.text = text;
  }
  return distinct;
}

}  // namespace

bool is_named(const std::string& path, const std::string& name) {
  const std::string file = file_name_of(path);
  if (name == "libc" && file.starts_with("ld-musl-")) return true;  // it is the loader too
  if (!has_wildcard(name) && file.find(name) == std::string::npos) return false;
  for (const char* form :
       {"{}", "{}.so", "{}.so.*", "{}.[0-9]*", "{}-[0-9]*.so*", "{}.musl-*", "lib{}.so*"}) {
    if (glob_match(fmt::format(fmt::runtime(form), name), file)) return true;
  }
  return false;
}

std::vector<Binary> find_binaries(const std::string& text, const Target& target) {
  std::vector<Binary> found = settle(candidates(text, target), text);
  if (has_wildcard(text)) {
    std::erase_if(found, [](const Binary& binary) { return !is_native_elf(binary.path); });
  }
  if (found.empty()) {
    throw MissingProbe(fmt::format("there is no program or library `{}`", text),
                       "give its path, a name on PATH, or a name that `ldconfig -p` lists");
  }
  for (const Binary& binary : found) {
    if (ElfFile(binary.path).is_native()) continue;
    throw Error(fmt::format("{} is not a 64-bit program of this architecture", binary.name));
  }
  return found;
}

std::vector<Binary> binaries_loaded_with(const std::string& path, const Target& target) {
  const FoundBinary* known = how_found(path);
  const Binary own = known != nullptr ? known->binary : Binary{path, path};
  const std::vector<TargetGroup> groups = groups_of(target);
  const auto runs_it = [&](const TargetGroup& group) { return is_mapped_in(group, path); };
  const bool is_running = std::ranges::any_of(groups, runs_it);

  std::vector<Binary> found{own};
  for (const TargetGroup& group : groups) {
    append(found, mapped_where(group, [](const MappedBinary& mapped) {
             return is_native_elf(mapped.binary.path);
           }));
    if (is_running) continue;  // and so its libraries are mapped
    for (Launch launch : group.launches) {
      // The target may load the binary, or start it as a program of its own.
      for (const std::optional<Binary>& program : {launch.program, std::optional(own)}) {
        launch.program = program;
        NeededFiles needed(launch);
        needed.add(own);
        for (const NeededFiles::File& file : needed.files()) found.push_back(file.binary);
      }
    }
  }
  return settle(found, "");
}

const FoundBinary* how_found(const std::string& path) {
  const auto found = found_binaries().find(path);
  return found == found_binaries().end() ? nullptr : &found->second;
}

}  // namespace corescope
