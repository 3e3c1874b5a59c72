#include "system/binaries/elf_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "system/arch/processor.h"
#include "system/base/diagnostics.h"
#include "system/base/files.h"

namespace corescope {
namespace {

constexpr uint64_t largest_section = uint64_t{512} << 20;

// A count of zero sections says that the real count is elsewhere, and libelf would allocate for
// however many that claims. Only object files need so many.
template <typename Header>
bool has_plain_counts(int file) {
  Header header{};
  return pread(file, &header, sizeof header, 0) == sizeof header && header.e_phnum != PN_XNUM &&
         (header.e_shnum != 0 || header.e_shoff == 0);
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header{};
  gelf_getshdr(section, &header);
  return header;
}

Elf_Data* data_of(Elf_Scn* section) {
  if (section == nullptr || header_of(section).sh_size > largest_section) return nullptr;
  Elf_Data* data = elf_getdata(section, nullptr);
  return data != nullptr && data->d_buf != nullptr ? data : nullptr;
}

std::string_view bytes_of(Elf_Scn* section) {
  const Elf_Data* data = data_of(section);
  return data != nullptr ? std::string_view(static_cast<char*>(data->d_buf), data->d_size) : "";
}

// A function can have several names, such as `malloc` and `__libc_malloc`. The best one to show has
// a size, is exported, has the fewest underscores in front and is the shortest, in that order.
uint32_t rank_of(const GElf_Sym& symbol, const char* name) {
  const std::string_view start(name, strnlen(name, 255));
  const size_t underscores = std::min<size_t>(start.find_first_not_of('_'), 3);
  const bool is_exported = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
  return (symbol.st_size != 0 ? 1U << 11 : 0) | (is_exported ? 1U << 10 : 0) |
         (3 - underscores) << 8 | (255 - start.size());
}

Descriptor open_binary(const std::string& path) {
  Descriptor file = open_regular_file(path);
  if (!file && errno != ENOEXEC) {
    throw Error(fmt::format("cannot read {}: {}", path, strerror(errno)));
  }
  return file;
}

// The kernel names an open file by its path in the mount namespace that it belongs to, with all
// symbolic links resolved. For /proc/12/root/bin/sh this gives "/usr/bin/dash" and "/proc/12/root".
std::pair<std::string, std::string> name_and_root(const std::string& path, int file) {
  std::array<char, PATH_MAX + 1> target{};
  const std::string link = fmt::format("/proc/self/fd/{}", file);
  std::string name = readlink(link.c_str(), target.data(), PATH_MAX) > 0 ? target.data() : path;
  if (name.ends_with(" (deleted)")) name.erase(name.rfind(' '));
  const bool is_of_process = path.starts_with("/proc/") && isdigit(path[6]) != 0;
  return {name, is_of_process ? path.substr(0, path.find('/', 6)) + "/root" : ""};
}

}  // namespace

std::string build_id_in_hex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes.substr(0, 64)) hex += fmt::format("{:02x}", byte);
  return hex;
}

Descriptor open_regular_file(const std::string& path) {
  const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!place) throw_if_out_of_descriptors("read " + path);
  struct stat status{};
  if (!place || fstat(place.get(), &status) != 0) return Descriptor();
  if (!S_ISREG(status.st_mode)) {
    errno = ENOEXEC;
    return Descriptor();
  }
  const std::string same = fmt::format("/proc/self/fd/{}", place.get());
  Descriptor file(open(same.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw_if_out_of_descriptors("read " + path);
  return file;
}

ElfFile::ElfFile(const std::string& path, ElfOptions options)
    : ElfFile(open_binary(path), path, std::move(options)) {}

ElfFile ElfFile::from_bytes(std::string_view bytes, const std::string& name) {
  Descriptor file(memfd_create("elf", MFD_CLOEXEC));
  if (write(file.get(), bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) {
    throw Error(fmt::format("cannot copy {}: {}", name, strerror(errno)));
  }
  std::string path = fmt::format("/proc/self/fd/{}", file.get());
  return {std::move(file), std::move(path), {.name = name}};
}

ElfFile::ElfFile(Descriptor file, std::string path, ElfOptions options)
    : path_(std::move(path)), name_(options.name), root_(options.root), file_(std::move(file)) {
  fstat(file_.get(), &status_);
  if (name_.empty()) std::tie(name_, root_) = name_and_root(path_, file_.get());
  const std::string identity = read(0, EI_NIDENT);
  if (!identity.empty() &&
      (identity[EI_CLASS] == ELFCLASS32 ? has_plain_counts<Elf32_Ehdr>(file_.get())
                                        : has_plain_counts<Elf64_Ehdr>(file_.get()))) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.get(), ELF_C_READ, nullptr));
  }
  if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr ||
      (header_.e_type != ET_EXEC && header_.e_type != ET_DYN && !options.may_be_object)) {
    throw Error(fmt::format("{} is not an ELF executable or shared library",
                            options.name.empty() ? path_ : name_),
                identity.starts_with("#!") ? "it is a script: probe its interpreter" : "");
  }
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
  }
}

