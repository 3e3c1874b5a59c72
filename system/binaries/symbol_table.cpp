#include "system/binaries/symbol_table.h"

#include <algorithm>
#include <tuple>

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
  // Functions in assembly often state no size. Such a symbol gets only a short reach, because the
  // code after it may belong to a function whose symbol was stripped.
  constexpr uint64_t unsized_reach = 256;
  const bool is_unsized = entry->size == 0 && entry->kind != Kind::data;
  return is_unsized && address - entry->address < unsized_reach ? entry : nullptr;
}

}  // namespace corescope
