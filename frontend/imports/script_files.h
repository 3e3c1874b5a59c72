// Finds and parses the files that a script is made of: itself, what it imports, and stdlib/.
#pragma once

#include <deque>
#include <vector>

#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

// The files at the top of stdlib/, which every script sees.
const std::vector<Ast>& standard_library();

struct ScriptFiles {
  std::vector<const Ast*> own;        // each after those that it imports, so the script is last
  std::vector<const Ast*> libraries;  // what they import from the subfolders of stdlib/
  std::deque<Ast> imported;           // holds all of those but the script
};

// A file that cannot be imported is reported to `diagnostics`, and left out.
ScriptFiles load_files(const Ast& script, const Invocation& invocation, Diagnostics& diagnostics);

}  // namespace corescope
