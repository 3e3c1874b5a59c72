// Variables, arrays and aggregates. An aggregate `a` is the map @a, which counts, and one more map
// with the same keys for each extractor or histogram that the script reads.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/stap/lowering.h"
#include "system/base/numbers.h"

namespace corescope::stap {

using namespace ast;

namespace {

using Histogram = std::array<int64_t, 3>;

std::string histogram_map(const std::string& name, const std::set<Histogram>& all,
                          const Histogram& one) {
  return fmt::format("{}__hist{}", name, std::distance(all.begin(), all.find(one)));
}

// The buckets run from 0 to this one; stdlib/stap/support.cs says what each holds.
int64_t last_bucket(const Histogram& histogram) {
  const auto [low, high, step] = histogram;
  return step == 0 ? 127 : (high - low) / step + 2;
}

int64_t bound(const Expr& expr) {
  const auto* negated = std::get_if<Unary>(&expr.node);
  const bool is_negative = negated && negated->op == UnaryOp::negate;
  const auto* integer = std::get_if<Integer>(is_negative ? &negated->operand->node : &expr.node);
  if (!integer || integer->value >> 61)
    throw Error(expr.span, "a histogram's bounds are plain numbers");
  return is_negative ? -integer->value : integer->value;
}

// The keys of the entry that a loop's `variable` holds.
Exprs keys_of(const ExprPtr& variable, size_t count) {
  const Builder at{variable->span};
  Exprs keys;
  const ExprPtr whole = at.member(variable, "0");
  for (size_t i = 0; i < count; ++i)
    keys.push_back(count == 1 ? whole : at.member(whole, std::to_string(i)));
  return keys;
}

// `body`, for the entries whose keys agree with those of `slice` that are given.
ExprPtr if_in_slice(const Exprs& keys, const Exprs& slice, ExprPtr body) {
  const Builder at{body->span};
  for (size_t i = 0; i < slice.size(); ++i) {
    if (slice[i])
      body = at.block({at.make(If{at.binary(BinaryOp::equal, keys[i], slice[i]), body})});
  }
  return body;
}

}  // namespace

Lowering::Variable& Lowering::variable(const std::string& name, Span span) {
  if (name[0] == '@' || name == "*")
    throw Error(span, syntax::quote(name) + " is not defined or not supported here");
  if (is_at_entry_ && !globals_.contains(name))
    throw Error(span, "`@entry` cannot read the return probe's locals");
  if (const auto local = scope_->locals.find(name); local != scope_->locals.end())
    return local->second;
  // A tapset function sees only the tapsets' globals.
  const auto global = globals_.find(name);
  if (global != globals_.end() &&
      (global->second.span.source->is_library || !span.source->is_library || scope_->handler)) {
    return global->second;
  }
  return scope_->locals[name] = {.type = new_type(), .span = span};
}

bool Lowering::is_place(const Expr& expr) const {
  const auto* index = std::get_if<Index>(&expr.node);
  const auto* name = std::get_if<Name>(index ? &index->object->node : &expr.node);
  return name && !(index && scope_->locals.contains(name->name));
}

Lowering::Place Lowering::place(const Expr& expr, bool allows_stars) {
  if (!is_place(expr)) throw Error(expr.span, "expected a variable or an element of an array");
  const auto* index = std::get_if<Index>(&expr.node);
  return index ? element_of(*index->object, index->keys, allows_stars)
               : element_of(expr, {}, false);
}

Lowering::Place Lowering::element_of(const Expr& array, const Exprs& keys, bool allows_stars) {
  const std::string& name = std::get<Name>(array.node).name;
  Place result{variable(name, array.span), name};
  auto& types = result.variable.keys;
  if (!keys.empty() && !result.variable.global) {
    throw Error(array.span, "an array must be a global",
                fmt::format("declare it: `global {}`", name));
  }
  if (!types) {
    types.emplace();
    while (types->size() < keys.size()) types->push_back(new_type());
  }
  if (types->size() != keys.size()) {
    throw Error(array.span, fmt::format("`{}` has {} keys here, but {} elsewhere", name,
                                        keys.size(), types->size()));
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    result.keys.push_back(allows_stars && keys[i]->span.text() == "*" ? nullptr
                                                                      : as((*types)[i], *keys[i]));
  }
  return result;
}

ExprPtr Lowering::reference(const Place& place, Builder at) {
  return place.variable.global ? at.element(place.name, place.keys) : at.variable(place.name);
}

ExprPtr Lowering::read_string(const Place& place, Builder at) {
  return at.call("stap_string", {reference(place, at)});
}

Lowering::Value Lowering::read(const Expr& expr) {
  const Builder at{expr.span};
  const auto* name = std::get_if<Name>(&expr.node);
  if (name && name->name == "argc" && !globals_.contains("argc"))
    return {at.integer(options_.arguments.size()), long_type, Value::typed};
  if (name && name->name.starts_with("argv_") && !globals_.contains(name->name)) {
    const size_t index = labelled_number<size_t>(name->name, "argv_").value_or(0) - 1;
    return {at.string(index < options_.arguments.size() ? options_.arguments[index] : ""),
            string_type};
  }
  if (const auto* index = std::get_if<Index>(&expr.node);
      index && index->object->span.text() == "argv" && !globals_.contains("argv")) {
    ExprPtr chosen = at.string("");
    const std::string number = temporary();
    for (size_t i = options_.arguments.size(); i > 0; --i) {
      chosen = at.make(If{at.binary(BinaryOp::equal, at.variable(number), at.integer(i)),
                          at.string(options_.arguments[i - 1]), chosen});
    }
    return {at.block({at.let(number, as(long_type, *index->keys[0]))}, chosen), string_type};
  }
  const Place source = place(expr);
  Variable& variable = source.variable;
  if (variable.is_aggregate)
    throw Error(at.span, "an aggregate is read with `@count`, `@sum`, `@min`, `@max` or `@avg`");
  variable.is_read = true;
  if (variable.global && !variable.is_written) return {initial_value(variable), variable.type};
  if (is_string(variable.type)) return {read_string(source, at), variable.type};
  return {reference(source, at), variable.type, variable.is_followed ? Value::typed : Value::plain};
}

std::vector<std::string> Lowering::maps_of(const Place& place) const {
  const Variable& global = place.variable;
  if (!global.is_written) return {};
  std::vector<std::string> maps = {place.name};
  for (const std::string& extractor : global.extractors)
    maps.push_back(place.name + "__" + extractor);
  for (const Histogram& one : global.histograms)
    maps.push_back(histogram_map(place.name, global.histograms, one));
  return maps;
}

ExprPtr Lowering::erase(const Expr& expr) {
  const Builder at{expr.span};
  const auto* name = std::get_if<Name>(&expr.node);
  const Place target = name ? Place{variable(name->name, at.span), name->name} : place(expr, true);
  Variable& variable = target.variable;
  // Scripts delete a global to keep it from being printed at the end.
  variable.is_read |= name != nullptr;
  if (!variable.is_aggregate && (!variable.keys || variable.keys->empty())) {
    return variable.is_written ? at.assign(reference(target, at), zero(variable.type, at))
                               : at.block({});
  }
  const bool is_slice = std::ranges::count(target.keys, nullptr) > 0;
  const std::string entry = temporary();
  const Exprs keys = is_slice ? keys_of(at.variable(entry), target.keys.size()) : target.keys;
  Exprs code;
  if (!name) code.push_back(at.let(entry + "key", at.key(keys)));
  for (const std::string& map : maps_of(target)) {
    code.push_back(name ? at.call("clear", {at.element(map)})
                        : at.call("delete", {at.element(map), at.variable(entry + "key")}));
  }
  if (!is_slice || !variable.is_written) return at.block(variable.is_written ? code : Exprs());
  return at.make(For{.variable = "$" + entry,
                     .over = at.element(target.name),
                     .body = if_in_slice(keys, target.keys, at.block(code))});
}

ExprPtr Lowering::foreach (const For& loop, Builder at) {
  if (std::holds_alternative<Call>(loop.over->node)) return foreach_bucket(loop, at);
  const Exprs& names = std::get<Tuple>(loop.range_end->node).elements;
  const auto* slice = std::get_if<Index>(&loop.over->node);
  if (slice && loop.limit) throw Error(at.span, "`limit` on a slice of an array is not supported");
  const Place array = element_of(slice ? *slice->object : *loop.over, names, false);
  const Exprs wanted = slice ? place(*loop.over, true).keys : Exprs();
  array.variable.is_read = true;

  const std::string entry = temporary();
  const Exprs keys = keys_of(at.variable(entry), names.size());
  const ExprPtr entry_value =
      plain({at.member(at.variable(entry), "1"), array.variable.type, Value::typed});
  For result{
      .variable = "$" + entry, .over = at.element(array.name), .descending = loop.descending};
  Exprs body;
  const auto set = [&](const Expr& name, TypeId type, const ExprPtr& value) {
    const Place target = place(name);
    unify(target.variable.type, type, name.span);
    target.variable.is_written = true;
    body.push_back(at.assign(reference(target, at),
                             is_string(type) ? at.call("stap_string", {value}) : value));
  };
  for (size_t i = 0; i < names.size(); ++i) {
    set(*names[i], (*array.variable.keys)[i], keys[i]);
    if (names[i] == loop.sort_key) result.sort_key = keys[i];
  }
  if (!loop.variable.empty()) {
    if (array.variable.is_aggregate)
      throw Error(at.span, "naming an aggregate's value in `foreach` is not supported",
                  "index the array with the keys");
    set(*at.make(Name{loop.variable}), array.variable.type, entry_value);
  }
  if (loop.sort_key == loop.over) {
    result.sort_key = entry_value;
  } else if (loop.sort_key && !result.sort_key) {
    result.sort_key = extract(std::string(loop.sort_key->span.text()),
                              {array.variable, array.name, keys}, {loop.sort_key->span});
  }
  if (loop.limit) result.limit = as(long_type, *loop.limit);
  body.push_back(statement(*loop.body));
  result.body = if_in_slice(keys, wanted, at.block(body));
  return array.variable.is_written ? at.make(result) : at.block({});
}

Lowering::Place Lowering::aggregate_place(const Expr& expr) {
  const Place result = place(expr);
  if (!result.variable.global) throw Error(expr.span, "an aggregate must be a global");
  result.variable.is_aggregate = true;
  unify(long_type, result.variable.type, expr.span);
  return result;
}

ExprPtr Lowering::aggregate(const Call& call, Builder at) {
  Place target = aggregate_place(*call.arguments[0]);
  Variable& global = target.variable;
  global.is_written = true;
  Exprs code;
  const auto once = [&](const ExprPtr& value) {
    const std::string name = temporary();
    code.push_back(at.let(name, value));
    return at.variable(name);
  };
  for (ExprPtr& key : target.keys) key = once(key);
  const ExprPtr sample = once(as(long_type, *call.arguments[1]));
  const auto feed = [&](const std::string& map, const ExprPtr& how) {
    code.push_back(at.assign(at.element(map, target.keys), how));
  };
  feed(target.name, at.call("count"));
  for (const std::string& extractor : global.extractors) {
    feed(target.name + "__" + extractor,
         extractor == "squares" ? at.call("sum", {at.binary(BinaryOp::multiply, sample, sample)})
                                : at.call(extractor, {sample}));
  }
  for (const Histogram& one : global.histograms) {
    const ExprPtr last = at.integer(last_bucket(one));
    const ExprPtr bucket =
        one[2] == 0
            ? at.call("stap_log_bucket", {sample})
            : at.call("stap_linear_bucket", {sample, at.integer(one[0]), at.integer(one[2]), last});
    feed(
        histogram_map(target.name, global.histograms, one),
        at.call("lhist", {bucket, at.integer(0), at.integer(last_bucket(one) + 1), at.integer(1)}));
  }
  return at.block(code);
}

ExprPtr Lowering::extract(const std::string& extractor, const Place& place, Builder at) {
  if (extractor == "@avg")
    return at.make(
        Binary{BinaryOp::divide, extract("@sum", place, at), extract("@count", place, at)});
  if (extractor == "@variance") {
    return at.call("stap_variance", {extract("@count", place, at), extract("@sum", place, at),
                                     extract("@squares", place, at)});
  }
  if (extractor != "@count" && extractor != "@sum" && extractor != "@min" && extractor != "@max" &&
      extractor != "@squares") {
    throw Error(at.span, "expected `@count`, `@sum`, `@min`, `@max`, `@avg` or `@variance`");
  }
  place.variable.is_read = place.variable.is_aggregate = true;
  if (extractor != "@count") place.variable.extractors.insert(extractor.substr(1));
  if (!place.variable.is_written) return zero(long_type, at);
  const std::string map =
      extractor == "@count" ? place.name : place.name + "__" + extractor.substr(1);
  return plain({at.element(map, place.keys), long_type, Value::typed});
}

// Its buckets, or null if nothing feeds them; its low bound, its step and its last bucket.
Exprs Lowering::histogram(const Call& call, Builder at) {
  const auto& [name, arguments] = call;
  Histogram shape{};
  if (name == "@hist_linear" && arguments.size() == 4) {
    shape = {bound(*arguments[1]), bound(*arguments[2]), bound(*arguments[3])};
    if (shape[2] <= 0 || shape[1] <= shape[0])
      throw Error(at.span, "a histogram needs a low bound, a higher one, and a positive width");
  } else if (name != "@hist_log" || arguments.size() != 1) {
    throw Error(at.span,
                "the histograms are `@hist_log(a)` and `@hist_linear(a, low, high, width)`");
  }
  const Place source = aggregate_place(*arguments[0]);
  source.variable.is_read = true;
  source.variable.histograms.insert(shape);
  const ExprPtr buckets =
      at.element(histogram_map(source.name, source.variable.histograms, shape), source.keys);
  return {source.variable.is_written ? buckets : nullptr, at.integer(shape[0]),
          at.integer(shape[2]), at.integer(last_bucket(shape))};
}

ExprPtr Lowering::foreach_bucket(const For& loop, Builder at) {
  const Exprs& names = std::get<Tuple>(loop.range_end->node).elements;
  if (names.size() != 1 || loop.sort_key || loop.limit || !loop.variable.empty())
    throw Error(at.span, "a loop over a histogram has one key, and no value, order or limit");
  const ExprPtr last = histogram(std::get<Call>(loop.over->node), {loop.over->span}).back();
  const Place bucket = place(*names[0]);
  unify(long_type, bucket.variable.type, names[0]->span);
  bucket.variable.is_written = true;
  const std::string number = temporary();
  const ExprPtr step =
      at.assign(reference(bucket, at), plain({at.variable(number), long_type, Value::typed}));
  return at.make(For{.variable = "$" + number,
                     .over = at.integer(0),
                     .range_end = at.binary(BinaryOp::add, last, at.integer(1)),
                     .body = at.block({step, statement(*loop.body)})});
}

// name["key",1]=value, largest first, or the same with every extractor of an aggregate.
ExprPtr Lowering::display(const std::string& name, Variable& global) {
  const Builder at{global.span};
  const ExprPtr entry = at.variable("entry");
  const Place element{global, name, keys_of(entry, global.keys->size())};
  const auto conversion = [&](TypeId type) { return is_string(type) ? "\"%s\"" : "%d"; };
  std::string format = name;
  for (const TypeId key : *global.keys)
    format += (format == name ? "[" : ",") + std::string(conversion(key));
  if (!element.keys.empty()) format += "]";
  Exprs values = element.keys;
  if (global.is_aggregate) {
    for (const char* extractor : {"@count", "@min", "@max", "@sum", "@avg"}) {
      format += fmt::format(" {}=%d", extractor);
      values.push_back(extract(extractor, element, at));
    }
  } else {
    format += fmt::format("={}", conversion(global.type));
    values.push_back(is_string(global.type) ? read_string(element, at) : reference(element, at));
  }
  values.insert(values.begin(), at.string(format + "\n"));
  ExprPtr line = at.block({at.call("printf", values)});
  if (!element.keys.empty()) {
    const ExprPtr order = plain({at.member(entry, "1"), global.type, Value::typed});
    return at.make(For{.variable = "$entry",
                       .over = at.element(name),
                       .sort_key = order,
                       .descending = true,
                       .body = line});
  }
  if (!global.is_aggregate) return line;
  return at.make(If{extract("@count", element, at), line,
                    at.block({at.call("printf", {at.string(name + " @count=0x0\n")})})});
}

}  // namespace corescope::stap
