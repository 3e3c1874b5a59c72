// What a 64-bit executable or library asks of the dynamic loader: the functions that it exports,
// and the slots of its global offset table (GOT) that the loader fills with the addresses
// of symbols.
#pragma once

#include <map>
#include <string>

#include "system/binaries/elf_file.h"

namespace corescope {

struct DynamicLinking {
  struct Slot {
    std::string symbol;    // empty if the slot is bound to `address` in this file
    uint64_t address = 0;  // of this file's own definition, or 0. Another file's may win over it
    bool is_chosen_at_run_time = false;  // `address` is the resolver of an indirect function
  };
  struct Export {
    uint64_t address = 0;
    bool is_indirect = false;
  };

  explicit DynamicLinking(const ElfFile& file);

  std::string soname;
  std::multimap<std::string, Export> exported_functions;  // a name can have several versions
  std::map<uint64_t, Slot> slots;                         // by the slot's address
};

}  // namespace corescope
