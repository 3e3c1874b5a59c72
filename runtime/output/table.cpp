#include "runtime/output/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/builtins/columns.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/operators.h"

namespace corescope {
namespace {

using CellTexts = std::vector<std::string>;

// Numbers go from the largest down, and anything else up by its text. Entries that tie keep the
// order of their keys, in which they come.
std::vector<const Value*> sorted_entries(const Value::List& entries, const MapColumn* by,
                                         Renderer& renderer) {
  std::vector<std::pair<Value, const Value*>> ranked;
  ranked.reserve(entries.size());
  for (const Value& entry : entries) {
    Value rank = by != nullptr ? by->read(entry) : Value();
    if (by != nullptr && !by->is_number()) rank = renderer.text(by->type, rank);
    ranked.emplace_back(std::move(rank), &entry);
  }
  if (by != nullptr) {
    std::ranges::sort(ranked, [&](const auto& left, const auto& right) {
      const int order = by->is_number() ? compare(by->type, right.first, left.first)
                                        : left.first.bytes().compare(right.first.bytes());
      return order != 0 ? order < 0 : left.second < right.second;
    });
  }
  std::vector<const Value*> order;
  order.reserve(ranked.size());
  for (const auto& [rank, entry] : ranked) order.push_back(entry);
  return order;
}

// How many columns of a terminal the text takes; an East Asian character takes two. fmt knows that,
// but tells only by how much it pads.
size_t shown_width(const std::string& text) {
  const size_t room = text.size() + 1;
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

// Numbers stand to the right of their columns, and text to the left.
std::string aligned_line(const std::vector<MapColumn>& columns, const std::vector<size_t>& widths,
                         const CellTexts& cells) {
  std::string line;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string padding(widths[i] - shown_width(cells[i]), ' ');
    if (i > 0) line += "  ";
    if (columns[i].is_number()) line += padding;
    line += cells[i];
    if (!columns[i].is_number() && i + 1 < columns.size()) line += padding;
  }
  return line + '\n';
}

}  // namespace

bool print_table(Printer& printer, const Node& call, std::span<const Value> operands) {
  const std::vector<MapColumn> columns =
      map_columns(operands[1].bytes(), call.operands[0].type.element());
  const uint64_t by = operands[2].bits();
  const uint64_t top = operands[3].bits();
  std::vector<const Value*> entries = sorted_entries(
      operands[0].parts(), by < columns.size() ? &columns[by] : nullptr, printer.renderer());
  if (top != 0 && top < entries.size()) entries.resize(top);

  Value::List names;
  std::vector<Node> fields;
  CellTexts titles;
  std::vector<size_t> widths;
  for (const MapColumn& column : columns) {
    names.emplace_back(column.name);
    fields.push_back({.type = column.type});
    std::string& title = titles.emplace_back(column.name);
    std::ranges::transform(title, title.begin(), [](unsigned char c) { return std::toupper(c); });
    widths.push_back(title.size());
  }

  std::vector<std::pair<Value::List, CellTexts>> rows;
  for (const Value* entry : entries) {
    auto& [values, cells] = rows.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i) {
      const Value& value = values.emplace_back(columns[i].read(*entry));
      cells.push_back(columns[i].type.is(Kind::floating)
                          ? fmt::format("{:.2f}", value.number())
                          : printer.renderer().text(columns[i].type, value));
      widths[i] = std::max(widths[i], shown_width(cells[i]));
    }
  }
  printer.row(aligned_line(columns, widths, titles), {}, {}, {});
  for (const auto& [values, cells] : rows) {
    printer.row(aligned_line(columns, widths, cells), names, fields, values);
  }
  const Type& value = call.operands[0].type.element().elements()[1];
  // An average always fits, though the total behind it may not.
  if (!value.is(Kind::aggregation) || value.aggregation().function == Aggregator::avg) return true;
  return std::ranges::none_of(entries, [&](const Value* entry) {
    return value.aggregation().total_is_too_large(entry->parts()[1].words());
  });
}

}  // namespace corescope
