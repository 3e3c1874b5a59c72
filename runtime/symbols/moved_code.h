// To get its code on huge pages, a program copies it to anonymous memory and puts that where the
// code was. The addresses still mean what the program's file says.
#pragma once

#include "system/binaries/elf_file.h"
#include "system/kernel/mappings.h"

namespace corescope {

// The offset in the file of what the kernel takes for the start of a program's code.
uint64_t offset_of_code(const ElfFile& program);

// As `code_mappings`, but such memory appears as a mapping of the file that it was copied from.
std::vector<CodeMapping> original_code_mappings(uint32_t pid);

}  // namespace corescope
