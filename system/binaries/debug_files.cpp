// The places are those of GDB's manual, under "Debugging Information in Separate Files". For
// /usr/bin/ls with the build id abcdef and a debug link to ls.debug, they are in this order:
//
//   /usr/lib/debug/.build-id/ab/cdef.debug
//   /usr/bin/ls.debug
//   /usr/bin/.debug/ls.debug
//   /usr/lib/debug/usr/bin/ls.debug
//
// The last three are also tried with the program's own name, as other tracers do. A folder of
// --debuginfo is searched like /usr/lib/debug, and at its top too. A debuginfod server comes last.
#include "system/binaries/debug_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "system/base/byte_reader.h"
#include "system/base/files.h"
#include "system/binaries/debuginfod.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

constexpr uint64_t largest_checksummed_file = uint64_t{8} << 30;

std::vector<std::string>& added_debug_folders() {
  static std::vector<std::string> folders;
  return folders;
}

// What `objcopy --add-gnu-debuglink` records of the debug file.
struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

std::optional<DebugLink> debug_link_of(const ElfFile& binary) {
  try {
    ByteReader section(binary.contents(".gnu_debuglink"));
    const std::string name(section.c_string());
    if (name.empty() || name.find('/') != std::string::npos) return std::nullopt;
    return DebugLink{name, section.skip(-section.position() % 4).read<uint32_t>()};
  } catch (const ReadPastEnd&) {
    return std::nullopt;
  }
}

