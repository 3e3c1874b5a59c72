#include "frontend/events/reach.h"

namespace corescope {
namespace {

bool names_arguments(const std::string& name) {
  return name == "args" ||
         (name.starts_with("arg") && name.find_first_not_of("0123456789", 3) == std::string::npos);
}

}  // namespace

ReachFinder::ReachFinder(const std::vector<const Ast*>& files, const EventCatalog& catalog,
                         Diagnostics& diagnostics)
    : catalog_(catalog), diagnostics_(diagnostics) {
  for (const Ast* file : files) {
    for (const ast::Function& one : file->functions) definitions_.emplace(one.name, one.body.get());
    for (const ast::Constant& one : file->constants) {
      definitions_.emplace(one.name, one.value.get());
    }
  }
}

Reach ReachFinder::of(const ast::Probe& block) {
  Reach reach;
  visited_.clear();
  // A list of what is left to visit, since a chain of calls can be deeper than the stack allows.
  pending_ = {block.body.get()};
  if (block.predicate) pending_.push_back(block.predicate.get());
  while (!pending_.empty()) {
    const ast::Expr& expr = *pending_.back();
    pending_.pop_back();
    if (const auto* member = std::get_if<ast::Member>(&expr.node)) {
      const auto* object = std::get_if<ast::Name>(&member->object->node);
      if (object != nullptr && object->name == "args") {
        reach.arguments.insert(member->field);
        continue;
      }
    }
    for (const ast::ExprPtr& child : ast::children(expr)) pending_.push_back(child.get());
    if (const auto* map = std::get_if<ast::Map>(&expr.node)) {
      reach.maps.insert(map->name);
      if (expr.span.source == block.body->span.source) reach.maps_in_own_file.insert(map->name);
    } else if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
      follow(name->name, expr.span);
      reach.may_read_any_argument |= names_arguments(name->name);
    } else if (const auto* call = std::get_if<ast::Call>(&expr.node)) {
      follow(call->name, expr.span);
      reach.may_read_any_argument |= names_arguments(call->name);
      note_event(*call, expr.span, reach);
    }
  }
  return reach;
}

void ReachFinder::follow(const std::string& name, Span from) {
  const auto [first, last] = definitions_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) {
    const ast::Expr* body = entry->second;
    const bool is_visible = body->span.source->is_library || !from.source->is_library;
    if (is_visible && visited_.insert(body).second) pending_.push_back(body);
  }
}

void ReachFinder::note_event(const ast::Call& call, Span span, Reach& reach) {
  if (call.is_fire()) {
    try {
      reach.fired.insert(&catalog_.fired_by(call, span));
    } catch (const Error& error) {
      diagnostics_.error(error);
    }
  } else if (call.name == "is_handled" && !call.arguments.empty()) {
    const auto* pattern = std::get_if<ast::String>(&call.arguments[0]->node);
    if (pattern == nullptr) return;
    for (const ast::Event* event : catalog_.matching(pattern->value, span)) {
      reach.asked.insert(event);
    }
  }
}

}  // namespace corescope
