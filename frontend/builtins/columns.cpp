#include "frontend/builtins/columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/types/aggregation.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

MapColumn part_of(const MapColumn& whole, uint32_t index, std::string name) {
  return {std::move(name), whole.type.elements()[index], whole.is_key,
          [read = whole.read, index](const Value& entry) { return read(entry).parts()[index]; }};
}

void add_column(std::vector<MapColumn>& columns, MapColumn column) {
  const std::string name = column.name;
  for (int n = 2; std::ranges::count(columns, column.name, &MapColumn::name) != 0; ++n) {
    column.name = fmt::format("{}_{}", name, n);
  }
  columns.push_back(std::move(column));
}

void add_aggregation_columns(std::vector<MapColumn>& columns, const MapColumn& whole) {
  const Aggregation& aggregation = whole.type.aggregation();
  const auto add = [&](std::string_view name, bool is_signed, auto number) {
    add_column(columns, {std::string(name), Type::integer(8, is_signed), false,
                         [whole, number](const Value& entry) -> Value {
                           return number(whole.type.aggregation(), whole.read(entry).words());
                         }});
  };
  const auto add_statistic = [&](std::string_view name, Statistic statistic) {
    add(name, aggregation.has_sign(statistic), [=](const Aggregation& of, const Words& cells) {
      return static_cast<uint64_t>(of.read(statistic, cells));
    });
  };
  switch (aggregation.shape()) {
    case AggregationShape::number:
      return add_statistic(whole.name, aggregation.row().number);
    case AggregationShape::stats:
      for (const AggregationField& field : aggregation.row().fields) {
        add_statistic(field.name, field.statistic);
      }
      return;
    case AggregationShape::states:
      for (size_t i = 0; i < aggregation.states->values.size(); ++i) {
        add(aggregation.states->values[i].first, true,
            [i](const Aggregation& of, const Words& cells) { return of.state_times(cells)[i]; });
      }
      return;
    case AggregationShape::histogram:
    case AggregationShape::series:
      break;
  }
  throw Error(fmt::format("{}() does not fit in a table's row", aggregation.name()),
              "print() draws it");
}

void add_columns(std::vector<MapColumn>& columns, const MapColumn& whole) {
  const Type& type = whole.type;
  if (type.is_stack()) throw Error("a stack does not fit in a table's row", "print() shows it");
  if (type.is(Kind::aggregation)) return add_aggregation_columns(columns, whole);
  if (!type.is(Kind::tuple) || type.is_deferred()) return add_column(columns, whole);
  const std::vector<std::string>& names = type.details->names;
  for (uint32_t i = 0; i < type.elements().size(); ++i) {
    add_columns(columns,
                part_of(whole, i, names.empty() ? whole.name + std::to_string(i + 1) : names[i]));
  }
}

}  // namespace

std::vector<MapColumn> map_columns(const std::string& map, const Type& entry) {
  std::vector<MapColumn> columns;
  add_columns(columns, {"key", entry.elements()[0], true,
                        [](const Value& pair) { return pair.parts()[0]; }});
  add_columns(columns, {map == "@" ? "value" : map.substr(1), entry.elements()[1], false,
                        [](const Value& pair) { return pair.parts()[1]; }});
  return columns;
}

}  // namespace corescope
