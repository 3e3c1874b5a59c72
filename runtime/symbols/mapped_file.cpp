#include "runtime/symbols/mapped_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include <array>
#include <climits>

#include "system/arch/code_patterns.h"
#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/binaries/binary_symbols.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

size_t pins_held = 0;

bool is_same_file(const std::string& path, const struct stat& known) {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && now.st_dev == known.st_dev &&
         now.st_ino == known.st_ino && now.st_size == known.st_size &&
         now.st_mtim.tv_sec == known.st_mtim.tv_sec && now.st_mtim.tv_nsec == known.st_mtim.tv_nsec;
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

Pin::Pin(const std::string& path) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  if (pins_held >= std::min<size_t>(descriptors.rlim_cur / 4, 8192)) return;
  place_ = Descriptor(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (place_) ++pins_held;
}

Pin::~Pin() {
  if (place_) --pins_held;
}

std::string Pin::path() const { return fmt::format("/proc/self/fd/{}", place_.get()); }

bool MappedFile::has_changed() const { return is_located() && !is_same_file(location_, status_); }

void MappedFile::locate(const CodeMapping& mapping, uint32_t parent) {
  if (mapping.inode == 0) return;
  for (const std::string& path :
       {mapping.link(), fmt::format("/proc/{}/root{}", mapping.pid, path_),
        fmt::format("/proc/{}/root{}", parent, path_), path_}) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    // On an overlay file system, `stat` and the mapping disagree about the device and the upper
    // half of the inode number. Once the file has been written to, the whole number differs.
    const bool has_inode =
        static_cast<uint32_t>(status.st_ino) == static_cast<uint32_t>(mapping.inode);
    if (!has_inode && !(path == mapping.link() && links_to(path, path_))) continue;
    status_ = status;
    if (is_same_file(path_, status)) {
      location_ = path_;
      return;
    }
    location_ = pin_.emplace(path).path();
    if (!has_changed()) return;
    location_.clear();
  }
}

std::optional<ElfFile> MappedFile::open(uint32_t pid) const {
  try {
    if (path_ == "[vdso]") return ElfFile::from_bytes(own_vdso(), path_);
    if (!is_located() || has_changed()) return std::nullopt;
    return ElfFile(location_, {.name = path_.substr(0, path_.rfind(" (deleted)")),
                               .root = fmt::format("/proc/{}/root", pid)});
  } catch (const OutOfDescriptors& error) {
    warn_about_file(error.what(), error.help);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Image MappedFile::read(uint32_t pid, bool with_source_lines) const {
  const std::optional<ElfFile> file = open(pid);
  if (!file) return {};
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
    return {};
  } catch (const Error&) {
    return {};  // its debug file went away while we read it
  }
}

}  // namespace corescope
