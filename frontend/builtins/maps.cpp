// Functions on a map as a whole, and on one of its keys.
#include <fmt/core.h>

#include "frontend/builtins/rows.h"
#include "frontend/check/key_prefix.h"

namespace corescope {
namespace {

// `delete(@m, key)`, or as older scripts write it, `delete(@m[key])`.
MapPlace place_named_by(const Call& call) {
  const auto* index = std::get_if<ast::Index>(&call[0].node);
  const bool is_older_form = index != nullptr && call.size() == 1;
  const ast::Exprs map = {is_older_form ? index->object : call.arguments[0]};
  const std::string name = Call{call.checker, call.row, call.name, map}.map(0);
  const ast::Exprs keys =
      is_older_form ? index->keys : ast::Exprs(call.arguments.begin() + 1, call.arguments.end());
  return {name, keys};
}

Node with_key(Checker& checker, const MapPlace& place, MapOp op) {
  return checker.maps.access(op, place.name, Type::boolean(),
                             nodes(checker.maps.lookup_key(place)));
}

// `delete(@m, 1)` of a map with longer keys is `for ($key, $value : @m[1]) { delete(@m, $key); }`.
Node delete_keys(const Call& call) {
  Checker& checker = call.checker;
  const MapPlace place = place_named_by(call);
  std::vector<Node> statements;
  std::vector<Node> prefix;
  // Until the key's type is known, these may be only its first parts, and so say nothing about it.
  if (!checker.knows_types_in([&] { prefix = key_prefix(checker, place, statements); })) {
    for (const ast::ExprPtr& part : place.keys) checker.value(*part);
    return new_variable(checker.program, Type::boolean());
  }
  if (prefix.empty()) return with_key(checker, place, MapOp::erase);

  Node entry;
  checker.knows_types_in(
      [&] { entry = new_variable(checker.program, checker.maps.entry_type(place.name)); });
  const Node found = new_variable(checker.program, Type::boolean());
  Node erase = checker.maps.access(MapOp::erase, place.name, Type::boolean(),
                                   nodes(build::element(entry, 0)));
  Node each = build::node(op::Each{entry.as<op::Variable>()->index}, Type::nothing(),
                          checker.maps.access(MapOp::entries, place.name, Type::list(entry.type)),
                          build::branch(Type::nothing(), std::move(erase),
                                        assignment(found, build::boolean(true)), build::nothing()));
  limit_to_prefix(checker, each, prefix);
  statements.insert(statements.end(), {assignment(found, build::boolean(false)), each, found});
  return build::sequence(std::move(statements));
}

template <MapOp Op>
Node whole(const Call& call) {
  return call.checker.maps.access(Op, call.map(0), Type::nothing());
}

Node length(const Call& call) {
  if (const std::optional<std::string> name = call.checker.maps.name_of(call[0])) {
    return call.checker.maps.access(MapOp::size, *name, Type::int64());
  }
  Node value = call.value(0);
  if (value.type.is_stack()) {
    Node frames = build::element(std::move(value), 0);
    return call_library(call.checker, "__stack_depth", nodes(std::move(frames)));
  }
  if (value.type.is(Kind::array)) return build::integer(value.type.count());
  if (const char* read = container_of(value.type).length) {
    return call_library(call.checker, read, nodes(std::move(value)));
  }
  if (value.type.is(Kind::string))
    return call_library(call.checker, "strlen", nodes(std::move(value)));
  throw Error(call[0].span, fmt::format("{} has no length", value.type.name()));
}

constexpr FunctionRow map_rows[] = {
    {"delete",
     {1, Arity::any},
     "(map[, key...]) -> bool",
     delete_keys,
     "Removes a key, and says whether it was there. `delete(@m[key])` means the same. "
     "The first parts of a key remove every key that starts with them.",
     "begin { @m[1] = 10; @m[2] = 20; delete(@m, 1); }"},
    {"has_key",
     {1, Arity::any},
     "(map[, key...]) -> bool",
     [](const Call& call) { return with_key(call.checker, place_named_by(call), MapOp::has); },
     "Whether the map has the key.",
     "begin { @m[1] = 0; print(has_key(@m, 1)); }"},
    {"clear",
     {1, 1},
     "(map)",
     whole<MapOp::clear>,
     "Removes every key.",
     "begin { @m[1] = 10; clear(@m); }"},
    {"zero",
     {1, 1},
     "(map)",
     whole<MapOp::zero>,
     "Sets every value to zero, and keeps the keys. A dwell keeps its states.",
     "begin { @m[1] = count(); zero(@m); }"},
    {"len",
     {1, 1},
     "(value) -> int64",
     length,
     "The number of keys in a map, of frames in a stack, or of bytes in a string.",
     "begin { @m[1] = 10; @m[2] = 20; print(len(@m)); }"},
};

}  // namespace

std::span<const FunctionRow> map_functions() { return map_rows; }

}  // namespace corescope
