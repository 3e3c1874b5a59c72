// The functions of a Go program. Go's runtime needs their names and bounds for its own stack
// traces, so it keeps them in a table, .gopclntab, that even a stripped program has.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "system/binaries/elf_file.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

bool is_go_binary(const ElfFile& file);

// The functions that Go compiled or assembled, sorted, with their exact sizes. C code that cgo
// linked in is not among them. The table is empty for another language, and also, after a warning,
// if it cannot be read.
SymbolTable read_go_functions(const ElfFile& file);

// The entries of the functions that were written in assembly. Empty if the table cannot be read.
std::set<uint64_t> read_go_assembly_functions(const ElfFile& file);

// The parser behind `read_go_functions`. The functions must all lie in `code`. `text_start` is the
// address that the table of Go 1.18 and later counts from. Throws Error.
struct AddressRange {
  uint64_t start = 0;
  uint64_t size = 0;
};
SymbolTable parse_go_functions(std::string_view table, uint64_t text_start, AddressRange code);

struct GoTableBytes {
  std::string bytes;
  uint64_t text_start = 0;
  AddressRange code;
};
// Nothing for a program in another language.
std::optional<GoTableBytes> read_go_table(const ElfFile& file);

// Whether this is the function to which Go has the kernel return from a signal handler.
bool is_go_signal_trampoline(std::string_view name);

// What an unwinder needs to know of one function.
struct GoFrames {
  struct Run {
    uint64_t address;     // of the first of these instructions
    int32_t frame_bytes;  // how far the stack pointer has moved since the function's entry
  };

  std::string_view name;
  std::vector<Run> runs;
  uint64_t end = 0;
  // The table says these two only since Go 1.18.
  bool is_outermost = false;
  bool changes_stack = false;  // it sets the stack pointer in a way that `runs` cannot follow
};
// In the order of their addresses. Throws Error.
void visit_go_frames(const GoTableBytes& go, const std::function<void(const GoFrames&)>& visit);

}  // namespace corescope
