// Decides which blocks each event runs, and which blocks are left out because they serve only
// events that nobody handles.
//
//   // shop.cs
//   uprobe:./shop:charge    { @start[tid] = nsecs; }
//   uretprobe:./shop:charge { fire shop:sale(nsecs - @start[tid]); }
//   uprobe:./shop:refund    { fire shop:refund(arg0); }
//
// All three blocks *serve* events: the last two fire one, and the first shares a map with such a
// block. A script that imports this file and names `shop:sale` needs the second block, which in
// turn needs the first. The third is left out, and its probe is never looked for.
//
// That is the rule in imports and in stdlib/. The script's own blocks always run, except a probe
// that does nothing but fire.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "frontend/events/catalog.h"
#include "frontend/events/reach.h"

namespace corescope {

class EventWiring {
 public:
  // Gives a block's names with their constants filled in, or none if its predicate is always false.
  using NamesOf = std::function<std::vector<ast::ProbeName>(const ast::Probe&)>;

  // The script is the last of `own_files`, after its imports.
  EventWiring(const std::vector<Ast>& library, const std::vector<const Ast*>& own_files,
              const NamesOf& names_of, Diagnostics& diagnostics);

  const EventCatalog& catalog() const { return catalog_; }
  // The blocks that a `fire` of the event runs, in order.
  std::vector<const ast::Probe*> blocks_of(const ast::Event& event) const;
  bool is_handled(const ast::Event& event) const { return first_named_at_.contains(&event); }
  // Whether one of those blocks may read that argument, going by its text alone.
  bool may_read(const ast::Event& event, const std::string& argument) const;

  bool serves_events(const ast::Probe& probe) const;
  bool is_left_out(const ast::Probe& probe) const;
  // The place that messages about a block point to. For a block of stdlib/ that serves events, it
  // is where the user has named one of them.
  Span place_of(const ast::Probe& probe) const;

 private:
  struct Block {
    const ast::Probe* probe;
    const Ast* file;
    Reach reach;
    std::vector<const ast::Event*> handles;
    bool serves_events = false;
    bool is_needed = false;
    Span place;
  };

  const Block* find(const ast::Probe& probe) const;
  bool may_name_event(const ast::Probe& probe) const;
  void find_servers(const Ast& script);
  void need(Block& block, Span place, const NamesOf& names_of, Diagnostics& diagnostics);
  Span reason_to_need(const Block& block) const;
  bool leads_to(const ast::Event& from, const ast::Event& to) const;
  void report_mistakes(Diagnostics& diagnostics) const;

  std::vector<const Ast*> files_;
  EventCatalog catalog_;
  std::vector<Block> blocks_;  // empty if the script has nothing to do with events
  std::map<const ast::Probe*, size_t> indexes_;
  std::map<const ast::Event*, Span> first_named_at_;
  std::map<std::string, Span> first_used_at_;  // for the maps of the blocks that are needed
};

}  // namespace corescope
