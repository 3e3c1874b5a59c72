#include "system/binaries/symbol_table.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, differently
#include <libiberty/demangle.h>

namespace corescope {

uint32_t SymbolTable::add_name(std::string_view name) {
  const uint32_t offset = names.size();
  names.append(name).push_back('\0');
  return offset;
}

void SymbolTable::sort() {
  std::sort(entries.begin(), entries.end(), [](const Entry& left, const Entry& right) {
    return std::tie(left.address, left.rank) < std::tie(right.address, right.rank);
  });
}

const SymbolTable::Entry* SymbolTable::preceding(uint64_t address) const {
  const auto after = std::partition_point(
      entries.begin(), entries.end(), [&](const Entry& entry) { return entry.address <= address; });
  return after == entries.begin() ? nullptr : &after[-1];
}

const SymbolTable::Entry* SymbolTable::find(uint64_t address) const {
  const Entry* entry = preceding(address);
  if (entry == nullptr || address - entry->address < std::max(entry->size, 1U)) return entry;
  // Assembly code often states no size. The bound keeps it from naming a stripped neighbour.
  constexpr uint64_t unsized_reach = 256;
  const bool is_unsized = entry->size == 0 && entry->kind != Kind::data;
  return is_unsized && address - entry->address < unsized_reach ? entry : nullptr;
}

// A short name can refer to its own parts so often that it would take for ever to spell out. Unlike
// __cxa_demangle, this demangler can be left half way, as it allocates nothing.
std::string demangle(const char* name, bool with_parameters) {
  const auto append = [](const char* piece, size_t size, void* result) {
    constexpr size_t longest = 16384;
    if (static_cast<std::string*>(result)->append(piece, size).size() > longest) {
      throw std::length_error("demangled name");
    }
  };
  std::string result;
  try {
    const int options = DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0);
    return cplus_demangle_v3_callback(name, options, append, &result) != 0 ? result : name;
  } catch (const std::length_error&) {
    return name;
  }
}

}  // namespace corescope
