// The functions of a Go program. Go's runtime needs their names and bounds for its own stack
// traces, so it keeps them in a table, .gopclntab, that even a stripped program has.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "system/binaries/elf_file.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

bool is_go_binary(const ElfFile& file);

// The functions that Go compiled or assembled, sorted, with their exact sizes. C code that cgo
// linked in is not among them. The table is empty for another language, and also, after a warning,
// if it cannot be read.
SymbolTable read_go_functions(const ElfFile& file);

// The parser behind `read_go_functions`. The functions must all lie in `code`. `text_start` is the
// address that the table of Go 1.18 and later counts from. Throws Error.
struct AddressRange {
  uint64_t start = 0;
  uint64_t size = 0;
};
SymbolTable parse_go_functions(std::string_view table, uint64_t text_start, AddressRange code);

}  // namespace corescope
