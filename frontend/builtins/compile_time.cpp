// Functions that the checker answers by itself, about types and constants.
#include <fmt/core.h>

#include <bit>

#include "frontend/advice/comparisons.h"
#include "frontend/builtins/rows.h"
#include "frontend/check/options.h"
#include "frontend/config/config.h"
#include "frontend/syntax/format.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// A literal has no declared size, so it has that of the narrowest integer that holds it.
Node size_of(const Call& call) {
  const Type type = call.checker.names.type_of(call[0]);
  if (type.is(Kind::tuple)) return build::integer(layout_size(type));
  const std::optional<Node> literal =
      type.is_literal ? call.checker.try_quietly(call[0]) : std::nullopt;
  if (!literal || literal->constant() == nullptr) return build::integer(type.size);
  return build::integer(
      std::bit_ceil<uint64_t>((std::bit_width(literal->constant()->bits()) + 7) / 8));
}

Field field_at(Checker& checker, const Type& record, const ast::Expr& written) {
  const ast::Expr& path = checker.spelled(written);
  if (const auto* name = std::get_if<ast::Name>(&path.node))
    return field_named(checker, record, name->name, path.span);
  const auto* member = std::get_if<ast::Member>(&path.node);
  if (member == nullptr) throw Error(path.span, "expected the name of a field");
  const Field outer = field_at(checker, record, *member->object);
  Field inner = field_named(checker, outer.type, member->field, member->field_span);
  inner.bit_offset += outer.bit_offset;
  return inner;
}

Node offset_of(const Call& call) {
  Type record = call.checker.names.type_of(call[0]);
  if (record.is(Kind::pointer)) record = Type(record.element());
  return build::integer(field_at(call.checker, record, call[1]).bit_offset / 8);
}

// What bpftrace calls each kind of type.
const char* base_type_name(const Type& type) {
  switch (type.kind) {
    case Kind::unknown:
      return "none";
    case Kind::nothing:
      return "void";
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return "int";
    case Kind::floating:
      return "float";
    case Kind::pointer:
      return "pointer";
    case Kind::string:
      return "string";
    case Kind::buffer:
      return "buffer";
    case Kind::array:
      return "array";
    case Kind::record:
      return "c_struct";
    case Kind::tuple:
      return type.details->names.empty() ? "tuple" : "record";
    case Kind::aggregation:
      return "aggregation";
    case Kind::list:
      break;
  }
  return "list";
}

Node type_info(const Call& call) {
  const Type type = call.checker.names.type_of(call[0]);
  std::vector<Node> parts = nodes(build::integer(type.btf_id), build::string(base_type_name(type)),
                                  build::string(type.name()));
  const Type record = Type::tuple({parts[0].type, parts[1].type, parts[2].type},
                                  {"btf_id", "base_type", "full_type"});
  return build::tuple(record, std::move(parts));
}

template <Kind Which>
Node is_kind(const Call& call) {
  return build::boolean(call.checker.check(call[0]).type.is(Which));
}

Node is_unsigned(const Call& call) {
  const Type type = call.checker.check(call[0]).type;
  return build::boolean(type.is(Kind::integer) && (!type.is_signed || type.is_literal));
}

Node fail(const Call& call) {
  const std::vector<Node> operands = format_arguments(call);
  const Format format = parse_format(operands[0].constant()->bytes());
  std::string message;
  for (size_t i = 0; i < format.conversions.size(); ++i) {
    const Node argument = call.checker.constant(call[i + 1], "an argument of fail()");
    message += format.conversions[i].before + constant_as_text(argument);
  }
  throw Error(message + format.tail);
}

Node get_option(const Call& call) {
  const std::string name = call.constant_text(0);
  const auto& given = call.invocation().options;
  Node fallback =
      call.size() > 1 ? call.checker.constant(call[1], "a default") : build::boolean(false);
  return option_or_default("--" + name, std::move(fallback),
                           given.contains(name) ? &given.at(name) : nullptr);
}

// The advice for a pattern that matches no probe, or nothing if it matches one.
std::optional<std::string> help_for_missing(const Call& call) {
  try {
    resolve_probe(call.constant_text(0), call.checker.environment.probes());
    return std::nullopt;
  } catch (const MissingProbe& missing) {
    return missing.help;
  }
}

Node has_probe(const Call& call) {
  const EventWiring* events = call.checker.environment.events;
  const std::string pattern = call.constant_text(0);
  if (events == nullptr || !events->catalog().is_about_events(pattern)) {
    return build::boolean(!help_for_missing(call));
  }
  return build::boolean(!events->catalog().matching(pattern, call[0].span).empty());
}

