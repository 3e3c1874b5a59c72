#include "frontend/check/definitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "frontend/check/imports.h"
#include "frontend/syntax/parse.h"
#include "stdlib/stdlib.h"
#include "system/base/files.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

void walk(const ast::ExprPtr& expr, const std::function<void(const ast::Expr&)>& visit) {
  if (!expr) return;
  visit(*expr);
  for (const ast::ExprPtr& child : ast::children(*expr)) walk(child, visit);
}

Ast parse_library(const LibraryFile& file) {
  Diagnostics diagnostics;
  Ast ast = parse(add_source(fmt::format("stdlib/{}", file.path), std::string(file.text), true),
                  diagnostics);
  if (diagnostics.failed()) throw Error(render(diagnostics.all().front()));
  return ast;
}

const ast::Map* map_of(const ast::ExprPtr& expr) {
  const auto* index = std::get_if<ast::Index>(&expr->node);
  return std::get_if<ast::Map>(&(index != nullptr ? index->object : expr)->node);
}

}  // namespace

void for_each_expr(const Ast& ast, const std::function<void(const ast::Expr&)>& visit) {
  for (const ast::Constant& constant : ast.constants) walk(constant.value, visit);
  for (const ast::MapDeclaration& map : ast.maps) walk(map.value, visit);
  for (const ast::Option& option : ast.options) walk(option.default_value, visit);
  for (const ast::Function& function : ast.functions) walk(function.body, visit);
  for (const ast::Enum& enumeration : ast.enums) {
    for (const ast::Constant& value : enumeration.values) walk(value.value, visit);
  }
  for (const ast::Probe& probe : ast.probes) {
    walk(probe.predicate, visit);
    walk(probe.body, visit);
  }
}

const std::vector<Ast>& standard_library() {
  static const std::vector<Ast> library = [] {
    std::vector<Ast> files;
    for (const LibraryFile& file : library_files()) {
      if (file.path.find('/') == std::string_view::npos) files.push_back(parse_library(file));
    }
    return files;
  }();
  return library;
}

Definitions::Definitions(const Ast& script, const Invocation& invocation, Kernel& kernel,
                         Diagnostics& diagnostics)
    : kernel_(kernel) {
  for (const Ast& file : standard_library()) declare(file, library_, diagnostics);
  add_file(script, invocation, diagnostics);
}

void Definitions::add_file(const Ast& file, const Invocation& invocation,
                           Diagnostics& diagnostics) {
  for (const ast::Import& wanted : file.imports) {
    try {
      import(wanted, invocation, diagnostics);
    } catch (const Error& error) {
      diagnostics.error(error);
    }
  }
  files_.push_back(&file);
  declare(file, own_, diagnostics);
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

void Definitions::import(const ast::Import& import, const Invocation& invocation,
                         Diagnostics& diagnostics) {
  if (import.path == "stdlib" || import.path.starts_with("stdlib/")) return;  // always visible
  for (const LibraryFile& file : library_files()) {
    if (file.path != import.path || import.path.find('/') == std::string::npos) continue;
    if (imported_paths_.insert(import.path).second) {
      declare(imported_.emplace_back(parse_library(file)), library_, diagnostics);
    }
    return;
  }
  for (const std::string& path : imported_files(import, invocation)) {
    const std::string real = trusted_path(path, import.span);
    if (!imported_paths_.insert(real).second) continue;
    if (path.ends_with(".c") || path.ends_with(".o")) {
      throw Error(import.span, "an import is a script or a C header, never BPF code in C",
                  "write its functions with `fn`");
    }
    if (path.ends_with(".h")) {
      const ast::CText text = {import.span, fmt::format("#include \"{}\"\n", real)};
      files_.push_back(
          &imported_.emplace_back(Ast{.source = import.span.source, .c_text = {text}}));
      continue;
    }
    std::optional<std::string> text = read_file(real);
    if (!text) throw Error(import.span, fmt::format("cannot import {}: {}", path, strerror(errno)));
    const Ast& file =
        imported_.emplace_back(parse(add_source(path, std::move(*text)), diagnostics));
    if (!diagnostics.failed()) add_file(file, invocation, diagnostics);
  }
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

void Definitions::read_c(const Invocation& invocation) {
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

ast::ExprPtr Definitions::c_macro(const std::string& name) {
  const auto text = c_.macros.find(name);
  if (text == c_.macros.end() || text->second == name) return nullptr;
  ast::ExprPtr& macro = macros_[name];
  if (!macro) macro = parse_expression(add_source("macro " + name, text->second));
  return macro;
}

bool Definitions::is_constant_in_c(const std::string& name) const {
  return c_.macros.contains(name) || (c_.types && find_btf_enumerator(c_.types, name));
}

std::optional<Enumerator> Definitions::c_enumerator(const std::string& name) {
  const auto [entry, is_new] = enumerators_.try_emplace(name);
  if (is_new && c_.types) entry->second = find_btf_enumerator(c_.types, name);
  if (is_new && !entry->second) {
    if (const auto types = kernel_.types("")) entry->second = find_btf_enumerator(types, name);
  }
  return entry->second;
}

ast::ExprPtr Definitions::public_constant(const std::string& name) {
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
  ast::ExprPtr& constant = macros_[name];
  if (!constant) constant = parse_expression(add_source("macro " + name, text->second));
  return constant;
}

std::optional<Type> Definitions::c_type(const std::string& name) const {
  return c_.types ? find_btf_type(c_.types, name) : std::nullopt;
}

std::optional<Type> Definitions::kernel_type(const std::string& name) {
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

const std::vector<Field>& Definitions::fields(const Type& record) {
  const auto [entry, is_new] = fields_.try_emplace({record.details->types.get(), record.btf_id});
  if (is_new) entry->second = fields_of(record);
  return entry->second;
}

}  // namespace corescope
