// What a binary's DWARF says, read by libdw in a child process. Each function finds a separate
// debug file, gives nothing if there is no DWARF, and throws Error if it is unreadable. Addresses
// are as linked.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "system/binaries/btf_index.h"

namespace corescope {

// The point in a function for which its variables are wanted.
enum class FunctionPoint {
  entry,
  entry_of_clone,  // such as `f.isra.0`, which takes its arguments as the compiler sees fit
  inside,          // local variables are in scope there too
};

struct DwarfFunction {
  struct Variable {
    std::string name;
    uint32_t type;
    std::string operand;  // where it is, as frontend/probes/user/operand.cpp reads it
    std::string problem;  // why it has no operand, as the end of a sentence about it
  };

  std::shared_ptr<btf> types;
  uint32_t result = 0;
  std::vector<Variable> variables;
};

// By the addresses of `points`. One that the DWARF does not describe is left out.
std::map<uint64_t, DwarfFunction> read_dwarf_functions(
    const std::string& path, const std::map<uint64_t, FunctionPoint>& points);

struct DwarfType {
  std::shared_ptr<btf> types;
  uint32_t id = 0;
};

std::optional<DwarfType> find_dwarf_type(const std::string& path, const std::string& name);

struct Statement {
  uint64_t address = 0;
  uint64_t function = 0;  // the entry of the function whose code it is in
  uint32_t line = 0;
  std::string file;
  bool may_be_miscounted = false;  // the compiler may have made copies that it has not marked
};

// Where the lines from `first` to `last` start, once for each copy that the compiler has made. If
// none of them has code, it gives the next line that has. `file` is a pattern for the end of a
// path.
std::vector<Statement> find_statements(const std::string& path, const std::string& file,
                                       uint32_t first, uint32_t last);
// The entries of the functions that are defined in `file`.
std::set<uint64_t> find_functions_of_file(const std::string& path, const std::string& file);

// How many inlined copies there are of the functions that have any, by their entries.
std::map<uint64_t, uint32_t> count_inlined_copies(const std::string& path,
                                                  const std::set<uint64_t>& entries);
// Whether the compiler has inlined a function with this name, which may have no code of its own.
bool has_inlined_function(const std::string& path, const std::string& name);

// Of several variables that share a name, the one that the name means in the code at `address`.
std::optional<uint64_t> find_visible_variable(const std::string& path, uint64_t address,
                                              const std::set<uint64_t>& variables);

}  // namespace corescope
