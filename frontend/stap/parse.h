// The SystemTap dialect, lowered to the same syntax tree as any other script.
#pragma once

#include <map>

#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

struct StapOptions {
  std::map<std::string, std::string> globals;  // -G name=value
  std::vector<std::string> arguments;          // $1, @1 and argv, which are pasted in as text
};

// The tree is of use only if `diagnostics` has not failed.
Ast parse_stap(const Source& source, const StapOptions& options, Diagnostics& diagnostics);

}  // namespace corescope
