// What a block's text leads to, directly or through the functions and constants that it names.
//
// This looks at the syntax alone, so that it can be known before any probe is looked for. It takes
// every branch and every function of a name, and so may find more than the block really does.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend/events/catalog.h"

namespace corescope {

struct Reach {
  std::set<const ast::Event*> fired;
  std::set<const ast::Event*> asked;   // about, with is_handled()
  std::set<std::string> arguments;     // those that it reads by name
  bool may_read_any_argument = false;  // it uses `args` as a whole, or one like `arg0`
  std::set<std::string> maps;
  std::set<std::string> maps_in_own_file;  // those that are named in the block's own file
};

class ReachFinder {
 public:
  ReachFinder(const std::vector<const Ast*>& files, const EventCatalog& catalog,
              Diagnostics& diagnostics);

  // Also reports a `fire` that does not agree with any declaration.
  Reach of(const ast::Probe& block);

 private:
  void follow(const std::string& name, Span from);
  void note_event(const ast::Call& call, Span span, Reach& reach);

  const EventCatalog& catalog_;
  Diagnostics& diagnostics_;
  std::multimap<std::string, const ast::Expr*> definitions_;  // of functions and constants
  std::set<const ast::Expr*> visited_;
  std::vector<const ast::Expr*> pending_;
};

}  // namespace corescope
