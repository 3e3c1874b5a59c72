// What `uaddr` needs of a binary. Both functions throw Error if it cannot be read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace corescope {

struct ElfVariable {
  uint64_t address = 0;      // as linked
  uint64_t file_offset = 0;  // 0 if it takes no room in the file
  uint64_t size = 0;
  bool is_relocated = false;  // the file is loaded at an address of the loader's choice
};

std::optional<ElfVariable> find_elf_variable(const std::string& path, const std::string& name);

// The address, as linked, of a place in the file.
uint64_t elf_address_of_offset(const std::string& path, uint64_t file_offset);

}  // namespace corescope
