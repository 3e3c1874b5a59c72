// Functions that print columns as text, and rows with named fields as JSON.
//
// heading() and row() share a *layout*: a printf format in which braces name the columns.
//
//   the layout     "{NAME:%-6s} {TOTAL ms:%9.1f} %s"
//   its heading    "NAME    TOTAL ms"
//   its format     "%-6s %9.1f %s"
//   its fields     name, total_ms, and none for the third value
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/builtins/columns.h"
#include "frontend/builtins/rows.h"
#include "frontend/syntax/format.h"

namespace corescope {
namespace {

// A column of a layout, or with no title the text between two columns.
struct LayoutPiece {
  std::string title;
  std::string format;
};

LayoutPiece column_in_braces(std::string_view inside) {
  const size_t colon = inside.find(':');
  // A column with no conversion takes a value and prints none of it.
  LayoutPiece column{std::string(inside.substr(0, colon)),
                     colon == inside.npos ? "%.0s" : std::string(inside.substr(colon + 1))};
  if (column.title.empty() || parse_format(column.format).conversions.size() != 1) {
    throw Error(fmt::format("`{{{}}}` is not a column", inside),
                "a column has a title and one conversion, as in `{CALLS:%8d}`");
  }
  return column;
}

std::vector<LayoutPiece> parse_layout(std::string_view text) {
  std::vector<LayoutPiece> pieces(1);
  while (!text.empty()) {
    const bool is_doubled = text.starts_with("{{") || text.starts_with("}}");
    if (is_doubled || (text[0] != '{' && text[0] != '}')) {
      pieces.back().format += text[0];
      text.remove_prefix(is_doubled ? 2 : 1);
      continue;
    }
    const size_t end = text.find_first_of("{}", 1);
    if (text[0] == '}' || end == text.npos || text[end] == '{') {
      throw Error("a brace of these columns has no partner", "write `{{` or `}}` to print one");
    }
    pieces.insert(pieces.end(), {column_in_braces(text.substr(1, end - 1)), LayoutPiece()});
    text.remove_prefix(end + 1);
  }
  return pieces;
}

// "RUNNING(us)" gives "running_us".
std::string field_name(const std::string& title) {
  std::string name;
  for (const unsigned char byte : title) {
    if (std::isalnum(byte) != 0 || byte > 127) {
      name += static_cast<char>(std::tolower(byte));
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? title : name;
}

// Blanks that take as much room as this part of a row does, if its values fit their widths.
std::string blanks_for(const Format& format) {
  std::string blanks;
  const auto add_text = [&](const std::string& text) {
    for (const char byte : text) {
      if ((byte & 0xc0) != 0x80) blanks += byte == '\t' ? '\t' : ' ';
    }
  };
  for (const Conversion& conversion : format.conversions) {
    if (conversion.width == Conversion::from_argument) {
      throw Error("a heading cannot know the width `*`", "write the width as a number");
    }
    add_text(conversion.before);
    blanks.append(std::max(conversion.width, 0), ' ');
  }
  add_text(format.tail);
  return blanks;
}

Node row_call(std::vector<Node> operands, Value::List fields) {
  operands.push_back(build::constant(Type::list(Type::string(1, false)), std::move(fields)));
  return {op::Call{Builtin::row}, Type::nothing(), std::move(operands)};
}

Node print_heading(const Call& call) {
  std::string line;
  size_t end = 0;
  bool overflows = false;
  for (const auto& [title, text] : parse_layout(call.constant_text(0))) {
    const Format format = parse_format(text);
    const std::string blanks = blanks_for(format);
    if (title.empty() || text == "%.0s") {
      line += blanks;
      continue;
    }
    if (overflows) {
      call.checker.warn(fmt::format("the title before `{}` is wider than its column", title),
                        "give its conversion a greater width");
    }
    overflows = title.size() > blanks.size();
    const bool is_left = format.conversions[0].flags.find('-') != std::string::npos;
    line += is_left ? fmt::format("{:<{}}", title, blanks.size())
                    : fmt::format("{:>{}}", title, blanks.size());
    end = line.size();
  }
  std::string format;
  for (const char byte : line.substr(0, end)) format.append(byte == '%' ? 2 : 1, byte);
  return row_call(nodes(build::string(format + '\n')), {});
}

Node print_row(const Call& call) {
  std::string format;
  Value::List fields;
  for (const auto& [title, text] : parse_layout(call.constant_text(0))) {
    format += text;
    const Value name = field_name(title);
    if (!title.empty() && std::ranges::count(fields, name) != 0) {
      throw Error(call[0].span, fmt::format("two columns are named `{}`", name.bytes()));
    }
    for (const Conversion& conversion : parse_format(text).conversions) {
      for (const int number : {conversion.width, conversion.precision}) {
        if (number == Conversion::from_argument) fields.emplace_back(std::string());
      }
      fields.push_back(name);
    }
  }
  if (std::ranges::all_of(fields, [](const Value& name) { return name.bytes().empty(); })) {
    throw Error(call[0].span, "this names no column",
                "put each in braces, as in `{CALLS:%8d}`; printf() prints plain text");
  }
  return row_call(format_arguments(call, format + '\n', true), std::move(fields));
}

// The index of the column that is named, or else of the value's first number.
size_t sort_column(const std::vector<MapColumn>& columns, const std::optional<std::string>& name) {
  const auto found = std::ranges::find_if(columns, [&](const MapColumn& column) {
    return name ? field_name(column.name) == field_name(*name)
                : !column.is_key && column.is_number();
  });
  if (found != columns.end() || !name) return found - columns.begin();
  std::string known;
  for (const MapColumn& column : columns) known += (known.empty() ? "" : ", ") + column.name;
  throw Error(fmt::format("the table has no column `{}`", *name), "it has " + known);
}

Node print_whole_table(const Call& call) {
  Checker& checker = call.checker;
  const std::string map = call.map(0);
  if (checker.probe.in_kernel()) {
    throw Error("the kernel cannot sort a table",
                "do this in `begin`, `end` or `interval`; row() prints one row from any probe");
  }
  std::optional<std::string> column;
  if (call.size() == 3 || (call.size() == 2 && call.value(1).type.is(Kind::string))) {
    column = call.constant_text(1);
  }
  Node top = call.size() > (column ? 2 : 1) ? call.integer(call.size() - 1) : build::integer(0);
  Type entry;
  if (!checker.knows_types_in([&] { entry = checker.maps.entry_type(map); }))
    return build::nothing();
  return builtin(Builtin::table, Type::nothing(),
                 checker.maps.access(MapOp::entries, map, Type::list(entry)), build::string(map),
                 build::integer(sort_column(map_columns(map, entry), column)),
                 build::convert(std::move(top), Type::uint64()));
}

constexpr FunctionRow table_rows[] = {
    {"table",
     {1, 3},
     "(map[, column][, top])",
     print_whole_table,
     "Prints a map as aligned columns: the parts of its key, then the fields of its value. The "
     "`top` rows are sorted by `column`, by default the value's first number. With `-f json`, each "
     "is a record with named fields.",
     R"(global @io; begin { @io[(disk = "sda")] = (reads = 3, bytes = 4096); table(@io, "bytes"); })"},
    {"row",
     {2, Arity::any},
     "(columns, values...)",
     print_row,
     "Prints a line as printf does, from a format that names each column as `{TITLE:%8d}`. With "
     "`-f json`, it is a record with a field for each column.",
     R"(begin { row("{NAME:%-8s} {CALLS:%6d}", "read", 12); })"},
    {"heading",
     {1, 1},
     "(columns)",
     print_heading,
     "Prints the titles of the columns of `row`, each over its column. With `-f json`, it prints "
     "nothing.",
     R"(begin { heading("{NAME:%-8s} {CALLS:%6d}"); })"},
};

}  // namespace

std::span<const FunctionRow> table_functions() { return table_rows; }

}  // namespace corescope
