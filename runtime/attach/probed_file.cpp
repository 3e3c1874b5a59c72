#include "runtime/attach/probed_file.h"

#include <fmt/core.h>

#include <cstring>
#include <tuple>

#include "system/base/files.h"

namespace corescope {
namespace {

Descriptor open_probed_file(const std::string& path) {
  Descriptor file = open_regular_file(path);
  if (!file) throw Error(fmt::format("cannot probe {}: {}", path, strerror(errno)));
  return file;
}

auto version_of_file(const struct stat& status) {
  return std::tuple(status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec);
}

}  // namespace

ProbedFile::ProbedFile(const std::string& path)
    : descriptor(open_probed_file(path)), elf(path_through(descriptor)) {
  const FoundBinary* known = how_found(path);
  found = known != nullptr ? *known : FoundBinary{{path, path}, "", elf.status()};
  if (has_been_written()) {
    throw Error(fmt::format("{} has changed while corescope was starting", name()),
                "run corescope again");
  }
}

bool ProbedFile::has_been_written() const {
  struct stat status{};
  fstat(descriptor.get(), &status);
  return version_of_file(status) != version_of_file(found.status);
}

// On an overlay file system and on Btrfs, `stat` and a mapping disagree about the device, and on an
// overlay also about the upper half of the inode number.
bool ProbedFile::is_mapped_by(const CodeMapping& mapping) const {
  const struct stat& status = elf.status();
  return static_cast<uint32_t>(mapping.inode) == static_cast<uint32_t>(status.st_ino) &&
         (mapping.device == status.st_dev ||
          file_name_of(mapping.path).starts_with(file_name_of(elf.name())));
}

}  // namespace corescope
