// An executable or a shared library. The traced process may have written it, so it is read rather
// than mapped (it could shrink), and every size that it states is bounded.
#pragma once

#include <gelf.h>

#include <optional>

#include "system/base/owned.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

// For reading. None unless `path` is a regular file: opening a FIFO or a device could block or act.
Descriptor open_regular_file(const std::string& path);

class ElfFile {
 public:
  explicit ElfFile(const std::string& path);  // throws Error

  bool is_relocated() const { return header_.e_type == ET_DYN; }
  bool is_native() const;  // of this architecture and word size
  const std::vector<GElf_Phdr>& segments() const { return segments_; }  // the loaded ones
  std::optional<uint64_t> offset_of(uint64_t address) const;
  std::optional<uint64_t> address_of(uint64_t offset) const;

  std::optional<GElf_Shdr> section(std::string_view name) const;
  std::optional<GElf_Shdr> code_section_at(uint64_t address) const;
  std::string read(uint64_t offset, uint64_t size) const;  // empty unless it is all there
  std::vector<std::string> notes(std::string_view section, uint32_t type) const;
  std::string build_id() const;  // in hex

  // The path of the file with the symbols and DWARF that were split from this one, or "". It is
  // also looked for under `root`. `known_as` is this file's path there, if it was opened by
  // another.
  std::string debug_file(const std::string& known_as = "", const std::string& root = "") const;
  // Sorted. Adds those of `debug_file` unless that is "".
  SymbolTable symbols(const std::string& debug_file) const;

 private:
  Elf_Scn* find_section(std::string_view name) const;
  void add_symbols(std::string_view section, SymbolTable& table) const;

  std::string path_;
  Descriptor file_;
  Owned<Elf, elf_end> elf_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
};

}  // namespace corescope
