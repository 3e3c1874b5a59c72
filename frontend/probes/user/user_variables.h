// The global and static variables of a probed program or library.
#pragma once

#include <optional>
#include <string>

#include "frontend/program/hook.h"
#include "frontend/program/node.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

// The symbol that `name` means in the code of a hook. Several source files can each have a static
// variable of one name; this throws if it cannot tell which is meant.
std::optional<SymbolTable::Entry> find_user_symbol(const hook::UserCode& site,
                                                   const std::string& name);

// Where an address, as linked, lies in the process that a uprobe fires in.
Node loaded_address(const hook::UserCode& site, uint64_t address);

// `uaddr(name)`: a pointer to the variable that the probed code uses under that name.
Node user_variable_address(const Hook& hook, const std::string& name);

}  // namespace corescope
