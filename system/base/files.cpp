#include "system/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "system/base/diagnostics.h"

namespace corescope {

std::optional<std::string> read_all(int descriptor) {
  std::string text;
  std::array<char, 16384> chunk{};
  for (;;) {
    const ssize_t size = read(descriptor, chunk.data(), chunk.size());
    if (size == 0) return text;
    if (size > 0) {
      text.append(chunk.data(), size);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
}

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_if_out_of_descriptors("read " + path);
  return file ? read_all(file.get()) : std::nullopt;
}

std::string read_line(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  return text.substr(0, text.find('\n'));
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  const Owned<DIR, closedir> folder(opendir(path.c_str()));
  if (!folder) throw_if_out_of_descriptors("read " + path);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

Descriptor find_in_root(const std::string& root, const std::string& path, int flags) {
  flags |= O_PATH | O_CLOEXEC;
  Descriptor found;
  if (root.empty()) {
    found = Descriptor(open(path.c_str(), flags));
  } else if (const Descriptor folder(open(root.c_str(), O_PATH | O_CLOEXEC)); folder) {
    const open_how how{.flags = static_cast<uint64_t>(flags), .resolve = RESOLVE_IN_ROOT};
    // The kernel gives up at ".." if anything on the machine was renamed or mounted meanwhile.
    for (int tries = 0; tries == 0 || (!found && errno == EAGAIN && tries < 100); ++tries) {
      found = Descriptor(
          static_cast<int>(syscall(SYS_openat2, folder.get(), path.c_str(), &how, sizeof how)));
    }
  }
  if (!found) throw_if_out_of_descriptors("find " + path);
  return found;
}

std::string path_through(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

void throw_if_out_of_descriptors(const std::string& action) {
  if (errno == ENFILE) {
    throw OutOfDescriptors(
        fmt::format("cannot {}: the machine has reached its limit on open files", action),
        "raise the sysctl fs.file-max");
  }
  if (errno != EMFILE) return;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  throw OutOfDescriptors(fmt::format("cannot {}: corescope has reached its limit of {} open files",
                                     action, limit.rlim_cur),
                         "raise `ulimit -n`, or use fewer probes");
}

}  // namespace corescope
