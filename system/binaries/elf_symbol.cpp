#include "system/binaries/elf_symbol.h"

#include <fmt/core.h>

#include "system/base/diagnostics.h"
#include "system/binaries/binary_symbols.h"

namespace corescope {

std::optional<ElfVariable> find_elf_variable(const std::string& path, const std::string& name) {
  const ElfFile file(path);
  const SymbolTable table = read_symbols(file);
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
