// The maps that a round has met, and the nodes that read and write them. A map's key type comes
// from every key that it is given, and its value type from every assignment.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/program/program.h"
#include "frontend/syntax/ast.h"

namespace corescope {

class Checker;
struct Computed;

// `@m[a, b]` as written. `@m` has no keys.
struct MapPlace {
  std::string name;
  ast::Exprs keys;
};

class Maps {
 public:
  explicit Maps(Checker& checker) : checker_(checker) {}

  // The map that an expression names as a whole, if it does.
  std::optional<std::string> name_of(const ast::Expr& expr) const;
  // The entry that an expression names, if it does.
  std::optional<MapPlace> place_of(const ast::Expr& expr) const;

  // The keys of a place as one value, of the map's key type.
  Node key(const MapPlace& place);
  // The same, for reading or deleting an entry that was made elsewhere.
  Node lookup_key(const MapPlace& place);
  Type key_type(const std::string& name);
  // For an aggregation, this is the type of its state.
  Type value_type(const std::string& name);
  // The tuple of a key and a value.
  Type entry_type(const std::string& name);
  bool is_written(const std::string& name) const;

  Node read(const MapPlace& place);
  Node read(const std::string& name, Node key);
  // Stores a plain value, or feeds an aggregation's sample to the map.
  Node write(const std::string& name, Node key, Computed value);
  Node access(MapOp op, const std::string& name, Type type, std::vector<Node> operands = {});

  // The files of stdlib/ that declare a map that was used. Their probes keep those maps current.
  const std::set<const Ast*>& library_files_used() const { return library_files_used_; }
  // Completes Program::maps, once all the code has been checked.
  void finish();

 private:
  uint32_t index_of(const std::string& name);
  void apply_declaration(const ast::MapDeclaration& declaration, Map& map);

  Checker& checker_;
  std::map<std::string, uint32_t> indexes_;
  std::set<const Ast*> library_files_used_;
};

}  // namespace corescope
