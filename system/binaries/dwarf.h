// What a binary's DWARF says, read by libdw in a child process. Both functions find a separate
// debug file, give nothing if there is no DWARF, and throw Error if it is unreadable.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/types/type.h"

namespace corescope {

struct DwarfFunction {
  struct Parameter {
    std::string name;
    uint32_t type;
    std::string operand;  // where it is at the function's entry, as an assembler would spell it
  };

  std::shared_ptr<btf> types;
  uint32_t result = 0;
  std::vector<Parameter> parameters;
};

// By address. Each of `functions` maps to whether it may follow the calling convention.
std::map<uint64_t, DwarfFunction> read_dwarf_functions(const std::string& path,
                                                       const std::map<uint64_t, bool>& functions);

std::optional<Type> find_dwarf_type(const std::string& path, const std::string& name);

}  // namespace corescope
