// The events that `event` declares, in a script, in its imports and in stdlib/. This finds them by
// name, and describes them for -l and --help.
//
// As with functions, a script's own event hides one of stdlib/ that has the same name, and stdlib/
// never sees the script's. So a new event in stdlib/ cannot break a script.
#pragma once

#include <string>
#include <vector>

#include "frontend/probes/providers.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

class EventCatalog {
 public:
  EventCatalog(const std::vector<const Ast*>& files, Diagnostics& diagnostics);

  // Whether the name of a probe is meant for an event, even if it is misspelt.
  bool is_about_events(const std::string& pattern) const;
  // The events that a name or a wildcard means to the code at `from`.
  std::vector<const ast::Event*> matching(const std::string& pattern, Span from) const;
  // The same, but it throws Error if there are none.
  std::vector<const ast::Event*> require(const std::string& pattern, Span from) const;
  // Throws Error unless the event exists, and takes that many arguments.
  const ast::Event& fired_by(const ast::Call& fire, Span span) const;

 private:
  std::vector<std::string> names() const;

  std::vector<const ast::Event*> events_;  // the script's own first
};

// The events of a file as -l shows them.
std::vector<ListedProbe> listed_events(const Ast& file);

// The declaration without its keyword: "shop:sale(amount: uint64, who)".
std::string signature_of(const ast::Event& event);

}  // namespace corescope
