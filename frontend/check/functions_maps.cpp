// Functions on a map as a whole, and on one of its keys.
#include <fmt/core.h>

#include "frontend/check/functions.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

Node with_key(const Call& call, MapOp op) {
  const auto* index = std::get_if<ast::Index>(&call[0].node);
  const bool is_older_form = index != nullptr && call.size() == 1;
  const ast::Exprs map = {is_older_form ? index->object : call.arguments[0]};
  const std::string name = Call{call.checker, call.row, map, true}.map(0);
  const ast::Exprs keys =
      is_older_form ? index->keys : ast::Exprs(call.arguments.begin() + 1, call.arguments.end());
  return call.checker.map_access(op, name, Type::boolean(),
                                 nodes(call.checker.map_key(name, keys)));
}

template <MapOp Op>
Node whole(const Call& call) {
  return call.checker.map_access(Op, call.map(0), Type::nothing());
}

Node length(const Call& call) {
  if (const std::optional<std::string> name = call.checker.map_name(call[0])) {
    return call.checker.map_access(MapOp::size, *name, Type::int64());
  }
  Node value = call.value(0);
  if (value.type.is_stack()) {
    Node frames = build::element(std::move(value), 0);
    return call.checker.call_library("__stack_depth", nodes(std::move(frames)));
  }
  if (value.type.is(Kind::array)) return build::integer(value.type.count());
  if (value.type.is(Kind::string))
    return call.checker.call_library("strlen", nodes(std::move(value)));
  throw Error(call[0].span, fmt::format("{} has no length", value.type.name()));
}

constexpr FunctionRow map_rows[] = {
    {"delete(map[, key...]) -> bool", [](const Call& call) { return with_key(call, MapOp::erase); },
     "Removes a key, and says whether it was there. `delete(@m[key])` means the same.",
     "begin { @m[1] = 10; @m[2] = 20; delete(@m, 1); }"},
    {"has_key(map[, key...]) -> bool", [](const Call& call) { return with_key(call, MapOp::has); },
     "Whether the map has the key.", "begin { @m[1] = 0; print(has_key(@m, 1)); }"},
    {"clear(map)", whole<MapOp::clear>, "Removes every key.", "begin { @m[1] = 10; clear(@m); }"},
    {"zero(map)", whole<MapOp::zero>,
     "Sets every value to zero, and keeps the keys. A dwell keeps its states.",
     "begin { @m[1] = count(); zero(@m); }"},
    {"len(value) -> int64", length,
     "The number of keys in a map, of frames in a stack, or of bytes in a string.",
     "begin { @m[1] = 10; @m[2] = 20; print(len(@m)); }"},
};

}  // namespace

std::span<const FunctionRow> map_functions() { return map_rows; }

void apply_map_declaration(Checker& checker, const ast::MapDeclaration& declaration, Map& map) {
  // Our hashes are updated atomically, so the per-CPU kinds need no copy for each CPU.
  const std::map<std::string, Storage> kinds = {{"hash", Storage::hash},
                                                {"percpuhash", Storage::hash},
                                                {"percpuarray", Storage::hash},
                                                {"lruhash", Storage::lru_hash},
                                                {"percpulruhash", Storage::lru_hash}};
  const auto* call = declaration.value ? std::get_if<ast::Call>(&declaration.value->node) : nullptr;
  if (call == nullptr || !kinds.contains(call->name) || call->arguments.size() != 1) {
    throw Error(declaration.span,
                "a map is declared as hash(N), lruhash(N), percpuhash(N) or percpulruhash(N)",
                "`global @name = value;` gives a map its first value");
  }
  map.storage = kinds.at(call->name);
  map.capacity = checker.constant_integer(*call->arguments[0], "the number of keys");
  map.preallocated = true;
  if (map.capacity == 0 || map.capacity > limits::map_keys) {
    throw Error(call->arguments[0]->span,
                fmt::format("a map holds from 1 to {} keys", limits::map_keys));
  }
}

}  // namespace corescope
