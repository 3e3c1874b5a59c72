// Finds the files that `import` names. Both functions throw Error.
#pragma once

#include <string>
#include <vector>

#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"

namespace corescope {

// The paths of an import: that of one file, or those of all the scripts in a folder.
std::vector<std::string> imported_files(const ast::Import& import, const Invocation& invocation);

// The path without symbolic links. An import runs with corescope's privileges, and so would
// whatever someone put in its place. So this refuses a file that everyone may write or replace.
std::string trusted_path(const std::string& path, Span span);

}  // namespace corescope
