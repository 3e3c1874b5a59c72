#include "system/binaries/binary_symbols.h"

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "system/base/diagnostics.h"
#include "system/base/loadable_modules.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/go_functions.h"

namespace corescope {
namespace {

constexpr size_t largest_mini_debug_info = size_t{256} << 20;

// MiniDebugInfo is how Fedora and its relatives ship the symbols that they strip: as a small ELF
// file, packed with xz, in a section of the binary.
void add_mini_debug_info(const ElfFile& binary, SymbolTable& table) {
  if (!binary.section(".gnu_debugdata")) return;
  try {
    using Unpack = bool(std::string_view packed, size_t limit, std::string& unpacked);
    std::string bytes;
    if (!reinterpret_cast<Unpack*>(load_module("xz", "corescope_unpack_xz"))(
            binary.contents(".gnu_debugdata"), largest_mini_debug_info, bytes)) {
      throw Error("it is damaged, or larger than 256 MB");
    }
    const ElfFile inner = ElfFile::from_bytes(bytes, "its content");
    const std::string difference = difference_in_build(binary, inner);
    if (!difference.empty()) throw Error(difference);
    inner.add_symbols(".symtab", table);
  } catch (const Error& error) {
    warn_about_file(
        fmt::format("ignoring the MiniDebugInfo of {}: {}", binary.name(), error.what()));
  }
}

}  // namespace

SymbolTable read_symbols(const ElfFile& binary) {
  SymbolTable table;
  binary.add_symbols(".symtab", table);
  if (table.entries.empty()) {
    const DebugFile debug_file = find_debug_file(binary);
    if (!debug_file.empty()) debug_file.open().add_symbols(".symtab", table);
  }
  if (table.entries.empty()) {
    table = read_go_functions(binary);
    add_mini_debug_info(binary, table);
  }
  binary.add_symbols(".dynsym", table);
  table.sort();
  return table;
}

}  // namespace corescope
