// What names mean: constants, options, enums, arguments and types.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "frontend/check/checker.h"
#include "frontend/check/functions.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

std::optional<Node> parse_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(is_hex ? 2 : 0);
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, is_hex ? 16 : 10);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  if (!is_negative) return build::integer(value);
  if (value > uint64_t{1} << 63) return std::nullopt;
  return build::constant(Type::int64(), -value);
}

std::optional<Node> parse_like(const Type& type, const std::string& text) {
  if (type.is(Kind::string)) return build::string(text);
  if (type.is(Kind::integer)) return parse_integer(text);
  if (type.is(Kind::boolean)) {
    const bool is_true = text == "true" || text == "1";
    return is_true || text == "false" || text == "0" ? std::optional(build::boolean(is_true))
                                                     : std::nullopt;
  }
  double number = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(number)) return std::nullopt;
  return build::constant(Type::floating(), Value::of_float(number));
}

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

template <typename Table>
typename Table::mapped_type look_up(const Table& table, const std::string& name) {
  const auto found = table.find(name);
  return found != table.end() ? found->second : nullptr;
}

}  // namespace

Node Checker::named(const std::string& name, const ast::Expr& expr, bool is_used) {
  if (const Binding* binding = find(*frame_, name)) {
    const Deferred argument = std::get<Deferred>(*binding);
    const Scoped frame(frame_, argument.frame);
    return check(*argument.expr, is_used);
  }
  for (const Definitions::Names* names : around.definitions.visible(expr.span.source)) {
    if (const ast::Option* declared = look_up(names->options, name)) return option(*declared);
    if (const ast::Constant* declared = look_up(names->constants, name)) {
      return declared->is_define ? check(*declared->value, is_used)
                                 : evaluate_apart(*declared->value, "the value of a `const`");
    }
    if (const ast::Enum* declared = look_up(names->enumerators, name)) {
      const Type type = enum_type(*declared);
      for (const auto& [spelling, number] : type.enumeration()->values) {
        if (spelling == name) return build::constant(type, number);
      }
    }
  }
  if (!expr.span.source->is_library) {
    if (const ast::ExprPtr macro = around.definitions.c_macro(name)) {
      const Span span = span_;
      Node node = check(*macro, is_used);
      node.span = span;
      return node;
    }
  }
  if (std::optional<Node> result = call(name, {}, expr, is_used)) return std::move(*result);
  if (std::optional<Node> argument = numbered_name(*this, name))
    return readable(std::move(*argument));
  if (const std::optional<Enumerator> found = around.definitions.c_enumerator(name)) {
    return build::constant(found->type, found->value);
  }
  if (expr.span.source->is_library && around.invocation.replaying) {
    throw Error("a recording cannot answer this, since it needs the live kernel");
  }
  Error unknown = unknown_name(name, expr.span.source, "name");
  if (unknown.help.empty() && std::ranges::none_of(name, ::islower)) {
    unknown.help = around.definitions.c_help();
  }
  if (firing_ != nullptr) {
    const auto arguments = named_arguments(*firing_->hook, around.probes());
    if (arguments && std::ranges::count(*arguments, name, &Argument::name) != 0) {
      unknown.help = fmt::format("did you mean `args.{}`?", name);
    }
  }
  throw Error(unknown);
}

Error Checker::unknown_name(const std::string& name, const Source* from, const char* what) const {
  std::vector<std::string> known;
  for (const FunctionRow& row : function_rows()) known.emplace_back(row.name());
  for (const Definitions::Names* names : around.definitions.visible(from)) {
    for (const auto& entry : names->functions) known.push_back(entry.first);
    for (const auto& entry : names->constants) known.push_back(entry.first);
    for (const auto& entry : names->options) known.push_back(entry.first);
    for (const auto& entry : names->enumerators) known.push_back(entry.first);
  }
  std::erase_if(known, [](const std::string& candidate) { return candidate.starts_with("__"); });
  if (frame_->ever_declared.contains("$" + name)) known = {"$" + name};
  std::ranges::sort(known);
  return Error(fmt::format("unknown {} `{}`", what, name), suggest(name, known));
}

// A declaration's value sees no variables and no probe, so it is worked out once.
Node Checker::evaluate_apart(const ast::Expr& expr, const char* what) {
  if (const auto known = constants_.find(&expr); known != constants_.end()) {
    if (known->second.type.is(Kind::unknown)) throw Error("this constant is defined by itself");
    return build::constant(known->second.type, *known->second.constant());
  }
  constants_[&expr] = {};
  Frame frame = {.instance = inference_.instance(0, &expr)};
  const Scoped in_frame(frame_, &frame);
  const Scoped<Firing*> no_probe(firing_, nullptr);
  try {
    constants_[&expr] = constant(expr, what);
  } catch (...) {
    constants_.erase(&expr);
    throw;
  }
  return evaluate_apart(expr, what);
}

