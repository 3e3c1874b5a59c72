// What the module `dwarf` exports. system/binaries/dwarf.h says what each function means. A reply
// is a ModuleReply, whose rows are described here.
#pragma once

#include "system/binaries/dwarf.h"
#include "system/binaries/function_exits.h"

namespace corescope {

struct DwarfPaths {
  std::string binary;
  std::string dwarf;       // the binary again, or its debug file
  std::string supplement;  // what dwz has moved out of that, or ""
};

// "corescope_read_functions": for each point a row "ADDRESS, RESULT TYPE", and then for each of its
// variables "ADDRESS, TYPE, NAME, OPERAND, PROBLEM".
using ReadFunctions = void(const DwarfPaths& paths, const std::map<uint64_t, FunctionPoint>& points,
                           std::string& reply);

// Rows of one number. "corescope_find_type": the type's id. "corescope_find_functions_of_file": the
// entries. "corescope_find_inlined": the number of copies, if there are any.
using FindByName = void(const DwarfPaths& paths, const std::string& name, std::string& reply);

// "corescope_find_statements": rows of "ADDRESS, FUNCTION, LINE, FILE".
using FindStatements = void(const DwarfPaths& paths, const std::string& file, uint32_t first,
                            uint32_t last, std::string& reply);

// "corescope_count_inlined": rows of "ENTRY, COPIES".
using CountInlined = void(const DwarfPaths& paths, const std::set<uint64_t>& entries,
                          std::string& reply);

// "corescope_find_variable": the variable's address, or no row.
using FindVariable = void(const DwarfPaths& paths, uint64_t address,
                          const std::set<uint64_t>& variables, std::string& reply);

// "corescope_read_frame_states".
using ReadFrameStates = void(const std::string& binary, IsFrameless& result);

}  // namespace corescope
