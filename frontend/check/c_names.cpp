#include "frontend/check/c_names.h"

#include <algorithm>

#include "frontend/syntax/parse.h"
#include "system/base/overloaded.h"

namespace corescope {

ast::ExprPtr CNames::parsed(const std::string& name, const std::string& text) {
  ast::ExprPtr& expr = macros_[name];
  if (!expr) expr = parse_expression(add_source("macro " + name, text));
  return expr;
}

void CNames::read(const Invocation& invocation) {
  std::vector<CRequest::Piece> text;
  for (const Ast* file : files_) {
    for (const ast::CText& piece : file->c_text) text.push_back({piece.span, piece.text});
  }
  if (text.empty() && invocation.include_files.empty()) return;
  std::set<std::string> wanted;
  const auto note =
      Overloaded{[&](const ast::Name& name) { wanted.insert(name.name); },
                 [&](const ast::Member& member) { wanted.insert(member.field); },
                 [&](const ast::Cast& cast) { wanted.insert(cast.type.name); },
                 [&](const ast::TypeArgument& argument) { wanted.insert(argument.type.name); },
                 [&](const ast::Let& let) { wanted.insert(let.type ? let.type->name : ""); },
                 [](const auto&) {}};
  for (const Ast* file : files_) {
    for_each_expr(*file, [&](const ast::Expr& expr) { std::visit(note, expr.node); });
  }
  wanted.erase("");
  const Machine& machine = kernel_.machine();
  c_ = read_c_declarations(
      {std::move(text),
       std::move(wanted),
       invocation.include_folders,
       invocation.include_files,
       {[this] { return kernel_.types(""); }, machine.release, machine.page_size}});
}

ast::ExprPtr CNames::macro(const std::string& name) {
  const auto text = c_.macros.find(name);
  if (text == c_.macros.end() || text->second == name) return nullptr;
  return parsed(name, text->second);
}

bool CNames::is_constant(const std::string& name) const {
  return c_.macros.contains(name) || (c_.types && find_btf_enumerator(c_.types, name));
}

std::optional<Enumerator> CNames::enumerator(const std::string& name) {
  const auto [entry, is_new] = enumerators_.try_emplace(name);
  if (is_new && c_.types) entry->second = find_btf_enumerator(c_.types, name);
  if (is_new && !entry->second) {
    if (const auto types = kernel_.types("")) entry->second = find_btf_enumerator(types, name);
  }
  return entry->second;
}

ast::ExprPtr CNames::public_constant(const std::string& name) {
  if (std::ranges::any_of(name, ::islower)) return nullptr;
  if (!public_constants_) {
    CRequest request{.kernel = {.page_size = kernel_.machine().page_size},
                     .searches_public_headers = true};
    for (const Ast* file : files_) {
      for_each_expr(*file, [&](const ast::Expr& expr) {
        const auto* used = std::get_if<ast::Name>(&expr.node);
        if (used != nullptr && std::ranges::none_of(used->name, ::islower)) {
          request.wanted.insert(used->name);
        }
      });
    }
    request.wanted.insert(name);
    public_constants_.emplace();  // so that a failure of Clang is reported only once
    public_constants_ = read_c_declarations(request).macros;
  }
  const auto text = public_constants_->find(name);
  if (text == public_constants_->end()) return nullptr;
  return parsed(name, text->second);
}

std::optional<Type> CNames::own_type(const std::string& name) const {
  return c_.types ? find_btf_type(c_.types, name) : std::nullopt;
}

std::optional<Type> CNames::kernel_type(const std::string& name) {
  if (const auto known = kernel_types_.find(name); known != kernel_types_.end())
    return known->second;
  const auto find = [&](const std::string& module) -> std::optional<Type> {
    const std::shared_ptr<btf> types = kernel_.types(module);
    std::optional<Type> type = types ? find_btf_type(types, name) : std::nullopt;
    return type && type->is(Kind::record) && type->btf_id == 0 ? std::nullopt : type;
  };
  std::optional<Type> type = find("");
  for (const std::string& module : type ? std::vector<std::string>() : kernel_.modules()) {
    if (!type) type = find(module);
  }
  return kernel_types_[name] = type;
}

const std::vector<Field>& CNames::fields(const Type& record) {
  const auto [entry, is_new] = fields_.try_emplace({record.details->types.get(), record.btf_id});
  if (is_new) entry->second = fields_of(record);
  return entry->second;
}

}  // namespace corescope
