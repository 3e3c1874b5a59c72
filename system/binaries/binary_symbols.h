// The names that a binary's functions and variables have, from wherever they are kept.
#pragma once

#include "system/binaries/elf_file.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

// The exported symbols, and the first of these that the binary has: its own symbol table, that of
// its debug file, and what is left in a stripped binary (MiniDebugInfo and Go's table of
// functions). The result is sorted.
SymbolTable read_symbols(const ElfFile& binary);

}  // namespace corescope
