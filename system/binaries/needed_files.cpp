#include "system/binaries/needed_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "system/arch/processor.h"
#include "system/base/byte_reader.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"

namespace corescope {
namespace {

// The files are the traced program's, and may claim anything.
constexpr size_t most_needed_files = 1024, most_dynamic_entries = 1024, most_search_folders = 256;

// The words of a list in which any of `separators` stands between them.
std::vector<std::string> words_of_list(std::string list, std::string_view separators) {
  std::ranges::replace_if(
      list, [&](char one) { return separators.find(one) != std::string::npos; }, ':');
  return list.empty() ? std::vector<std::string>{} : split(list, ':');
}

std::string debian_library_folder() {
  return fmt::format("lib/{}-linux-gnu", native_processor.name);
}

// Replaces $ORIGIN, $PLATFORM and $LIB. The last depends on how the loader was built, so it gives a
// path for each value that distributions use.
std::vector<std::string> with_tokens_replaced(const std::string& path, const std::string& origin) {
  std::vector<std::string> paths;
  for (const std::string& lib :
       {debian_library_folder(), std::string("lib64"), std::string("lib")}) {
    const std::pair<std::string, std::string_view> tokens[] = {
        {"ORIGIN", origin}, {"PLATFORM", native_processor.name}, {"LIB", lib}};
    std::string replaced = path.empty() ? "." : path;
    for (const auto& [token, value] : tokens) {
      for (const std::string& spelling : {'$' + token, "${" + token + '}'}) {
        for (size_t at = 0; (at = replaced.find(spelling, at)) < PATH_MAX; at += value.size()) {
          replaced.replace(at, spelling.size(), value);
        }
      }
    }
    if (paths.empty() || paths.back() != replaced) paths.push_back(replaced);
  }
  return paths;
}

// Reads the segments and not the sections, which a program can do without. Throws Error.
void read_needs(const ElfFile& elf, NeededFiles::File& file) {
  const auto text_at = [&](uint64_t offset) -> std::string {
    if (offset >= elf.size()) return "";
    return elf.read(offset, std::min<uint64_t>(PATH_MAX, elf.size() - offset)).c_str();
  };
  if (const auto segment = elf.segment(PT_INTERP)) file.interpreter = text_at(segment->p_offset);
  const GElf_Phdr dynamic = elf.segment(PT_DYNAMIC).value_or(GElf_Phdr{});
  const std::string bytes =
      elf.read(dynamic.p_offset,
               std::min<uint64_t>(dynamic.p_filesz, most_dynamic_entries * sizeof(Elf64_Dyn)));
  std::vector<Elf64_Dyn> entries;
  for (ByteReader reader(bytes); reader.remaining() >= sizeof(Elf64_Dyn);) {
    if (entries.emplace_back(reader.read<Elf64_Dyn>()).d_tag == DT_NULL) break;
  }
  const auto table = std::ranges::find(entries, DT_STRTAB, &Elf64_Dyn::d_tag);
  const auto strings = table == entries.end() ? std::nullopt : elf.offset_of(table->d_un.d_ptr);
  if (!strings) return;
  for (const auto& [tag, value] : entries) {
    if (tag == DT_NEEDED) file.needed.push_back(text_at(*strings + value.d_val));
    if (tag == DT_SONAME) file.names.push_back(text_at(*strings + value.d_val));
    if (tag == DT_RPATH) file.rpath = text_at(*strings + value.d_val);
    if (tag == DT_RUNPATH) file.runpath = text_at(*strings + value.d_val);
  }
  if (!file.runpath.empty()) file.rpath.clear();
}

// ld.so.cache is a header of 48 bytes, entries of 24, and their strings. Newer versions of a
// library come first, and builds for a newer processor come before the plain one.
std::vector<std::pair<std::string, std::string>> entries_of_cache(const std::string& file) {
  const std::string_view cache =
      std::string_view(file).substr(std::min(file.find("glibc-ld.so.cache1.1"), file.size()));
  std::vector<std::pair<std::string, std::string>> entries;
  try {
    const auto text_at = [&](uint64_t place) {
      const ByteReader reader(cache, ByteReader(cache, place).read<uint32_t>());
      return cache.substr(reader.position(), PATH_MAX);
    };
    const auto count = ByteReader(cache, 20).read<uint32_t>();
    for (uint64_t index = 0; index < std::min(count, 65536U); ++index) {
      entries.emplace_back(ByteReader(text_at(48 + 24 * index + 4)).c_string(),
                           ByteReader(text_at(48 + 24 * index + 8)).c_string());
    }
  } catch (const ReadPastEnd&) {
    return entries;
  }
  return entries;
}

// musl's loader is its C library too, and stands for all of these.
bool is_part_of_musl(const std::string& name) {
  constexpr const char* parts[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                   "libdl.", "libutil.",    "libxnet."};
  return std::ranges::any_of(parts, [&](const char* part) { return name.starts_with(part); });
}

// The loader ignores the environment of a program that starts as another user or group.
bool changes_identity(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 &&
         (((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
          ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()));
}

}  // namespace

NeededFiles::NeededFiles(Launch launch)
    : launch_(std::move(launch)), cache_(entries_of_cache(launch_.files.read("/etc/ld.so.cache"))) {
  if (launch_.program) add(*launch_.program);
}

void NeededFiles::add(const Binary& binary) {
  const bool is_program = files_.empty();
  add_one(binary, binary.name, 0);
  if (is_program && !files_.empty()) start_program();
  add_what_is_needed();
}

void NeededFiles::start_program() {
  File& program = files_.front();
  program.origin = parent_path(launch_.files.real_name(program.binary.name));
  // A library does not name its loader, but the name of the C library gives musl away.
  const auto is_musl = [](const std::string& name) {
    return name == "libc.so" || name.starts_with("libc.musl-");
  };
  if (program.interpreter.empty() && std::ranges::any_of(program.needed, is_musl)) {
    program.interpreter = fmt::format("/lib/ld-musl-{}.so.1", native_processor.name);
  }
  if (program.interpreter.empty() && program.needed.empty()) return;  // it is linked statically
  if (changes_identity(program.binary.path)) launch_.environment.clear();

  const std::string interpreter = program.interpreter;
  std::string preloads = launch_.variable("LD_PRELOAD");
  if (!uses_musl()) preloads += ':' + launch_.files.read("/etc/ld.so.preload");
  for (const std::string& name : words_of_list(preloads, " \t\n")) {
    if (!name.empty()) add_library(name, 0);
  }
  add_what_is_needed();
  if (!interpreter.empty()) add_library(interpreter, 0);
}

void NeededFiles::add_what_is_needed() {
  for (; completed_ < files_.size(); ++completed_) {
    const std::vector<std::string> needed = files_[completed_].needed;  // `files_` grows
    for (const std::string& name : needed) add_library(name, completed_);
  }
}

void NeededFiles::add_library(const std::string& name, size_t needed_by) {
  const auto has_name = [&](const File& file) { return std::ranges::count(file.names, name) != 0; };
  if (std::ranges::any_of(files_, has_name)) return;
  const std::string path = uses_musl() && is_part_of_musl(name) ? files_[0].interpreter : name;
  if (path.find('/') == std::string::npos) {
    const auto is_it = [&](const std::string& other) { return other == name; };
    for (const Binary& build : search_for(needed_by, name, is_it)) add_one(build, name, needed_by);
    return;
  }
  for (const std::string& place : with_tokens_replaced(path, files_[needed_by].origin)) {
    if (const auto binary = launch_.files.find(place)) return add_one(*binary, name, needed_by);
  }
}

void NeededFiles::add_one(const Binary& binary, const std::string& name, size_t needed_by) {
  for (File& file : files_) {
    if (is_same_inode(file.binary.path, binary.path)) return file.names.push_back(name);
  }
  File file{.binary = binary,
            .names = {name},
            .origin = parent_path(binary.name),
            .needed_by = needed_by};
  try {
    const ElfFile elf(binary.path);
    if (!elf.is_native() || files_.size() == most_needed_files) return;
    read_needs(elf, file);
  } catch (const Error&) {
    return;
  }
  files_.push_back(std::move(file));
}

bool NeededFiles::uses_musl() const {
  return !files_.empty() && file_name_of(files_[0].interpreter).starts_with("ld-musl-");
}

// The folders that the files and the environment name for the libraries of `user`, in order.
std::vector<std::string> NeededFiles::chosen_folders(size_t user) const {
  std::vector<std::string> folders;
  if (files_.empty()) return folders;
  const auto add_list = [&](const std::string& list, const File& owner) {
    for (const std::string& word : words_of_list(list, uses_musl() ? "\n" : ";")) {
      if (folders.size() >= most_search_folders) return;
      std::ranges::move(with_tokens_replaced(word, owner.origin), std::back_inserter(folders));
    }
  };
  // The list of `user`, of the file that needed it, and so on up to the program.
  const auto add_inherited = [&] {
    for (size_t index = user;; index = files_[index].needed_by) {
      const File& file = files_[index];
      add_list(uses_musl() ? file.rpath + file.runpath : file.rpath, file);
      if (index == 0) return;
    }
  };
  // For glibc, an RPATH comes before the environment and is inherited. A RUNPATH comes after it, is
  // not inherited, and turns off every RPATH. musl inherits both, and looks at them last.
  if (!uses_musl() && files_[user].runpath.empty()) add_inherited();
  add_list(launch_.variable("LD_LIBRARY_PATH"), files_[0]);
  uses_musl() ? add_inherited() : add_list(files_[user].runpath, files_[user]);
  return folders;
}

std::vector<std::string> NeededFiles::system_folders() const {
  if (!uses_musl()) {
    const std::string debian = debian_library_folder();
    return {'/' + debian, "/usr/" + debian, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
  }
  // /opt/lib/ld-musl-x86_64.so.1 reads /opt/etc/ld-musl-x86_64.path.
  const std::string list = launch_.files.read(
      fmt::format("{}/etc/ld-musl-{}.path", parent_path(parent_path(files_[0].interpreter)),
                  native_processor.name));
  std::vector<std::string> folders =
      words_of_list(list.empty() ? "/lib:/usr/local/lib:/usr/lib" : list, "\n");
  std::erase(folders, "");
  return folders;
}

// Which build for a newer processor the loader takes, if any, depends on the processor, the loader
// and its tunables. So those are gathered on the way to a plain build, and a probe goes on each.
std::vector<Binary> NeededFiles::search_for(size_t user, const std::string& pattern,
                                            const LibraryFilter& wanted) const {
  std::vector<Binary> found;
  const auto take = [&](const std::vector<Binary>& binaries) {
    const size_t before = found.size();
    std::ranges::copy_if(binaries, std::back_inserter(found), [&](const Binary& binary) {
      return wanted(file_name_of(binary.name)) && is_native_elf(binary.path);
    });
    return found.size() > before;
  };
  const auto is_in = [&](const std::string& folder) {
    if (!uses_musl()) take(launch_.files.glob(folder + "/glibc-hwcaps/*/" + pattern));
    return take(launch_.files.glob(folder + '/' + pattern));
  };
  if (std::ranges::any_of(chosen_folders(user), is_in)) return found;
  for (const auto& [name, path] : cache_) {
    if (uses_musl() || !wanted(name) || !take(launch_.files.glob(path))) continue;
    if (path.find("/glibc-hwcaps/") == std::string::npos) return found;
  }
  for (const std::string& folder : system_folders()) {
    if (is_in(folder)) break;
  }
  return found;
}

std::vector<std::string> files_needed_by(const std::vector<std::string>& command) {
  NeededFiles needed(Launch::of_command(command));
  needed.add({command.front(), command.front()});  // a library, or a launcher such as `env`
  std::vector<std::string> paths;
  for (const NeededFiles::File& file : needed.files()) {
    // The links of /proc lead to files that have no real path here.
    const std::string& place = file.binary.path;
    paths.push_back(place.starts_with("/proc/") ? place : FileView().real_name(place));
  }
  return paths;
}

bool is_native_elf(const std::string& path) {
  try {
    return ElfFile(path).is_native();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace corescope
