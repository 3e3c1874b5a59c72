// Everything that a script can name: its own declarations, those of its imports and of stdlib/, its
// C declarations, and the kernel's types. A script's own names come first, so it may define a
// function that stdlib/ has too. stdlib/ never sees the script's names, so that does not affect it.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "frontend/program/node.h"
#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"
#include "frontend/types/btf_types.h"
#include "system/base/diagnostics.h"
#include "system/binaries/c_declarations.h"
#include "system/kernel/kernel.h"

namespace corescope {

// Calls `visit` on every expression of the script.
void for_each_expr(const Ast& ast, const std::function<void(const ast::Expr&)>& visit);

// The files at the top of stdlib/, parsed.
const std::vector<Ast>& standard_library();

// A builtin or a function of stdlib/ whose name begins with `__` is private: only code that is
// written in stdlib/ can name it. What counts is where the name is written, so a script cannot get
// round this by passing the name to a macro.
bool may_name(Span from, std::string_view name);

class Definitions {
 public:
  struct Names {
    std::unordered_map<std::string, std::vector<const ast::Function*>> functions;
    std::unordered_map<std::string, const ast::Constant*> constants;
    std::unordered_map<std::string, const ast::Option*> options;
    std::unordered_map<std::string, const ast::Enum*> enums;        // by their names
    std::unordered_map<std::string, const ast::Enum*> enumerators;  // by their values' names
  };
  struct MapDeclaration {
    const ast::MapDeclaration* declaration;
    const Ast* file;
  };

  Definitions(const Ast& script, const Invocation& invocation, Kernel& kernel,
              Diagnostics& diagnostics);
  // Has Clang read the C that the script and its imports hold, if there is any.
  void read_c(const Invocation& invocation);

  const Ast& script() const { return *files_.back(); }
  // The script's files, each after those that it imports.
  const std::vector<const Ast*>& files() const { return files_; }
  // The tables in which code at `from` looks for a name, in order.
  std::vector<const Names*> visible(Span from, std::string_view name) const;
  const Names& library() const { return library_; }
  const MapDeclaration* map(const std::string& name) const;

  // Whether the script uses `$#`, and the maps that it assigns. Both include dropped branches.
  bool counts_arguments() const { return counts_arguments_; }
  const std::set<std::string>& written_maps() const { return written_maps_; }

  ast::ExprPtr define(const std::string& name) const;  // of the script, or else of stdlib/
  ast::ExprPtr c_macro(const std::string& name);
  const std::string& c_help() const { return c_.help; }  // for an unknown macro
  bool is_constant_in_c(const std::string& name) const;  // in the script's own C
  std::optional<Enumerator> c_enumerator(const std::string& name);
  // A constant in capitals that only the user-space headers have, such as DT_REG. The first call
  // runs Clang, so this is the last resort for a name.
  ast::ExprPtr public_constant(const std::string& name);
  std::optional<Type> c_type(const std::string& name) const;
  std::optional<Type> kernel_type(const std::string& name);
  const std::vector<Field>& fields(const Type& record);

 private:
  void add_file(const Ast& file, const Invocation& invocation, Diagnostics& diagnostics);
  void import(const ast::Import& import, const Invocation& invocation, Diagnostics& diagnostics);
  void declare(const Ast& file, Names& names, Diagnostics& diagnostics);

  Kernel& kernel_;
  std::deque<Ast> imported_;
  std::set<std::string> imported_paths_;
  std::vector<const Ast*> files_;
  Names own_;
  Names library_;
  std::unordered_map<std::string, MapDeclaration> maps_;
  std::set<std::string> written_maps_;
  bool counts_arguments_ = false;
  CDeclarations c_;
  std::optional<std::map<std::string, std::string>> public_constants_;
  std::unordered_map<std::string, ast::ExprPtr> macros_;
  std::unordered_map<std::string, std::optional<Type>> kernel_types_;
  std::unordered_map<std::string, std::optional<Enumerator>> enumerators_;
  std::map<std::pair<const btf*, uint32_t>, std::vector<Field>> fields_;
};

}  // namespace corescope
