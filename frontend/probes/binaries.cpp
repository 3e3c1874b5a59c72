#include "frontend/probes/binaries.h"

#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>

#include <cstring>
#include <set>

#include "system/base/files.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"
#include "system/kernel/mappings.h"

namespace corescope {
namespace {

bool is_native_elf(const std::string& path) {
  try {
    return ElfFile(path).is_native();
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::pair<dev_t, ino_t>> identity_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// A target in a container has files of its own.
Binary as_seen_by(const Target& target, const std::string& path) {
  if (target.processes.empty()) return {path, path};
  const std::string theirs = fmt::format("/proc/{}/root{}", target.processes.front(), path);
  const auto identity = path.starts_with('/') ? identity_of(theirs) : std::nullopt;
  return {path, identity && identity != identity_of(path) ? theirs : path};
}

std::vector<Binary> mapped_by(const std::vector<uint32_t>& pids) {
  std::vector<Binary> binaries;
  for (const uint32_t pid : pids) {
    for (const CodeMapping& mapping : code_mappings(pid)) {
      if (mapping.inode == 0) continue;
      const auto identity = identity_of(mapping.link());  // needs root, which listing does not
      const bool is_elsewhere = identity && identity != identity_of(mapping.path);
      binaries.push_back({mapping.path.substr(0, mapping.path.rfind(" (deleted)")),
                          is_elsewhere ? mapping.link() : mapping.path});
    }
  }
  return binaries;
}

// "libssl", "ssl" and "libssl.so.3" all name libssl.so.3.
bool is_named(const std::string& path, const std::string& name) {
  const std::string file = path.substr(path.rfind('/') + 1);
  if (!has_wildcard(name) && file.find(name) == std::string::npos) return false;
  for (const char* form : {"{}", "{}.so", "{}.so.*", "{}.[0-9]*", "{}-[0-9]*.so*", "lib{}.so*"}) {
    if (glob_match(fmt::format(fmt::runtime(form), name), file)) return true;
  }
  return false;
}

// The dynamic loader's cache is a header of 48 bytes, entries of 24, and their strings. Newer
// versions of a library come first.
std::vector<Binary> cached_libraries(const std::string& name) {
  const std::string file = read_file("/etc/ld.so.cache").value_or("");
  const std::string cache = file.substr(std::min(file.find("glibc-ld.so.cache1.1"), file.size()));
  const auto word = [&](size_t offset) {
    uint32_t value = 0;
    if (offset + sizeof value <= cache.size()) memcpy(&value, &cache[offset], sizeof value);
    return value;
  };
  std::vector<Binary> found;
  for (size_t index = 0; index < std::min<size_t>(word(20), cache.size() / 24); ++index) {
    const std::string path = &cache[std::min<size_t>(word(48 + 24 * index + 8), cache.size())];
    if (!is_named(path, name) || !is_native_elf(path)) continue;
    found.push_back({path, path});
    if (!has_wildcard(name)) break;
  }
  return found;
}

std::vector<Binary> globbed(const std::string& pattern) {
  glob_t paths{};
  const Owned<glob_t, globfree> owner(&paths);
  glob(pattern.c_str(), 0, nullptr, &paths);
  std::vector<Binary> found;
  for (size_t index = 0; index < paths.gl_pathc; ++index) {
    found.push_back({paths.gl_pathv[index], paths.gl_pathv[index]});
  }
  return found;
}

std::vector<Binary> candidates(const std::string& text, const Target& target) {
  if (text == "*" && target.is_child) return {{target.executable, target.executable}};
  if (text == "*")
    return mapped_by(target.processes.empty() ? running_processes() : target.processes);

  // What the target has mapped comes first: the file of that name may have been replaced since.
  const bool is_path = text.find('/') != std::string::npos;
  std::vector<Binary> found = target.is_child ? std::vector<Binary>{} : mapped_by(target.processes);
  std::erase_if(found, [&](const Binary& binary) {
    return is_path ? !glob_match(text, binary.name) : !is_named(binary.name, text);
  });
  if (!found.empty()) return found;
  if (is_path) return has_wildcard(text) ? globbed(text) : std::vector{as_seen_by(target, text)};

  const char* folders = getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "", ':')) {
    found = globbed(fmt::format("{}/{}", folder.empty() ? "." : folder, text));
    if (!found.empty()) return found;
  }
  found = cached_libraries(text);
  if (found.empty() && target.is_child && is_named(target.executable, text)) {
    return candidates("*", target);
  }
  return found.empty() ? globbed("./" + text) : found;
}

}  // namespace

std::vector<Binary> find_binaries(const std::string& text, const Target& target) {
  std::vector<Binary> found = candidates(text, target);
  std::set<std::pair<dev_t, ino_t>> seen;
  std::erase_if(found, [&](const Binary& binary) {
    const auto identity = identity_of(binary.path);
    if (!identity && errno == EACCES && !has_wildcard(text)) return false;  // reported when opened
    return !identity || !seen.insert(*identity).second ||
           (has_wildcard(text) && !is_native_elf(binary.path));
  });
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

}  // namespace corescope
