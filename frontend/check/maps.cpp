#include "frontend/check/maps.h"

#include <fmt/core.h>

#include "frontend/check/members.h"
#include "frontend/check/variables.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/packed_text.h"

namespace corescope {
namespace {

// What a map holds when values of this type are assigned to it.
Type held_type(const Type& assigned) {
  if (!assigned.is_sample()) return assigned;
  Aggregation aggregation = assigned.aggregation();
  aggregation.is_signed = assigned.is_signed || assigned.is_untyped;
  if (aggregation.shape() == AggregationShape::states && !aggregation.states) {
    aggregation.states = std::make_shared<Enumeration>();
  }
  Type state = Type::aggregated(aggregation);
  state.clock = assigned.clock;
  return state;
}

// Whether `value[i]` means something for a value of this type.
bool can_be_indexed(const Type& type) {
  if (type.is(Kind::aggregation)) return keeps_states(type);
  return type.is(Kind::pointer) || !(type.is_number() || type.is(Kind::unknown));
}

}  // namespace

std::optional<std::string> Maps::name_of(const ast::Expr& expr) const {
  std::optional<std::string> name = checker_.scopes.map_name(expr);
  if (name && name->starts_with("@__") && is_users(checker_.spelled(expr).span)) {
    const Definitions::MapDeclaration* declared = checker_.environment.definitions.map(*name);
    if (declared != nullptr && declared->file->source->is_library) {
      throw Error(expr.span, fmt::format("{} is private to the standard library", *name));
    }
  }
  return name;
}

std::optional<MapPlace> Maps::place_of(const ast::Expr& expr) const {
  const auto* index = std::get_if<ast::Index>(&expr.node);
  std::optional<std::string> name = name_of(index != nullptr ? *index->object : expr);
  if (!name) return std::nullopt;
  if (index == nullptr) return MapPlace{std::move(*name), {}};
  // If @m has no keys and holds a string or the like, `@m[0]` is an element of that value.
  Inference& inference = checker_.inference;
  if (inference.peek(inference.map_key(*name)) == Type::tuple({}) &&
      can_be_indexed(held_type(inference.peek(inference.map_value(*name))))) {
    return std::nullopt;
  }
  return MapPlace{std::move(*name), index->keys};
}

uint32_t Maps::index_of(const std::string& name) {
  if (checker_.inference.in_dropped_code) return 0;
  std::vector<Map>& maps = checker_.program.maps;
  const auto [entry, is_new] = indexes_.try_emplace(name, maps.size());
  if (is_new) {
    maps.push_back({.name = name, .span = checker_.reporter.span});
    const Definitions::MapDeclaration* declared = checker_.environment.definitions.map(name);
    if (declared != nullptr && declared->file->source->is_library) {
      library_files_used_.insert(declared->file);
    }
  }
  return entry->second;
}

Node Maps::key(const MapPlace& place) {
  index_of(place.name);
  Inference& inference = checker_.inference;
  const Inference::Mark since = inference.mark();
  std::vector<Node> parts;
  std::vector<Type> types;
  for (const ast::ExprPtr& part : place.keys) {
    types.push_back(parts.emplace_back(checker_.value(*part)).type);
  }
  Node key = parts.size() == 1 ? std::move(parts[0])
                               : build::tuple(Type::tuple(std::move(types)), std::move(parts));
  key = assign_with_inference(checker_, inference.map_key(place.name), {std::move(key), since},
                              "the key of " + place.name);
  inference.forget(since);
  return key;
}

Node Maps::lookup_key(const MapPlace& place) {
  Node found = key(place);
  if (checker_.probe.in_kernel() && holds_packed_text(found.type)) {
    checker_.warn(
        fmt::format("the keys of {} are text of several shapes, and a kernel probe finds one only "
                    "if it is put together in the same way",
                    place.name),
        "build each key with one sprintf(), or use its parts as the key");
  }
  return found;
}

Type Maps::key_type(const std::string& name) {
  index_of(name);
  return checker_.inference.read(checker_.inference.map_key(name));
}

Type Maps::value_type(const std::string& name) {
  return held_type(checker_.inference.read(checker_.inference.map_value(name)));
}

Type Maps::entry_type(const std::string& name) {
  return Type::tuple({key_type(name), value_type(name)});
}

bool Maps::is_written(const std::string& name) const {
  return checker_.inference.is_assigned(checker_.inference.map_value(name));
}

Node Maps::access(MapOp op, const std::string& name, Type type, std::vector<Node> operands) {
  return {op::Map{op, index_of(name)}, std::move(type), std::move(operands)};
}

Node Maps::read(const std::string& name, Node key) {
  return readable(checker_, access(MapOp::get, name, value_type(name), nodes(std::move(key))));
}

Node Maps::read(const MapPlace& place) {
  // Until the value's type is known, `@m[0]` may yet turn out to be an element and not an entry. So
  // the brackets are checked, but say nothing about the type of the key.
  Inference& inference = checker_.inference;
  if (inference.peek(inference.map_value(place.name)).is(Kind::unknown)) {
    const Inference::Mark start = inference.mark();
    for (const ast::ExprPtr& part : place.keys) checker_.value(*part);
    inference.forget(start);
    return read(place.name, build::nothing());
  }
  return read(place.name, lookup_key(place));
}

Node Maps::write(const std::string& name, Node key, Computed value) {
  if (value.node.type.is(Kind::aggregation)) {
    throw Error(fmt::format("a {} cannot be copied", value.node.type.name()));
  }
  Node stored =
      assign_with_inference(checker_, checker_.inference.map_value(name), std::move(value), name);
  const bool is_sample = stored.type.is_sample();
  if (is_sample) stored.type.details = nullptr;  // to the back ends it is a plain integer
  return access(is_sample ? MapOp::update : MapOp::set, name, Type::nothing(),
                nodes(std::move(key), std::move(stored)));
}

// `let @m = lruhash(100);`
void Maps::apply_declaration(const ast::MapDeclaration& declaration, Map& map) {
  // Our hashes are updated atomically, so the per-CPU kinds need no copy for each CPU.
  const std::map<std::string, MapRequest> kinds = {{"hash", {}},
                                                   {"sparsehash", {.is_preallocated = false}},
                                                   {"percpuhash", {}},
                                                   {"percpuarray", {}},
                                                   {"lruhash", {.evicts = true}},
                                                   {"percpulruhash", {.evicts = true}}};
  const auto* call = declaration.value ? std::get_if<ast::Call>(&declaration.value->node) : nullptr;
  if (call == nullptr || !kinds.contains(call->name) || call->arguments.size() != 1) {
    throw Error(declaration.span,
                "a map is declared as hash(N), lruhash(N), percpuhash(N), percpulruhash(N) or "
                "sparsehash(N)",
                "`global @name = value;` gives a map its first value");
  }
  map.declared = kinds.at(call->name);
  map.capacity = checker_.constant_integer(*call->arguments[0], "the number of keys");
  if (map.capacity == 0 || map.capacity > limits::map_keys) {
    throw Error(call->arguments[0]->span,
                fmt::format("a map holds from 1 to {} keys", limits::map_keys));
  }
}

void Maps::finish() {
  const CheckEnvironment& environment = checker_.environment;
  Inference& inference = checker_.inference;
  const std::set<std::string>& written = environment.definitions.written_maps();
  for (Map& map : checker_.program.maps) {
    checker_.reporter.span = map.span;
    const Type& key = inference.peek(inference.map_key(map.name));
    const Type& value = inference.peek(inference.map_value(map.name));
    map.key = key.is(Kind::unknown) ? Type::tuple({}) : key;
    map.value = value.is(Kind::unknown) ? Type::int64() : held_type(value);
    const Definitions::MapDeclaration* declared = environment.definitions.map(map.name);
    const bool is_global = declared != nullptr && declared->declaration->is_global;
    const bool is_private = declared != nullptr && declared->declaration->span.source->is_library;
    map.printed_at_exit = environment.settings.print_maps_on_exit && !is_global && !is_private;
    if (!is_written(map.name) && !written.contains(map.name) && declared == nullptr) {
      checker_.warn(fmt::format("{} is never written", map.name),
                    suggest(map.name, {written.begin(), written.end()}));
    }
    if (declared == nullptr || is_global) continue;
    checker_.reporter.attempt([&] {
      apply_declaration(*declared->declaration, map);
      return build::nothing();
    });
  }
}

}  // namespace corescope
