// Named ranges of addresses: those of an ELF file, of the kernel, or of a JIT compiler's map.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

struct SymbolTable {
  enum class Kind : uint8_t { data, function, indirect_function };

  struct Entry {
    uint64_t address = 0;
    uint32_t size = 0;  // 0 if unknown: a function then reaches to the next entry
    uint32_t name = 0;  // an offset into `names`
    Kind kind = Kind::function;
    uint32_t rank = 0;  // of the entries at one address, the highest is shown
  };

  std::vector<Entry> entries;
  std::string names;  // each ends in a NUL

  uint32_t add_name(std::string_view name);
  const char* name(const Entry& entry) const { return &names[entry.name]; }

  void sort();
  // The entry that starts last at or before the address, or null. The table must be sorted.
  const Entry* preceding(uint64_t address) const;
  // The same entry, but only if the address lies within it.
  const Entry* find(uint64_t address) const;
};

// Whether the name is mangled in the way of C++ or Rust.
bool is_mangled(std::string_view name);

// A mangled name as C++ or Rust spells it. Any other name comes back as it is.
std::string demangle(const char* name, bool with_parameters = true);

}  // namespace corescope