// This reads the whole file, and a script may ask for the same file many times.
uint32_t checksum_of(const ElfFile& file) {
  static std::mutex mutex;  // unwind tables are loaded by a thread of their own
  const std::scoped_lock lock(mutex);
  static std::map<std::tuple<dev_t, ino_t, time_t, long>, uint32_t> known;
  const struct stat& status = file.status();
  const auto [entry, is_new] = known.try_emplace(
      {status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}, 0);
  constexpr uint64_t chunk_size = 1 << 20;
  for (uint64_t offset = 0; is_new && offset < file.size(); offset += chunk_size) {
    const std::string chunk = file.read(offset, std::min(chunk_size, file.size() - offset));
    entry->second =
        crc32(entry->second, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  }
  return entry->second;
}

// Empty if the file is sure to be the binary's own.
std::string reason_to_distrust(const ElfFile& binary, const ElfFile& debug) {
  if (std::string reason = difference_in_build(binary, debug); !reason.empty()) return reason;
  if (!binary.build_id().empty() && !debug.build_id().empty()) return "";
  const std::optional<DebugLink> link = debug_link_of(binary);
  if (!link) return "neither a build id nor a debug link shows that it is from the same build";
  if (debug.size() > largest_checksummed_file) return "it is too large to check without a build id";
  if (checksum_of(debug) == link->checksum) return "";
  return "it is stale: its CRC does not match the one in the debug link";
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::vector<std::string> debug_folders_for(const ElfFile& binary) {
  std::vector<std::string> folders;
  for (const std::string& folder : added_debug_folders()) {
    folders.push_back(folder);
    if (!folder.starts_with('/')) folders.push_back(folder_of(binary.name()) + folder);
  }
  folders.emplace_back("/usr/lib/debug");
  return folders;
}

std::vector<std::string> places_by_build_id(const ElfFile& binary, const std::string& id) {
  std::vector<std::string> places;
  if (id.size() <= 2) return places;
  for (const std::string& folder : debug_folders_for(binary)) {
    places.push_back(
        fmt::format("{}/.build-id/{}/{}.debug", folder, id.substr(0, 2), id.substr(2)));
  }
  return places;
}

std::vector<std::string> places_of_debug_file(const ElfFile& binary) {
  const std::string home = folder_of(binary.name());
  const std::string own_name = binary.name().substr(home.size());
  std::vector<std::string> names = {own_name + ".debug", own_name};
  if (const auto link = debug_link_of(binary)) names.insert(names.begin(), link->name);

  std::vector<std::string> places = places_by_build_id(binary, binary.build_id());
  for (const std::string& name : names) {
    if (name != own_name) places.push_back(home + name);
    places.push_back(fmt::format("{}.debug/{}", home, name));
    for (const std::string& folder : debug_folders_for(binary)) {
      places.push_back(fmt::format("{}/{}{}", folder, home.substr(home.starts_with('/')), name));
      places.push_back(fmt::format("{}/{}", folder, name));
    }
  }
  return places;
}

// The user has chosen these folders, and so vouches for the files in them, whoever owns those.
bool is_in_added_folder(const DebugFile& file) {
  std::error_code ignored;
  return std::filesystem::equivalent(file.name, file.path(), ignored) &&
         std::ranges::any_of(added_debug_folders(), [&](const std::string& folder) {
           const std::filesystem::path whole = std::filesystem::canonical(folder, ignored);
           return !whole.empty() && file.name.starts_with((whole / "").string());
         });
}

// Empty if only root, we, and those who can write `described` can write the debug file.
std::string reason_to_fear(const struct stat& described, const struct stat& debug) {
  if (debug.st_uid != 0 && debug.st_uid != geteuid() && debug.st_uid != described.st_uid) {
    return fmt::format("it belongs to another user, {}", debug.st_uid);
  }
  const bool by_anyone = (debug.st_mode & S_IWOTH) != 0;
  const bool by_group = (debug.st_mode & S_IWGRP) != 0 && debug.st_gid != 0 &&
                        debug.st_gid != getegid() && debug.st_gid != described.st_gid;
  return (by_anyone || by_group) && (described.st_mode & S_IWOTH) == 0 ? "other users can write it"
                                                                       : "";
}

// The first of `places` against which `objection` has nothing to say. In a container, each place is
// tried inside it and then outside.
template <typename Objection>
DebugFile first_trusted(const ElfFile& owner, const std::vector<std::string>& places,
                        const Objection& objection, bool warns = true) {
  std::set<std::pair<dev_t, ino_t>> seen = {{owner.status().st_dev, owner.status().st_ino}};
  for (const std::string& place : places) {
    for (const std::string& root : {place.starts_with('/') ? owner.root() : "", std::string()}) {
      DebugFile file{.place = find_in_root(root, place), .root = root};
      struct stat status{};
      if (fstat(file.place.get(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      if (!seen.emplace(status.st_dev, status.st_ino).second) continue;
      std::error_code ignored;
      file.name = std::filesystem::read_symlink(file.path(), ignored);
      std::string reason = is_in_added_folder(file) ? "" : reason_to_fear(owner.status(), status);
      const char* help = reason.empty() ? "install the debug file that was made with this build"
                                        : "a debug file decides where probes go; if you trust it, "
                                          "name its folder with --debuginfo";
      try {
        if (reason.empty()) reason = objection(file);
      } catch (const OutOfDescriptors&) {
        throw;
      } catch (const Error& error) {
        reason = error.what();
      }
      if (reason.empty()) return file;
      if (!warns) continue;
      warn_about_file(
          fmt::format("ignoring the debug file {} for {}: {}", place, owner.name(), reason), help);
    }
  }
  return {};
}

template <typename Objection>
DebugFile find_here_or_download(const ElfFile& owner, const std::vector<std::string>& places,
                                const std::string& build_id, const Objection& objection) {
  DebugFile file = first_trusted(owner, places, objection);
  if (!file.empty()) return file;
  return first_trusted(owner, {download_debug_file(build_id)}, objection);
}

bool has_dwarf(const ElfFile& file) {
  return file.section(".debug_info") || file.section(".zdebug_info");
}

}  // namespace

std::string DebugFile::path() const { return empty() ? "" : path_through(place); }

ElfFile DebugFile::open() const { return ElfFile(path(), {.name = name, .root = root}); }

void add_debug_folder(const std::string& folder) { added_debug_folders().push_back(folder); }

std::string difference_in_build(const ElfFile& binary, const ElfFile& debug) {
  const std::string id = binary.build_id();
  const std::string other_id = debug.build_id();
  if (!id.empty() && !other_id.empty() && id != other_id) {
    return "it is stale: its build id does not match";
  }
  // Some builds set the id to a constant. A debug file keeps the headers of the binary's sections.
  const std::optional<GElf_Shdr> code = binary.section(".text");
  const std::optional<GElf_Shdr> other_code = debug.section(".text");
  if (code && other_code &&
      (code->sh_addr != other_code->sh_addr || code->sh_size != other_code->sh_size)) {
    return "it is stale: the address or size of its code does not match";
  }
  return "";
}

DebugFile find_debug_file(const ElfFile& binary) {
  return find_here_or_download(
      binary, places_of_debug_file(binary), binary.build_id(), [&](const DebugFile& candidate) {
        const ElfFile debug = candidate.open();
        std::string reason = reason_to_distrust(binary, debug);
        const bool is_empty = !debug.section(".symtab") && !has_dwarf(debug);
        return reason.empty() && is_empty ? "it has neither symbols nor DWARF" : reason;
      });
}

DebugFile find_local_debug_file(const ElfFile& binary) {
  const auto objection = [&](const DebugFile& candidate) {
    return reason_to_distrust(binary, candidate.open());
  };
  return first_trusted(binary, places_of_debug_file(binary), objection, false);
}

DebugFile find_supplementary_file(const ElfFile& dwarf_file) {
  // The section holds a path, a NUL and a build id.
  const std::string_view link = dwarf_file.contents(".gnu_debugaltlink");
  const size_t path_end = link.find('\0');
  if (path_end == std::string_view::npos) return {};
  const std::string path(link.substr(0, path_end));
  const std::string id = build_id_in_hex(link.substr(path_end + 1));
  std::vector<std::string> places = places_by_build_id(dwarf_file, id);
  places.push_back(path.starts_with('/') ? path : folder_of(dwarf_file.name()) + path);
  // A package that was unpacked in a folder of --debuginfo still names its installed place.
  constexpr std::string_view installed = "/usr/lib/debug/";
  for (const std::string& folder : added_debug_folders()) {
    if (path.starts_with(installed)) places.push_back(folder + path.substr(installed.size() - 1));
  }
  return find_here_or_download(dwarf_file, places, id, [&](const DebugFile& candidate) {
    const bool is_same =
        ElfFile(candidate.path(), {.name = candidate.name, .may_be_object = true}).build_id() == id;
    return is_same ? "" : "it is stale: its build id does not match";
  });
}

DebugFile find_dwarf_file(const ElfFile& binary) {
  DebugFile found = has_dwarf(binary)
                        ? DebugFile{find_in_root("", binary.path()), binary.name(), binary.root()}
                        : find_debug_file(binary);
  if (found.empty()) return {};
  const ElfFile file = found.open();
  // libdw would take whatever file has the supplement's name, without a look at its build id.
  if (file.section(".gnu_debugaltlink") && find_supplementary_file(file).empty()) {
    warn_about_file(fmt::format("ignoring the DWARF of {}: the supplementary file that it needs is "
                                "missing or stale",
                                binary.name()),
                    fmt::format("`readelf --debug-dump=links {}` names that file", found.name));
    return {};
  }
  return has_dwarf(file) ? std::move(found) : DebugFile();
}

}  // namespace corescope
