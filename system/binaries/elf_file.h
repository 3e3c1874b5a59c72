// An executable or a shared library. The traced process may have written it, so it is read rather
// than mapped (it could shrink), and every size that it states is bounded.
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/base/owned.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

// Opens a file for reading, but only a regular one: opening a FIFO or a device could block or act.
Descriptor open_regular_file(const std::string& path);

std::string build_id_in_hex(std::string_view bytes);

struct ElfOptions {
  // We reach the files of a container, and deleted files, by paths under /proc. Their debug files
  // lie near the path that the process knows, under its root folder. Both are worked out from the
  // path unless `name` is given.
  std::string name;
  std::string root;
  bool may_be_object = false;  // accept a file that was never linked
};

class ElfFile {
 public:
  // Both throw Error.
  explicit ElfFile(const std::string& path, ElfOptions options = {});
  static ElfFile from_bytes(std::string_view bytes, const std::string& name);

  const std::string& path() const { return path_; }  // one that we can open
  const std::string& name() const { return name_; }  // its path as the traced process sees it
  const std::string& root() const { return root_; }  // that process's root folder, or ""
  const struct stat& status() const { return status_; }
  uint64_t size() const { return status_.st_size; }

  // Whether the loader chooses the file's address.
  bool is_relocated() const { return header_.e_type == ET_DYN; }
  bool is_native() const;  // of this architecture and word size
  const std::vector<GElf_Phdr>& segments() const { return segments_; }  // the loaded ones
  std::optional<GElf_Phdr> segment(uint32_t type) const;                // the first of that type
  // Between an address, as linked, and an offset in the file.
  std::optional<uint64_t> offset_of(uint64_t address) const;
  std::optional<uint64_t> address_of(uint64_t offset) const;

  std::optional<GElf_Shdr> section(std::string_view name) const;
  std::optional<GElf_Shdr> code_section_at(uint64_t address) const;
  // Both are empty unless the bytes are all there. The view lives as long as this object.
  std::string read(uint64_t offset, uint64_t size) const;
  std::string_view contents(std::string_view section) const;
  // The address, as linked, that the pointer at `address` holds once the file is loaded; or 0.
  uint64_t pointer_at(uint64_t address) const;
  std::vector<std::string> notes(std::string_view section, uint32_t type) const;
  std::string build_id() const;  // in hex; empty if it has none

  // Adds the functions and variables of one symbol table. `read_symbols` gathers all the tables.
  void add_symbols(std::string_view section, SymbolTable& table) const;

 private:
  ElfFile(Descriptor file, std::string path, ElfOptions options);
  Elf_Scn* find_section(std::string_view name) const;

  std::string path_, name_, root_;
  Descriptor file_;
  struct stat status_{};
  Owned<Elf, elf_end> elf_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
};

}  // namespace corescope
