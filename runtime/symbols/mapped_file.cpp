#include "runtime/symbols/mapped_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <mutex>

#include "system/arch/code_patterns.h"
#include "system/base/clock.h"
#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/binaries/binary_symbols.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

std::atomic<size_t> pins_held = 0;
std::atomic<uint64_t> spare_bytes_pinned = 0;

size_t most_pins() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::min<size_t>(descriptors.rlim_cur / 4, 8192);
}

// The mount and the inode that a path leads to.
std::pair<uint64_t, uint64_t> mount_and_inode(const std::string& path) {
  struct statx status{};
  statx(AT_FDCWD, path.c_str(), 0, STATX_MNT_ID | STATX_INO, &status);
  return {status.stx_mnt_id, status.stx_ino};
}

// `go run` and test suites delete a program as soon as it has run, and a pin keeps its names. But a
// pin also keeps a deleted file's space in use, and its file system from being unmounted. So this
// is done only within a budget, and only on the mounts of / and /tmp.
bool is_worth_pinning(const std::string& path, uint64_t size) {
  constexpr uint64_t most_spare_bytes = uint64_t{1} << 30;
  if (path.starts_with("/usr/") || pins_held >= most_pins() / 2 ||
      spare_bytes_pinned + size > most_spare_bytes) {
    return false;
  }
  const uint64_t mount = mount_and_inode(path).first;
  return mount == mount_and_inode("/").first || mount == mount_and_inode("/tmp").first;
}

// Null if the process has ended, or has our root.
std::shared_ptr<Pin> pin_root_of(uint32_t pid) {
  static std::mutex mutex;
  static std::map<std::pair<uint64_t, uint64_t>, std::weak_ptr<Pin>> roots;
  Descriptor root = find_in_root("", fmt::format("/proc/{}/root", pid));
  const auto identity = mount_and_inode(path_through(root));
  if (!root || identity == mount_and_inode("/")) return nullptr;
  const std::scoped_lock lock(mutex);
  std::erase_if(roots, [](const auto& known) { return known.second.expired(); });
  std::shared_ptr<Pin> pin = roots[identity].lock();
  if (!pin) roots[identity] = pin = std::make_shared<Pin>(std::move(root));
  return *pin ? pin : nullptr;
}

// `time` is on CLOCK_MONOTONIC. A change in the future only means that a file server's clock is
// off.
bool was_changed_since(const struct stat& status, uint64_t time) {
  const uint64_t changed_at = status.st_ctim.tv_sec * second + status.st_ctim.tv_nsec;
  const uint64_t elapsed = now(CLOCK_MONOTONIC) - time;
  return now(CLOCK_REALTIME) - changed_at < elapsed;
}

bool is_same_version(const struct stat& one, const struct stat& other) {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino && one.st_size == other.st_size &&
         one.st_mtim.tv_sec == other.st_mtim.tv_sec && one.st_mtim.tv_nsec == other.st_mtim.tv_nsec;
}

bool is_same_file(const std::string& path, const struct stat& known) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && is_same_version(status, known);
}

bool links_to(const std::string& link, const std::string& path) {
  std::array<char, PATH_MAX + 1> target{};
  return readlink(link.c_str(), target.data(), PATH_MAX) > 0 && path == target.data();
}

// Every 64-bit process has the same vDSO as ours.
std::string_view own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return "";
  return {reinterpret_cast<const char*>(header),
          header->e_shoff + size_t{header->e_shnum} * header->e_shentsize};
}

}  // namespace

std::optional<uint64_t> Image::bias(const CodeMapping& mapping) const {
  for (const GElf_Phdr& segment : segments) {
    if ((segment.p_flags & PF_X) != 0 && mapping.offset < segment.p_offset + segment.p_filesz &&
        segment.p_offset < mapping.offset + (mapping.end - mapping.start)) {
      return mapping.start - mapping.offset + segment.p_offset - segment.p_vaddr;
    }
  }
  return std::nullopt;
}

Pin::Pin(Descriptor place) {
  if (pins_held >= most_pins()) return;
  place_ = std::move(place);
  if (place_) ++pins_held;
}

Pin::~Pin() {
  if (place_) --pins_held;
}

std::string Pin::path() const { return path_through(place_); }

