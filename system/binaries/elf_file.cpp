#include "system/binaries/elf_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/binaries/elf_symbol.h"

namespace corescope {
namespace {

constexpr uint64_t largest_section = uint64_t{512} << 20;

#ifdef __aarch64__
constexpr int native_machine = EM_AARCH64;
#else
constexpr int native_machine = EM_X86_64;
#endif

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

// Of a function's aliases, people know the one that is exported, and has no underscores in front.
uint32_t rank_of(const GElf_Sym& symbol, const char* name) {
  const std::string_view start(name, strnlen(name, 255));
  const size_t underscores = std::min<size_t>(start.find_first_not_of('_'), 3);
  const bool is_exported = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
  return (symbol.st_size != 0 ? 1U << 11 : 0) | (is_exported ? 1U << 10 : 0) |
         (3 - underscores) << 8 | (255 - start.size());
}

}  // namespace

Descriptor open_regular_file(const std::string& path) {
  const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status{};
  if (!place || fstat(place.get(), &status) != 0) return Descriptor();
  if (!S_ISREG(status.st_mode)) {
    errno = ENOEXEC;
    return Descriptor();
  }
  const std::string same = fmt::format("/proc/self/fd/{}", place.get());
  return Descriptor(open(same.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

ElfFile::ElfFile(const std::string& path) : path_(path), file_(open_regular_file(path)) {
  if (!file_ && errno != ENOEXEC) {
    throw Error(fmt::format("cannot read {}: {}", path, strerror(errno)));
  }
  const std::string identity = read(0, EI_NIDENT);
  if (!identity.empty() &&
      (identity[EI_CLASS] == ELFCLASS32 ? has_plain_counts<Elf32_Ehdr>(file_.get())
                                        : has_plain_counts<Elf64_Ehdr>(file_.get()))) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(file_.get(), ELF_C_READ, nullptr));
  }
  if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr ||
      (header_.e_type != ET_EXEC && header_.e_type != ET_DYN)) {
    throw Error(fmt::format("{} is not an ELF executable or shared library", path),
                identity.starts_with("#!") ? "it is a script: probe its interpreter" : "");
  }
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
  }
}

bool ElfFile::is_native() const {
  return header_.e_machine == native_machine && header_.e_ident[EI_CLASS] == ELFCLASS64;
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
  if (size > largest_section) return "";
  std::string bytes(size, '\0');
  const ssize_t count = pread(file_.get(), bytes.data(), size, static_cast<off_t>(offset));
  return count == static_cast<ssize_t>(size) ? bytes : "";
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
  std::string hex;
  if (found.empty()) return hex;
  for (const unsigned char byte : found[0].substr(0, 64)) hex += fmt::format("{:02x}", byte);
  return hex;
}

// The places are those where GDB looks. A file with another build id is a stale one.
std::string ElfFile::debug_file(const std::string& known_as, const std::string& root) const {
  const std::string id = build_id();
  std::vector<std::string> places;
  if (id.size() > 2) {
    places.push_back(
        fmt::format("/usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)));
  }
  const std::string_view link = bytes_of(find_section(".gnu_debuglink"));
  const std::string_view name = link.substr(0, link.find('\0'));
  if (!name.empty() && name.find('/') == std::string_view::npos) {
    const Owned<char, free> real(known_as.empty() ? realpath(path_.c_str(), nullptr) : nullptr);
    std::string folder = real ? real.get() : known_as;
    folder.erase(folder.rfind('/') + 1);
    for (const std::string& place : {folder, folder + ".debug/", "/usr/lib/debug" + folder}) {
      places.push_back(place + std::string(name));
    }
  }
  for (const std::string& place : places) {
    for (const std::string& path : {root + place, place}) {
      if (access(path.c_str(), R_OK) != 0) continue;
      try {
        if (ElfFile(path).build_id() == id) return path;
      } catch (const Error&) {
        continue;
      }
    }
  }
  return "";
}

void ElfFile::add_symbols(std::string_view section, SymbolTable& table) const {
  Elf_Scn* symbols = find_section(section);
  Elf_Data* data = data_of(symbols);
  if (data == nullptr) return;
  const std::string_view names = bytes_of(elf_getscn(elf_.get(), header_of(symbols).sh_link));
  const uint32_t base = table.add_name(names);
  // A version, as in "realpath@@GLIBC_2.3", is no part of a name.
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

SymbolTable ElfFile::symbols(const std::string& debug_file) const {
  SymbolTable table;
  add_symbols(".symtab", table);
  if (table.entries.empty() && !debug_file.empty()) {
    ElfFile(debug_file).add_symbols(".symtab", table);
  }
  add_symbols(".dynsym", table);
  table.sort();
  return table;
}

std::optional<ElfVariable> find_elf_variable(const std::string& path, const std::string& name) {
  const ElfFile file(path);
  const SymbolTable table = file.symbols(file.debug_file());
  for (const SymbolTable::Entry& entry : table.entries) {
    const char* spelling = table.name(entry);
    if (name != spelling && name != demangle(spelling, false)) continue;
    return ElfVariable{.address = entry.address,
                       .file_offset = file.offset_of(entry.address).value_or(0),
                       .size = entry.size,
                       .is_relocated = file.is_relocated()};
  }
  return std::nullopt;
}

uint64_t elf_address_of_offset(const std::string& path, uint64_t file_offset) {
  const std::optional<uint64_t> address = ElfFile(path).address_of(file_offset);
  if (!address) throw Error(fmt::format("offset {:#x} of {} is never loaded", file_offset, path));
  return *address;
}

}  // namespace corescope