Node Checker::option_value(const std::string& name, Node fallback, const std::string* given) {
  const Type& type = fallback.type;
  if (!type.is(Kind::string) && !type.is(Kind::integer) && !type.is(Kind::boolean) &&
      !type.is(Kind::floating)) {
    throw Error("an option is a boolean, an integer, a float or a string");
  }
  if (given == nullptr) return fallback;
  if (std::optional<Node> parsed = parse_like(type, *given)) return std::move(*parsed);
  const char* wanted = type.is(Kind::integer)   ? "a whole number"
                       : type.is(Kind::boolean) ? "true or false"
                                                : "a number";
  throw UsageError(fmt::format("{} takes {}, not `{}`", name, wanted, *given));
}

Node Checker::option(const ast::Option& option) {
  const Invocation& invocation = around.invocation;
  const std::string* given = nullptr;
  std::string name = option.name;
  if (option.is_argument) {
    const std::vector<ast::Option>& all = around.definitions.script().options;
    const size_t position = std::ranges::count_if(all, [&](const ast::Option& other) {
      return other.is_argument && other.span.begin < option.span.begin;
    });
    if (position < invocation.arguments.size()) given = &invocation.arguments[position];
  } else {
    if (invocation.options.contains(name)) given = &invocation.options.at(name);
    std::ranges::replace(name, '_', '-');
    name.insert(0, "--");
  }
  if (!option.default_value) {
    if (given == nullptr) throw UsageError(fmt::format("the argument {} is missing", name));
    return build::string(*given);
  }
  return option_value(name, evaluate_apart(*option.default_value, "a default"), given);
}

std::optional<std::string> Checker::positional_text(const ast::Expr& expr) {
  const auto* argument = std::get_if<ast::Positional>(&spelled(expr).node);
  if (argument == nullptr || argument->index == 0) return std::nullopt;
  const std::vector<std::string>& given = around.invocation.arguments;
  if (argument->index <= given.size()) return given[argument->index - 1];
  if (!around.definitions.counts_arguments() && !is_quiet_) {
    diagnostics_.warning(spelled(expr).span,
                         fmt::format("${} was not given, so it is 0 or \"\"", argument->index),
                         "pass it after the script, or test `$#`");
  }
  return "";
}

Node Checker::positional(uint32_t index) {
  const size_t count = around.invocation.arguments.size();
  if (index == 0) return build::integer(count);
  const std::string text = positional_text(*site_).value_or("");
  return index > count ? build::integer(0) : parse_integer(text).value_or(build::string(text));
}

Type Checker::enum_type(const ast::Enum& enumeration) {
  if (const auto known = enums_.find(&enumeration); known != enums_.end()) return known->second;
  // Entered before it is filled, since a value may be written in terms of the earlier ones.
  const auto values = std::make_shared<Enumeration>(Enumeration{.name = enumeration.name});
  Type type = enums_[&enumeration] = Type::enumerated(values, 8, true);
  uint64_t next = 0;
  for (const ast::Constant& value : enumeration.values) {
    if (value.value) next = constant_integer(*value.value, "the value in an enum");
    values->values.emplace_back(value.name, next++);
  }
  return type;
}

std::optional<Type> Checker::find_type(const std::string& name, const Source* from) {
  std::optional<Type> type = basic_type(name, around.settings.max_strlen);
  if (type) return type;
  const ast::ExprPtr defined = around.definitions.define(name);
  if (const auto* other = defined ? std::get_if<ast::Name>(&defined->node) : nullptr;
      other != nullptr && !around.definitions.define(other->name)) {
    return find_type(other->name, from);
  }
  const std::string tag = name.starts_with("enum ") ? name.substr(5) : name;
  for (const Definitions::Names* names : around.definitions.visible(from)) {
    if (const ast::Enum* declared = look_up(names->enums, tag)) return enum_type(*declared);
  }
  const auto is_whole = [&] { return type && (!type->is(Kind::record) || type->btf_id != 0); };
  const bool is_library = from != nullptr && from->is_library;
  const std::optional<Type> from_c = type =
      is_library ? std::nullopt : around.definitions.c_type(name);
  if (!is_whole() && !is_library && firing_ != nullptr) {
    type = find_probe_type(*firing_->hook, name, around.probes());
    firing_->is_specific |= is_whole();
  }
  if (!is_whole()) type = around.definitions.kernel_type(name);
  return type ? type : from_c;
}

Type Checker::type_of(const ast::TypeName& name, uint32_t inferred_bytes) {
  std::optional<Type> type = name.of ? type_of(*name.of) : find_type(name.name, name.span.source);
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
    const uint64_t count =
        suffix.count ? constant_integer(*suffix.count, "an array's length") : inferred_bytes / size;
    if (count == 0 || count > limits::value_bytes / (type->is(Kind::string) ? 1 : size)) {
      throw Error(name.span, fmt::format("an array has from 1 to {} bytes", limits::value_bytes));
    }
    type = type->is(Kind::string) ? Type::string(count, false) : Type::array(*type, count);
  }
  return *type;
}

Type Checker::type_of(const ast::Expr& type_or_value) {
  const ast::Expr& expr = spelled(type_or_value);
  if (const auto* argument = std::get_if<ast::TypeArgument>(&expr.node)) {
    return type_of(argument->type);
  }
  if (const auto* name = std::get_if<ast::Name>(&expr.node);
      name != nullptr && !try_quietly(expr)) {
    if (std::optional<Type> type = find_type(name->name, expr.span.source)) return *type;
  }
  return as_memory(check(type_or_value)).type;
}

}  // namespace corescope
