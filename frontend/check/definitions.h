// What a script, its imports and stdlib/ declare. A script's own names come first, so it may define
// a function that stdlib/ has too. stdlib/ never sees the script's names, so it is not affected.
#pragma once

#include <set>
#include <unordered_map>

#include "frontend/imports/script_files.h"

namespace corescope {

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

  Definitions(const ScriptFiles& files, Diagnostics& diagnostics);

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

 private:
  void note_uses(const Ast& file);
  void declare(const Ast& file, Names& names, Diagnostics& diagnostics);

  const std::vector<const Ast*>& files_;
  Names own_;
  Names library_;
  std::unordered_map<std::string, MapDeclaration> maps_;
  std::set<std::string> written_maps_;
  bool counts_arguments_ = false;
};

}  // namespace corescope