std::vector<std::string> likely_roots(uint32_t pid, uint32_t parent) {
  return {fmt::format("/proc/{}/root", pid), fmt::format("/proc/{}/root", parent), "/"};
}

MappedFile::MappedFile(const CodeMapping& mapping, uint64_t time)
    : path_(mapping.path), inode_(mapping.inode), mapped_at_(time) {}

MappedFile::~MappedFile() { spare_bytes_pinned -= spare_bytes_; }

bool MappedFile::has_changed() const {
  return is_located() ? !is_same_file(location_, status_) : was_overwritten_.load();
}

bool MappedFile::is_same_as(const MappedFile& other) const {
  // /proc adds " (deleted)" to the path of a file that has gone since it was mapped.
  const bool has_path = path_.starts_with(other.path_) || other.path_.starts_with(path_);
  return this == &other ||
         (has_path && inode_ == other.inode_ &&
          (!is_located() || !other.is_located() || is_same_version(status_, other.status_)));
}

void MappedFile::locate(const CodeMapping& mapping, uint32_t parent) {
  if (inode_ == 0 || is_located() || was_overwritten_) return;
  // On an overlay file system, `stat` and the mapping disagree about the device and the upper
  // half of the inode number. Once the file has been written to, the whole number differs.
  const auto is_candidate = [&](const Descriptor& place, bool is_link) {
    return fstat(place.get(), &status_) == 0 && S_ISREG(status_.st_mode) &&
           (static_cast<uint32_t>(status_.st_ino) == static_cast<uint32_t>(inode_) ||
            (is_link && links_to(mapping.link(), path_)));
  };
  Descriptor place = find_in_root("", mapping.link());
  if (is_candidate(place, true) && settle_on(std::move(place), mapping, parent)) return;
  for (const std::string& root : likely_roots(mapping.pid, parent)) {
    place = find_in_root(root, path_);
    if (!is_candidate(place, false)) continue;
    // A new file often gets the inode number of one that was just deleted.
    was_overwritten_ = was_changed_since(status_, mapped_at_);
    if (was_overwritten_ || settle_on(std::move(place), mapping, parent)) return;
  }
}

bool MappedFile::settle_on(Descriptor place, const CodeMapping& mapping, uint32_t parent) {
  if (!is_same_file(path_, status_)) {
    if (!pin_.emplace(std::move(place))) return false;
    root_ = pin_root_of(mapping.pid);
    if (!root_) root_ = pin_root_of(parent);
  } else if (is_worth_pinning(path_, status_.st_size)) {
    // `place` may lie on a container's mount of the same file, which must not be kept busy.
    pin_.emplace(find_in_root("", path_));
    spare_bytes_pinned += spare_bytes_ = status_.st_size;
  }
  location_ = pin_ && *pin_ ? pin_->path() : path_;
  is_located_ = true;
  return true;
}

std::optional<ElfFile> MappedFile::open(uint32_t pid) const {
  try {
    if (path_ == "[vdso]") return ElfFile::from_bytes(own_vdso(), path_);
    if (!is_located() || has_changed()) return std::nullopt;
    return ElfFile(location_, {.name = path_.substr(0, path_.rfind(" (deleted)")),
                               .root = root_ ? root_->path() : fmt::format("/proc/{}/root", pid)});
  } catch (const OutOfDescriptors& error) {
    warn_about_file(error.what(), error.help);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Image MappedFile::read(uint32_t pid, bool with_source_lines) const {
  const std::optional<ElfFile> file = open(pid);
  // A file that is there but is not ELF, such as a JIT compiler's, has no names to lose.
  if (!file)
    return {.is_lost = !is_located() || has_changed() || access(location_.c_str(), R_OK) != 0};
  try {
    return {.symbols = read_symbols(*file),
            .bounds = file->is_native() ? FunctionBounds(*file) : FunctionBounds(),
            .source_lines = with_source_lines ? std::make_unique<SourceLines>(*file) : nullptr,
            .segments = file->segments(),
            .build_id = file->build_id(),
            .signal_trampoline = path_ == "[vdso]"
                                     ? own_vdso().find(code_patterns().signal_return.bytes)
                                     : std::string::npos};
  } catch (const OutOfDescriptors& error) {
    warn_about_file(error.what(), error.help);
    return {.is_lost = true};
  } catch (const Error&) {
    return {.is_lost = true};  // its debug file was overwritten while we read it
  }
}

}  // namespace corescope
