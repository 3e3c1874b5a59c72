// The names that come from C: the macros, enums and types of the script's own C, of the kernel, and
// of the user-space headers. Each is looked up when it is first used.
#pragma once

#include <unordered_map>

#include "frontend/imports/script_files.h"
#include "frontend/types/btf_types.h"
#include "system/binaries/c_declarations.h"
#include "system/kernel/kernel.h"

namespace corescope {

class CNames {
 public:
  CNames(const ScriptFiles& files, Kernel& kernel) : files_(files.own), kernel_(kernel) {}
  // Has Clang read the C that the script and its imports hold, if there is any.
  void read(const Invocation& invocation);

  ast::ExprPtr macro(const std::string& name);
  const std::string& help() const { return c_.help; }  // for an unknown macro
  bool is_constant(const std::string& name) const;     // in the script's own C
  std::optional<Enumerator> enumerator(const std::string& name);
  // A constant in capitals that only the user-space headers have, such as DT_REG. The first call
  // runs Clang, so this is the last resort for a name.
  ast::ExprPtr public_constant(const std::string& name);
  std::optional<Type> own_type(const std::string& name) const;
  std::optional<Type> kernel_type(const std::string& name);
  const std::vector<Field>& fields(const Type& record);

 private:
  ast::ExprPtr parsed(const std::string& name, const std::string& text);

  const std::vector<const Ast*>& files_;
  Kernel& kernel_;
  CDeclarations c_;
  std::optional<std::map<std::string, std::string>> public_constants_;
  std::unordered_map<std::string, ast::ExprPtr> macros_;
  std::unordered_map<std::string, std::optional<Type>> kernel_types_;
  std::unordered_map<std::string, std::optional<Enumerator>> enumerators_;
  std::map<std::pair<const btf*, uint32_t>, std::vector<Field>> fields_;
};

}  // namespace corescope
