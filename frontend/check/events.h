// `fire`, which inlines the blocks that name an event. frontend/events has decided which they are.
//
//   uprobe:./shop:charge { fire shop:sale(arg1, comm); }
//   shop:sale { @ = sum(args.amount); }
//
// becomes `{ $amount = arg1; { @ = sum($amount); } }`. An argument is checked when a block first
// reads it, so `comm` leaves no trace here.
#pragma once

#include <optional>
#include <vector>

#include "frontend/check/checker.h"

namespace corescope {

// The state of one `fire` while its blocks are being checked.
struct FiredEvent {
  const ast::Event& event;
  const ast::Exprs& arguments;
  // The arguments are written in this frame and this firing.
  ScopeFrame& caller;
  Firing& firing;
  bool is_dropped;         // it stands in code that a constant rules out
  ScopeFrame values;       // has a variable for each argument that was read
  std::vector<Node> sets;  // the statements that set those variables, by position
};

Node check_fire(Checker& checker, const ast::Call& fire, const ast::Expr& site);

// The value of an argument, in a block of the event.
Node event_argument(Checker& checker, FiredEvent& fired, size_t position);
// `args.name`. Gives nothing for a tracepoint's `common_` fields, which describe the firing.
std::optional<Node> event_argument(Checker& checker, FiredEvent& fired, const ast::Member& member);

}  // namespace corescope
