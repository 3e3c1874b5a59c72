// Finds the instructions of a binary that a probe's name means: by a function's name, by an
// address, or by a line of the source.
#pragma once

#include <string>
#include <vector>

#include "frontend/probes/user/binaries.h"
#include "system/binaries/machine_code.h"

namespace corescope {

struct UserPlace {
  uint64_t address = 0;  // as linked
  std::string label;     // what follows the binary in the probe's full name, with its ':' or '@'
  std::string symbol;    // of the function that it is in, as the file spells it; may be empty
  bool is_entry = false;
  bool is_exact = false;  // the script has named this very instruction
};

// What follows the binary in a probe's name.
struct UserSelector {
  std::string function;  // a pattern, or an address
  bool is_cpp = false;
  uint64_t offset = 0;
  std::string file;                        // a pattern; empty for any
  uint32_t first_line = 0, last_line = 0;  // 0 for none
  bool wants_statements = false;  // the lines themselves, and not the functions that they are in

  bool is_address() const;
};

// The name without what compilers add to a whole copy of a function: `f` for
// `f.constprop.0.isra.0`. `f.part.0` and `f.cold` are only pieces of `f`, and keep their names.
std::string_view without_clone_suffixes(std::string_view name);

// The compiler's copy of a function, such as `f.isra.0`, whose parameters it may have changed.
bool is_changed_clone(std::string_view symbol);

// Empty if nothing matches. Throws if the selector names a place where a probe would do harm.
std::vector<UserPlace> find_places(const Pattern& pattern, const Binary& binary,
                                   const UserSelector& selector,
                                   const ProbeEnvironment& environment);

// The error for a selector that matches nothing.
MissingProbe no_such_place(const Binary& binary, const UserSelector& selector);

}  // namespace corescope
