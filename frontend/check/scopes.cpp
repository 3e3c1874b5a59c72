#include "frontend/check/scopes.h"

namespace corescope {
namespace {

Binding* find_in(ScopeFrame& frame, const std::string& name) {
  for (auto scope = frame.scopes.rbegin(); scope != frame.scopes.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

uint32_t ScopeFacts::instance(uint32_t parent, const void* site) {
  return instances_.try_emplace({parent, site}, instances_.size() + 1).first->second;
}

void ScopeFacts::note_reassigned(uint32_t variable) {
  has_news_ |= reassigned_.insert(variable).second;
}

Binding* Scopes::find(const std::string& name) const { return find_in(*frame_, name); }

Binding& Scopes::bind(const std::string& name, Binding binding) {
  if (std::holds_alternative<Local>(binding)) frame_->ever_declared.insert(name);
  return frame_->scopes.back()[name] = std::move(binding);
}

bool Scopes::is_in_this_block(const std::string& name) const {
  return frame_->scopes.back().contains(name);
}

ExpressionArgument Scopes::follow(const ast::Expr& expr) const {
  ExpressionArgument place = {&expr, frame_};
  while (const auto* name = std::get_if<ast::Name>(&place.expr->node)) {
    const Binding* binding = find_in(*place.frame, name->name);
    if (binding == nullptr) break;
    place = std::get<ExpressionArgument>(*binding);
  }
  return place;
}

std::optional<std::string> Scopes::map_name(const ast::Expr& expr) const {
  const ExpressionArgument place = follow(expr);
  const auto* map = std::get_if<ast::Map>(&place.expr->node);
  if (map == nullptr) return std::nullopt;
  const Binding* parameter = find_in(*place.frame, map->name);
  return parameter != nullptr ? std::get<MapArgument>(*parameter).name : map->name;
}

}  // namespace corescope
