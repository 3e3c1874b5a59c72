#include "system/binaries/needed_files.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "system/base/byte_reader.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"

namespace corescope {
namespace {

// LD_LIBRARY_PATH and the system's folders. Our own loader knows the latter, unless it came with
// the portable archive. Then it lists the archive's folder too, and has not heard of lib64.
std::vector<std::string> standard_library_folders() {
  const Owned<void, dlclose> self(dlopen(nullptr, RTLD_LAZY));
  Dl_serinfo sizes{};
  dlinfo(self.get(), RTLD_DI_SERINFOSIZE, &sizes);
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  dlinfo(self.get(), RTLD_DI_SERINFO, room.data());
  const char* chosen = getenv("LD_LIBRARY_PATH");
  std::vector<std::string> folders = split(chosen != nullptr ? chosen : "", ':');
  folders.emplace_back("/usr/lib64");
  const Dl_serpath* paths = room.data()->dls_serpath;
  for (unsigned i = 0; i < sizes.dls_cnt; ++i) folders.emplace_back(paths[i].dls_name);
  std::erase_if(folders, [](const std::string& folder) {
    return folder.empty() || folder.ends_with("/lib/corescope/libraries");
  });
  folders.emplace_back("/usr/local/lib");
  return folders;
}

std::string with_origin(std::string folder, const std::string& program) {
  for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
    if (!folder.starts_with(origin)) continue;
    folder.replace(0, origin.size(), program.substr(0, program.rfind('/')));
  }
  return folder;
}

// Adds the file's own folders to the front of `folders`.
std::vector<std::string> libraries_of(const ElfFile& file, std::vector<std::string>& folders) {
  constexpr size_t most_entries = 1024;
  std::vector<std::string> names;
  ByteReader entries(file.contents(".dynamic").substr(0, most_entries * sizeof(Elf64_Dyn)));
  while (entries.remaining() >= sizeof(Elf64_Dyn)) {
    const auto [tag, value] = entries.read<Elf64_Dyn>();
    if (tag != DT_NEEDED && tag != DT_RUNPATH && tag != DT_RPATH) continue;
    const std::string_view text =
        ByteReader(file.contents(".dynstr"), value.d_val).c_string().substr(0, PATH_MAX);
    if (tag == DT_NEEDED) {
      names.emplace_back(text);
      continue;
    }
    auto place = folders.begin();
    for (const std::string& folder : split(text, ':')) {
      if (folders.size() == most_entries) break;
      place = folders.insert(place, with_origin(folder, file.path())) + 1;
    }
  }
  for (std::string& name : names) {
    if (name.find('/') != std::string::npos) continue;
    const auto found = std::ranges::find_if(folders, [&](const std::string& folder) {
      return access((folder + '/' + name).c_str(), R_OK) == 0;
    });
    name = found == folders.end() ? "" : *found + '/' + name;
  }
  return names;
}

std::vector<std::string> directly_needed_by(const std::string& path,
                                            std::vector<std::string>& folders) {
  std::array<char, 256> start{};
  if (read(open_regular_file(path).get(), start.data(), start.size() - 1) < 0) return {};
  if (std::string_view(start.data()).starts_with("#!")) {
    const char* interpreter = &start[2] + strspn(&start[2], " \t");
    return {std::string(interpreter, strcspn(interpreter, " \t\n"))};
  }
  try {
    const ElfFile file(path);
    std::vector<std::string> needed = libraries_of(file, folders);
    const std::string_view loader = file.contents(".interp").substr(0, PATH_MAX);
    needed.emplace_back(loader.substr(0, loader.find('\0')));
    return needed;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<std::string> files_needed_by(const std::string& path) {
  constexpr size_t most_files = 256;
  std::vector<std::string> folders = standard_library_folders();
  std::vector<std::string> files;
  const auto add = [&](const std::string& file) {
    // The links of /proc lead to files that have no real path here.
    const Owned<char, free> real(file.starts_with("/proc/") ? strdup(file.c_str())
                                                            : realpath(file.c_str(), nullptr));
    if (real && files.size() < most_files && std::ranges::count(files, real.get()) == 0) {
      files.emplace_back(real.get());
    }
  };
  add(path);
  for (size_t next = 0; next < files.size(); ++next) {
    std::ranges::for_each(directly_needed_by(files[next], folders), add);
  }
  return files;
}

}  // namespace corescope