constexpr FunctionRow compile_time_rows[] = {
    {"sizeof",
     {1, 1},
     "(type_or_value) -> integer",
     size_of,
     "The size in bytes. The value is not evaluated.",
     "begin { print(sizeof(uint32)); }"},
    {"offsetof",
     {2, 2},
     "(type_or_value, field) -> integer",
     offset_of,
     "Where a field lies in its struct, in bytes.",
     "begin { print(offsetof(struct task_struct, se.vruntime)); }"},
    {"typeinfo",
     {1, 1},
     "(type_or_value) -> record",
     type_info,
     "A type's `btf_id`, `base_type` and `full_type`.",
     "begin { print(typeinfo(pid).full_type); }"},
    {"comptime",
     {1, 1},
     "(value) -> value",
     [](const Call& call) { return call.checker.constant(call[0], "what follows `comptime`"); },
     "Insists that a value is a constant. Any branch that a constant rules out is dropped, with or "
     "without it.",
     "begin { if comptime (sizeof(pid) == 4) { print(pid); } }"},
    {"config",
     {0, 0},
     "() -> record",
     [](const Call& call) { return settings_record(call.settings()); },
     "The settings, each as a field. A constant.",
     "begin { print(config().max_strlen); }"},
    {"getopt",
     {1, 3},
     "(name[, default, description]) -> value",
     get_option,
     "The value of `--name=value` after `--`. The default gives the type; with none, it is a flag.",
     R"(begin { print(getopt("top", 10)); })"},
    {"fail",
     {1, Arity::any},
     "(format[, values...])",
     fail,
     "Stops the compilation with a message, unless its branch is dropped.",
     R"(begin { if ($# > 1) { fail("expected one argument, not %d", $#); } })"},
    {"has_probe",
     {1, 1},
     "(pattern) -> bool",
     has_probe,
     "Whether a probe's name or pattern matches anything here. A constant.",
     R"(begin { print(has_probe("tracepoint:sched:sched_switch")); })"},
    {"probe_hint",
     {1, 1},
     "(pattern) -> string",
     [](const Call& call) { return build::string(help_for_missing(call).value_or("")); },
     "Advice for a pattern that matches no probe, such as the nearest name. A constant.",
     R"(begin { print(probe_hint("tracepoint:sched:sched_swich")); })"},
    {"is_integer",
     {1, 1},
     "(value) -> bool",
     is_kind<Kind::integer>,
     "Whether the value is an integer.",
     "begin { print(is_integer(1)); }"},
    {"is_unsigned_integer",
     {1, 1},
     "(value) -> bool",
     is_unsigned,
     "Whether the value is an integer that cannot be negative.",
     "begin { print(is_unsigned_integer(pid)); }"},
    {"is_str",
     {1, 1},
     "(value) -> bool",
     is_kind<Kind::string>,
     "Whether the value is a string.",
     "begin { print(is_str(comm)); }"},
    {"is_ptr",
     {1, 1},
     "(value) -> bool",
     is_kind<Kind::pointer>,
     "Whether the value is a pointer.",
     "begin { print(is_ptr((int8 *)0)); }"},
    {"is_array",
     {1, 1},
     "(value) -> bool",
     is_kind<Kind::array>,
     "Whether the value is an array.",
     "begin { print(is_array((int8[8])0)); }"},
    {"is_literal",
     {1, 1},
     "(value) -> bool",
     [](const Call& call) {
       return build::boolean(call.checker.check(call[0]).constant() != nullptr);
     },
     "Whether the value is a constant.",
     "begin { print(is_literal(1 + 1)); }"},
    {"__advise_on_search",
     {3, 3},
     "(text, wanted, is_glob)",
     [](const Call& call) {
       const bool is_glob = call.value(2).constant()->bits() != 0;
       if (const auto advice = advise_on_search(call.value(0), call.value(1), is_glob)) {
         call.checker.warn(advice->message, advice->help);
       }
       return build::nothing();
     }},
    {"__has_probe", {1, 1}, "(pattern)", has_probe},
    {"__defined",
     {1, 1},
     "(value)",
     [](const Call& call) {
       return build::boolean(call.checker.try_quietly(call[0]).has_value());
     }},
};

}  // namespace

std::span<const FunctionRow> compile_time_functions() { return compile_time_rows; }

}  // namespace corescope
