#include "frontend/check/definitions.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/base/overloaded.h"

namespace corescope {
namespace {

const ast::Map* map_of(const ast::ExprPtr& expr) {
  const auto* index = std::get_if<ast::Index>(&expr->node);
  return std::get_if<ast::Map>(&(index != nullptr ? index->object : expr)->node);
}

}  // namespace

Definitions::Definitions(const ScriptFiles& files, Diagnostics& diagnostics) : files_(files.own) {
  for (const Ast& file : standard_library()) declare(file, library_, diagnostics);
  for (const Ast* file : files.libraries) declare(*file, library_, diagnostics);
  for (const Ast* file : files.own) {
    declare(*file, own_, diagnostics);
    note_uses(*file);
  }
}

void Definitions::note_uses(const Ast& file) {
  const auto note_write = [&](const ast::ExprPtr& target) {
    if (const ast::Map* map = map_of(target)) written_maps_.insert(map->name);
  };
  for_each_expr(file, [&](const ast::Expr& expr) {
    std::visit(Overloaded{[&](const ast::Assign& assign) { note_write(assign.target); },
                          [&](const ast::Increment& increment) { note_write(increment.target); },
                          [&](const ast::Positional& at) { counts_arguments_ |= at.index == 0; },
                          [](const auto&) {}},
               expr.node);
  });
}

void Definitions::declare(const Ast& file, Names& names, Diagnostics& diagnostics) {
  const auto once = [&](bool is_new, const auto& item) {
    if (!is_new)
      diagnostics.error(Error(item.span, fmt::format("`{}` is declared twice", item.name)));
  };
  const auto is_free = [&](const std::string& name) {
    return !names.constants.contains(name) && !names.options.contains(name) &&
           !names.enumerators.contains(name);
  };
  const auto shape = [](const ast::Function* function) {
    std::string sigils;
    for (const auto& [name, type] : function->parameters)
      sigils += isalpha(name[0]) ? '_' : name[0];
    return sigils;
  };
  for (const ast::Function& function : file.functions) {
    std::vector<const ast::Function*>& overloads = names.functions[function.name];
    once(std::ranges::count(overloads, shape(&function), shape) == 0, function);
    overloads.push_back(&function);
  }
  for (const ast::Constant& constant : file.constants) {
    once(constant.is_define || is_free(constant.name), constant);
    names.constants[constant.name] = &constant;
  }
  for (const ast::Option& option : file.options) {
    once(is_free(option.name), option);
    names.options[option.name] = &option;
  }
  for (const ast::Enum& enumeration : file.enums) {
    once(enumeration.name.empty() || names.enums.emplace(enumeration.name, &enumeration).second,
         enumeration);
    for (const ast::Constant& value : enumeration.values) {
      once(is_free(value.name), value);
      names.enumerators[value.name] = &enumeration;
    }
  }
  for (const ast::MapDeclaration& map : file.maps) {
    once(maps_.emplace(map.name, MapDeclaration{&map, &file}).second, map);
  }
}

bool may_name(Span from, std::string_view name) {
  return !name.starts_with("__") || (from.source != nullptr && from.source->is_library);
}

std::vector<const Definitions::Names*> Definitions::visible(Span from,
                                                            std::string_view name) const {
  // The files in stdlib's subfolders work on the script's behalf, so they see its names too.
  if (std::ranges::count(standard_library(), from.source, &Ast::source) > 0) return {&library_};
  if (!may_name(from, name)) return {&own_};
  return {&own_, &library_};
}

const Definitions::MapDeclaration* Definitions::map(const std::string& name) const {
  const auto found = maps_.find(name);
  return found != maps_.end() ? &found->second : nullptr;
}

ast::ExprPtr Definitions::define(const std::string& name) const {
  for (const Names* names : {&own_, &library_}) {
    const auto found = names->constants.find(name);
    if (found != names->constants.end() && found->second->is_define) return found->second->value;
  }
  return nullptr;
}

}  // namespace corescope
