// The functions whose result is assigned to a map, and those that read a histogram.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/check/aggregation_reads.h"
#include "frontend/syntax/limits.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

// `-$size` and `$after - $before` are uint64 if their operands are, yet are meant to be negative.
bool may_be_negative(const Node& value) {
  if (value.constant() != nullptr)
    return value.type.is_signed && value.constant()->signed_bits() < 0;
  const auto* unary = value.as<op::Unary>();
  const auto* binary = value.as<op::Binary>();
  return value.type.is_signed || (unary != nullptr && unary->op == UnaryOp::negate) ||
         (binary != nullptr && binary->op == BinaryOp::subtract);
}

// The value of `avg(n)` is n, with a type that says which aggregation it is a sample for. It can
// pass through a block, a branch or a macro, and the assignment to a map then makes an update of
// it.
Node sample(Aggregation aggregation, Node value) {
  aggregation.may_fall = may_be_negative(value);
  const Type type = Type::sample(aggregation, value.type);
  return build::convert(std::move(value), type);
}

template <Aggregator Function>
Node simple(const Call& call) {
  return sample({.function = Function}, call.size() > 0 ? call.integer(0) : build::integer(0));
}

int64_t in_range(const Call& call, size_t index, const char* what, int64_t least, int64_t most) {
  const auto value = static_cast<int64_t>(call.constant_integer(index));
  if (value < least || value > most) {
    throw Error(call[index].span, most == INT64_MAX
                                      ? fmt::format("{} is at least {}", what, least)
                                      : fmt::format("{} is from {} to {}", what, least, most));
  }
  return value;
}

Node hist(const Call& call) {
  const auto bits = static_cast<uint32_t>(call.size() > 1 ? in_range(call, 1, "k", 0, 5) : 0);
  return sample({.function = Aggregator::hist, .bits = bits}, call.integer(0));
}

Node lhist(const Call& call) {
  Aggregation linear = {.function = Aggregator::lhist};
  linear.low = in_range(call, 1, "the low end", INT64_MIN, INT64_MAX - 1);
  linear.high = in_range(call, 2, "the high end", linear.low + 1, INT64_MAX);
  linear.step = in_range(call, 3, "the step", 1, INT64_MAX);
  if ((__int128{linear.high} - linear.low - 1) / linear.step >= limits::buckets) {
    throw Error(fmt::format("this passes the limit of {} buckets", limits::buckets),
                "take a larger step");
  }
  return sample(linear, call.integer(0));
}

Node tseries(const Call& call) {
  Aggregation series = {.function = Aggregator::tseries};
  series.step = in_range(call, 1, "the interval", 1, INT64_MAX);
  series.steps = in_range(call, 2, "the number of intervals", 1, limits::buckets / 2);
  if (call.size() > 3) {
    const std::map<std::string, CellKind> kinds = {{"avg", CellKind::total},
                                                   {"sum", CellKind::total},
                                                   {"min", CellKind::minimum},
                                                   {"max", CellKind::maximum}};
    const std::string name = call.constant_text(3);
    if (!kinds.contains(name))
      throw Error(call[3].span, R"(expected "avg", "max", "min" or "sum")");
    series.series_cell = kinds.at(name);
    series.series_average = name == "avg";
  }
  return sample(series, call.integer(0));
}

Node dwell(const Call& call) {
  if (call.size() == 0) return simple<Aggregator::dwell>(call);
  Node state = call.value(0);
  const Enumeration* states = state.type.enumeration();
  if (states == nullptr) {
    throw Error(call[0].span,
                fmt::format("a state is a value of an enum, but this is {}", state.type.name()),
                "declare them: enum State { Running, Sleeping }");
  }
  if (states->values.size() > limits::dwell_states) {
    throw Error(call[0].span,
                fmt::format("this enum passes the limit of {} states", limits::dwell_states));
  }
  const Aggregation aggregation = {.function = Aggregator::dwell,
                                   .states = state.type.details->enumeration};
  return sample(aggregation, state_number(call.checker, std::move(state)));
}

