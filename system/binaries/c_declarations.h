// The C that a script brings, read by the Clang libraries in a child process.
#pragma once

#include <map>
#include <set>

#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"
#include "system/kernel/kernel.h"

namespace corescope {

struct CDeclarations {
  std::shared_ptr<btf> types;  // the structs, unions, enums and typedefs
  // Object-like macros among the wanted names, each as an expression of our language: its value if
  // Clang can work that out, else its expanded text.
  std::map<std::string, std::string> macros;
  // The help for a name that is still unknown, if installing the kernel's headers may bring it.
  std::string help;
};

// `wanted` holds every name and type name ("struct x") that the script uses. A kernel header that
// is not installed is replaced by the kernel's BTF and the usual constants. Throws Error.
CDeclarations read_c_declarations(const std::vector<ast::CText>& text,
                                  const std::set<std::string>& wanted, const Invocation& invocation,
                                  Kernel& kernel);

}  // namespace corescope
