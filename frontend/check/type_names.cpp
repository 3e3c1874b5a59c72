// The names of types: the language's own, the script's enums, and C's.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.h"
#include "frontend/check/members.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

std::optional<Type> basic_type(const std::string& name, uint32_t text_size) {
  static const auto types = [] {
    std::unordered_map<std::string, Type> types = {{"bool", Type::boolean()},
                                                   {"void", Type::nothing()},
                                                   {"float", Type::floating()},
                                                   {"double", Type::floating()},
                                                   {"unsigned", Type::integer(4, false)},
                                                   {"size_t", Type::uint64()}};
    for (const uint32_t size : {1, 2, 4, 8}) {
      for (const char* form : {"int{}", "int{}_t", "s{}", "__s{}"}) {
        types[fmt::format(fmt::runtime(form), size * 8)] = Type::integer(size, true);
      }
      for (const char* form : {"uint{}", "uint{}_t", "u{}", "__u{}"}) {
        types[fmt::format(fmt::runtime(form), size * 8)] = Type::integer(size, false);
      }
    }
    const std::initializer_list<std::pair<std::string, uint32_t>> c_integers = {
        {"char", 1}, {"short", 2},    {"short int", 2}, {"int", 4},
        {"long", 8}, {"long int", 8}, {"long long", 8}, {"long long int", 8}};
    for (const auto& [name, size] : c_integers) {
      types[name] = types["signed " + name] = Type::integer(size, true);
      types["unsigned " + name] = Type::integer(size, false);
    }
    types["char"].is_char = true;
    return types;
  }();
  if (name == "string") return Type::string(text_size, false);
  const auto found = types.find(name);
  return found != types.end() ? std::optional(found->second) : std::nullopt;
}

bool has_fields_if_record(const std::optional<Type>& type) {
  return type && (!type->is(Kind::record) || type->btf_id != 0);
}

}  // namespace

Type Names::enum_type(const ast::Enum& enumeration) {
  if (const auto known = enums_.find(&enumeration); known != enums_.end()) return known->second;
  // It is remembered before it is filled, since a value may be written in terms of earlier ones.
  const auto values = std::make_shared<Enumeration>(Enumeration{.name = enumeration.name});
  Type type = enums_[&enumeration] = Type::enumerated(values, 8, true);
  uint64_t next = 0;
  for (const ast::Constant& value : enumeration.values) {
    if (value.value) next = checker_.constant_integer(*value.value, "the value in an enum");
    values->values.emplace_back(value.name, next++);
  }
  return type;
}

// A C type is looked for in the script's own C, then in the probed code's debug information, and
// last in the kernel. stdlib/ always means the kernel's.
std::optional<Type> Names::find_type(const std::string& name, Span from) {
  const CheckEnvironment& environment = checker_.environment;
  const Definitions& definitions = environment.definitions;
  if (std::optional<Type> basic = basic_type(name, environment.settings.max_strlen)) return basic;
  const ast::ExprPtr defined = definitions.define(name);
  if (const auto* other = defined ? std::get_if<ast::Name>(&defined->node) : nullptr;
      other != nullptr && !definitions.define(other->name)) {
    return find_type(other->name, from);
  }
  const std::string tag = name.starts_with("enum ") ? name.substr(5) : name;
  for (const Definitions::Names* names : definitions.visible(from, tag)) {
    if (const ast::Enum* declared = look_up(names->enums, tag)) return enum_type(*declared);
  }
  if (from.source != nullptr && from.source->is_library)
    return environment.c_names.kernel_type(name);
  std::optional<Type> from_c = environment.c_names.own_type(name);
  if (has_fields_if_record(from_c)) return from_c;
  if (const Hook* hook = checker_.probe.hook_if_any()) {
    std::optional<Type> from_probe = find_probe_type(*hook, name, environment.probes());
    if (has_fields_if_record(from_probe)) {
      checker_.probe.tie_to_hook("this type");
      return from_probe;
    }
  }
  std::optional<Type> from_kernel = environment.c_names.kernel_type(name);
  return from_kernel ? from_kernel : from_c;
}

Type Names::type_of(const ast::TypeName& name, uint32_t inferred_bytes) {
  const ast::Expr parameter = {name.span, ast::Name{name.name}};
  std::optional<Type> type = name.of                           ? type_of(*name.of)
                             : checker_.scopes.find(name.name) ? type_of(parameter)
                                                               : find_type(name.name, name.span);
  if (!type) {
    const bool has_tag = name.name.find(' ') != std::string::npos;
    throw Error(name.span, fmt::format("unknown type `{}`", name.name),
                has_tag ? "the kernel's BTF has none of that name; define it or #include its header"
                        : suggest(name.name, {"int8", "int16", "int32", "int64", "uint8", "uint16",
                                              "uint32", "uint64", "bool", "string", "float"}));
  }
  if (name.suffixes.size() > limits::nesting) {
    throw Error(name.span, fmt::format("this type passes the limit of {} levels", limits::nesting));
  }
  for (const ast::TypeName::Suffix& suffix : name.suffixes) {
    if (suffix.is_pointer) {
      type = Type::pointer(*type);
      continue;
    }
    const uint64_t size = std::max(type->size, 1U);
    const uint64_t count = suffix.count
                               ? checker_.constant_integer(*suffix.count, "an array's length")
                               : inferred_bytes / size;
    if (count == 0 || count > limits::value_bytes / (type->is(Kind::string) ? 1 : size)) {
      throw Error(name.span, fmt::format("an array has from 1 to {} bytes", limits::value_bytes));
    }
    type = type->is(Kind::string) ? Type::string(count, false) : Type::array(*type, count);
  }
  return *type;
}

Type Names::type_of(const ast::Expr& type_or_value) {
  // A macro's parameter may stand for a type, which is then looked up with the caller's names.
  const auto [argument_expr, frame] = checker_.scopes.follow(type_or_value);
  const auto in_caller = checker_.scopes.enter(*frame);
  const ast::Expr& expr = *argument_expr;
  if (const auto* argument = std::get_if<ast::TypeArgument>(&expr.node)) {
    return type_of(argument->type);
  }
  if (const auto* name = std::get_if<ast::Name>(&expr.node);
      name != nullptr && !checker_.try_quietly(expr)) {
    if (std::optional<Type> type = find_type(name->name, expr.span)) return *type;
  }
  return as_memory(checker_.check(expr)).type;
}

}  // namespace corescope