bool ElfFile::is_native() const {
  return header_.e_machine == native_processor.elf_machine &&
         header_.e_ident[EI_CLASS] == ELFCLASS64;
}

std::optional<GElf_Phdr> ElfFile::segment(uint32_t type) const {
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == type) return segment;
  }
  return std::nullopt;
}

std::optional<uint64_t> ElfFile::offset_of(uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t distance = address - segment.p_vaddr;
    if (distance < segment.p_filesz) return segment.p_offset + distance;
  }
  return std::nullopt;
}

std::optional<uint64_t> ElfFile::address_of(uint64_t offset) const {
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t distance = offset - segment.p_offset;
    if (distance < segment.p_filesz) return segment.p_vaddr + distance;
  }
  return std::nullopt;
}

Elf_Scn* ElfFile::find_section(std::string_view name) const {
  const std::string_view names = bytes_of(elf_getscn(elf_.get(), header_.e_shstrndx));
  const std::string wanted = std::string(name) + '\0';
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    const size_t start = header_of(section).sh_name;
    if (start < names.size() && names.substr(start).starts_with(wanted)) return section;
  }
  return nullptr;
}

std::optional<GElf_Shdr> ElfFile::section(std::string_view name) const {
  Elf_Scn* found = find_section(name);
  return found != nullptr ? std::optional(header_of(found)) : std::nullopt;
}

std::optional<GElf_Shdr> ElfFile::code_section_at(uint64_t address) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    const GElf_Shdr header = header_of(section);
    if ((header.sh_flags & SHF_EXECINSTR) != 0 && address - header.sh_addr < header.sh_size) {
      return header;
    }
  }
  return std::nullopt;
}

std::string ElfFile::read(uint64_t offset, uint64_t size) const {
  if (size > std::min(largest_section, this->size())) return "";
  std::string bytes(size, '\0');
  const ssize_t count = pread(file_.get(), bytes.data(), size, static_cast<off_t>(offset));
  return count == static_cast<ssize_t>(size) ? bytes : "";
}

std::string_view ElfFile::contents(std::string_view section) const {
  return bytes_of(find_section(section));
}

uint64_t ElfFile::pointer_at(uint64_t address) const {
  uint64_t pointer = 0;
  if (const std::optional<uint64_t> offset = offset_of(address)) {
    read(*offset, sizeof pointer).copy(reinterpret_cast<char*>(&pointer), sizeof pointer);
  }
  if (pointer != 0 || !is_relocated()) return pointer;
  // Some linkers leave a zero in the file, and the value only in the relocation for the loader.
  for (const char* name : {".rela.dyn", ".rela"}) {
    Elf_Data* relocations = data_of(find_section(name));
    GElf_Rela relocation{};
    for (int index = 0; gelf_getrela(relocations, index, &relocation) != nullptr; ++index) {
      if (relocation.r_offset == address &&
          GELF_R_TYPE(relocation.r_info) == native_processor.relative_relocation) {
        return relocation.r_addend;
      }
    }
  }
  return 0;
}

std::vector<std::string> ElfFile::notes(std::string_view section, uint32_t type) const {
  std::vector<std::string> found;
  Elf_Data* data = data_of(find_section(section));
  GElf_Nhdr note{};
  size_t name = 0;
  size_t body = 0;
  for (size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &body)) != 0;) {
    if (note.n_type != type) continue;
    found.emplace_back(static_cast<char*>(data->d_buf) + body, note.n_descsz);
  }
  return found;
}

std::string ElfFile::build_id() const {
  const std::vector<std::string> found = notes(".note.gnu.build-id", NT_GNU_BUILD_ID);
  return found.empty() ? "" : build_id_in_hex(found[0]);
}

void ElfFile::add_symbols(std::string_view section, SymbolTable& table) const {
  Elf_Scn* symbols = find_section(section);
  Elf_Data* data = data_of(symbols);
  if (data == nullptr) return;
  const std::string_view names = bytes_of(elf_getscn(elf_.get(), header_of(symbols).sh_link));
  const uint32_t base = table.add_name(names);
  // This cuts the version from names such as "realpath@@GLIBC_2.3".
  std::replace(table.names.begin() + base, table.names.end(), '@', '\0');

  GElf_Sym symbol{};
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) continue;
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS) continue;
    if (symbol.st_name == 0 || symbol.st_name >= names.size()) continue;
    table.entries.push_back({
        .address = symbol.st_value,
        .size = static_cast<uint32_t>(std::min<uint64_t>(symbol.st_size, UINT32_MAX)),
        .name = base + symbol.st_name,
        .kind = type == STT_FUNC     ? SymbolTable::Kind::function
                : type == STT_OBJECT ? SymbolTable::Kind::data
                                     : SymbolTable::Kind::indirect_function,
        .rank = rank_of(symbol, &table.names[base + symbol.st_name]),
    });
  }
}

}  // namespace corescope