// The arguments are checked in every output format, so that all formats accept the same scripts.
Node histogram(const Call& call) {
  Node cells = call.value(0);
  if (!cells.type.is(Kind::aggregation) || !cells.type.aggregation().is_histogram()) {
    throw Error(call[0].span,
                fmt::format("expected a hist() or an lhist(), but this is {}", cells.type.name()));
  }
  return cells;
}

Node percentile(const Call& call) {
  Node cells = histogram(call);
  Node percent = cast(call.checker, call.value(1), Type::floating());
  if (percent.constant() != nullptr &&
      !(percent.constant()->number() >= 0 && percent.constant()->number() <= 100)) {
    throw Error(call[1].span, "a percentile is from 0 to 100");
  }
  const Type type = Type::integer(8, cells.type.aggregation().is_signed);
  return builtin(Builtin::percentile, type, std::move(cells), std::move(percent));
}

Node buckets(const Call& call) {
  const Type bucket =
      Type::tuple({Type::int64(), Type::int64(), Type::uint64()}, {"low", "high", "count"});
  return builtin(Builtin::buckets, Type::list(bucket), histogram(call));
}

constexpr FunctionRow aggregation_rows[] = {
    {"count",
     {0, 0},
     "() -> aggregation",
     simple<Aggregator::count>,
     "Counts how often it is assigned.",
     "begin { @calls = count(); }"},
    {"sum",
     {1, 1},
     "(n) -> aggregation",
     simple<Aggregator::sum>,
     "Adds up its values.",
     "begin { @bytes = sum(512); @bytes = sum(1024); }"},
    {"min",
     {1, 1},
     "(n) -> aggregation",
     simple<Aggregator::min>,
     "Keeps the least value.",
     "begin { @least = min(3); @least = min(-5); }"},
    {"max",
     {1, 1},
     "(n) -> aggregation",
     simple<Aggregator::max>,
     "Keeps the greatest value.",
     "begin { @most = max(3); @most = max(-5); }"},
    {"avg",
     {1, 1},
     "(n) -> aggregation",
     simple<Aggregator::avg>,
     "Keeps the mean of its values, rounded toward zero.",
     "begin { @mean = avg(10); @mean = avg(20); }"},
    {"stats",
     {1, 1},
     "(n) -> aggregation",
     simple<Aggregator::stats>,
     "Keeps the count, the mean and the sum, which are read as `.count`, `.average` and `.total`.",
     "begin { @size = stats(10); @size = stats(20); print(@size.total); }"},
    {"hist",
     {1, 2},
     "(n[, k]) -> aggregation",
     hist,
     "A histogram with 2^k buckets for each power of two; k is from 0, the default, to 5.",
     "begin { @size = hist(100); @size = hist(5000); }"},
    {"lhist",
     {4, 4},
     "(n, low, high, step) -> aggregation",
     lhist,
     "A histogram with buckets of one width, and one more on each side for what falls outside.",
     "begin { @percent = lhist(42, 0, 100, 10); }"},
    {"tseries",
     {3, 4},
     "(n, nanoseconds, intervals[, function]) -> aggregation",
     tseries,
     R"(The last value, or the "avg", "max", "min" or "sum", in each of the latest intervals.)",
     R"(begin { @load = tseries(3, 100ms, 10, "max"); })"},
    {"dwell",
     {0, 1},
     "([state]) -> aggregation",
     dwell,
     "Puts the key in a state of an enum, and adds up its time in each; with no state, its clock "
     "stops. "
     "`@m[key].state` is the state, and `@m[key][State]` the nanoseconds in one.",
     "enum Door { Open, Shut } begin { @door = dwell(Open); }"},
    {"percentile",
     {2, 2},
     "(histogram, percent) -> integer",
     percentile,
     "The value below which that share of a histogram lies, as near as its buckets can tell.",
     "begin { @h = lhist(7, 0, 10, 1); print(percentile(@h, 99)); }"},
    {"buckets",
     {1, 1},
     "(histogram) -> list",
     buckets,
     "A histogram's buckets, as records of `low`, `high` and `count`, to loop over in user space.",
     "begin { @h = hist(5); for ($b : buckets(@h)) { print($b); } }"},
};

}  // namespace

std::span<const FunctionRow> aggregation_functions() { return aggregation_rows; }

}  // namespace corescope
