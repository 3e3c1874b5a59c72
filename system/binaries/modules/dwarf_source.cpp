// Finds what became of the source: the code of a line, the inlined copies of a function, and the
// variable that a name means in one file.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "system/base/loadable_modules.h"
#include "system/base/text.h"
#include "system/binaries/modules/dwarf_exports.h"
#include "system/binaries/modules/dwarf_locations.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

std::string text_of(const Die& entry, int attribute) {
  Dwarf_Attribute found{};
  const char* text = dwarf_formstring(dwarf_attr_integrate(entry.get(), attribute, &found));
  return text != nullptr ? text : "";
}

// Tells which of a unit's source files the user's pattern names.
class FileMatcher {
 public:
  FileMatcher(const Die& unit, const std::string& pattern)
      : folder_(text_of(unit, DW_AT_comp_dir)),
        pattern_(std::filesystem::path(pattern).lexically_normal()) {}

  // The file's whole path, or "" if the pattern names another file.
  const std::string& match(const char* file) {
    const auto [known, is_new] = paths_.try_emplace(file);
    if (is_new && file != nullptr && fits_in_row(file)) {
      const std::string path = (folder_ / file).lexically_normal();
      if (glob_match(pattern_, path) || glob_match("*/" + pattern_, path)) known->second = path;
    }
    return known->second;
  }

 private:
  std::filesystem::path folder_;
  std::string pattern_;
  std::map<const char*, std::string> paths_;
};

struct LineRow {
  Statement statement;
  int column = 0;
};

struct UnitLines {
  std::vector<LineRow> rows;  // by address
  // Optimising GCC marks exactly the start of each statement, also in every copy that it makes of
  // it. Other tables mark every place where the code comes back to a line.
  bool marks_each_copy = false;
  std::string compiler;
};

UnitLines lines_of(const Die& unit, const std::string& pattern, uint32_t first) {
  Dwarf_Lines* table = nullptr;
  size_t count = 0;
  if (dwarf_getsrclines(unit.get(), &table, &count) != 0) return {};
  FileMatcher files(unit, pattern);
  // GCC names itself and its options.
  const std::string compiler = text_of(unit, DW_AT_producer);
  const size_t level = compiler.rfind(" -O");
  UnitLines lines{.marks_each_copy = compiler.starts_with("GNU") && level != std::string::npos &&
                                     compiler[level + 3] != '0',
                  .compiler = compiler};
  for (size_t index = 0; index < count; index++) {
    Dwarf_Line* line = dwarf_onesrcline(table, index);
    bool is_statement = false, is_end = false;
    int number = 0;
    LineRow row;
    dwarf_linebeginstatement(line, &is_statement);
    dwarf_lineendsequence(line, &is_end);
    dwarf_lineno(line, &number);
    dwarf_linecol(line, &row.column);
    dwarf_lineaddr(line, &row.statement.address);
    row.statement.line = number;
    if (!is_statement || is_end || row.statement.line < first) continue;
    row.statement.file = files.match(dwarf_linesrc(line, nullptr, nullptr));
    if (!row.statement.file.empty()) lines.rows.push_back(std::move(row));
  }
  return lines;
}

// Optimised code shows in its variables, which move about or are gone, and in its inlined calls.
bool shows_optimisation(const Die& scope) {
  return scope.has(DW_AT_call_all_calls) || scope.has(DW_AT_GNU_all_call_sites) ||
         std::ranges::any_of(scope.children(), [](const Die& child) {
           const int tag = child.tag();
           if (tag == DW_TAG_lexical_block) return shows_optimisation(child);
           Dwarf_Attribute location{};
           const bool stays_put = dwarf_attr(child.get(), DW_AT_location, &location) != nullptr &&
                                  dwarf_whatform(&location) == DW_FORM_exprloc;
           return tag == DW_TAG_inlined_subroutine ||
                  ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && !stays_put);
         });
}

// GCC runs several turns of a loop at once only from -O3 on, as a rule. Go copies no loops.
bool may_hide_copies(const std::string& compiler, const Die& function) {
  if (compiler.starts_with("Go ")) return false;
  if (!compiler.starts_with("GNU")) return shows_optimisation(function);
  return std::ranges::any_of(
      std::array{" -O3", " -Ofast", " -ftree-vectorize"},
      [&](const char* option) { return compiler.find(option) != std::string::npos; });
}

// Keeps, for each line in each function and in each inlined call, the line's first statement.
void add_statements(const Die& unit, const UnitLines& lines, uint32_t last,
                    std::vector<Statement>& found) {
  std::map<uint64_t, std::pair<uint64_t, Die>> functions;  // the end of each range, by its start
  for (const Die& function : functions_of(unit)) {
    for (const auto& [start, end] : function.ranges()) {
      if (start != 0) functions.try_emplace(start, end, function);
    }
  }
  std::map<std::tuple<const void*, std::string, uint32_t>, int> first_columns;
  for (const auto& [statement, column] : lines.rows) {
    auto after = functions.upper_bound(statement.address);
    if (statement.line > last || after == functions.begin()) continue;
    const auto& [end, function] = (--after)->second;
    if (statement.address >= end) continue;
    const void* copy = function.get()->addr;
    for (const Die& scope : scopes_at(function, statement.address)) {
      // The code of an inlined call may start at the same address as the line that makes the call.
      const bool holds_line = scope.number(DW_AT_decl_line) <= statement.line &&
                              scope.number(DW_AT_call_line) != statement.line;
      if (scope.tag() == DW_TAG_inlined_subroutine && holds_line) copy = scope.get()->addr;
    }
    const auto [first, is_new] =
        first_columns.try_emplace({copy, statement.file, statement.line}, column);
    if (!is_new && (!lines.marks_each_copy || first->second != column)) continue;
    found.push_back(statement);
    found.back().function = function.entry();
    found.back().may_be_miscounted = may_hide_copies(lines.compiler, function);
  }
}

// Calls `visit` for all that is declared in a unit, other than inside types.
void visit_declarations(const Die& scope, const std::function<void(const Die&)>& visit,
                        int depth = 0) {
  constexpr int deepest = 256;
  for (const Die& child : scope.children()) {
    visit(child);
    const int tag = child.tag();
    if (depth < deepest && (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                            tag == DW_TAG_inlined_subroutine || tag == DW_TAG_namespace)) {
      visit_declarations(child, visit, depth + 1);
    }
  }
}

// The same for a function and for its copies, also in other units.
std::string identity_of(const Die& function) {
  return fmt::format("{} {} {}", function.name(), text_of(function, DW_AT_linkage_name),
                     function.number(DW_AT_decl_line).value_or(0));
}

// GCC splits some functions in two and inlines the second half again, as a call at the declaration.
bool is_inlined_call(const Die& entry) {
  if (entry.tag() != DW_TAG_inlined_subroutine) return false;
  return entry.number(DW_AT_call_line) != entry.number(DW_AT_decl_line) ||
         entry.number(DW_AT_call_column) != entry.number(DW_AT_decl_column);
}

}  // namespace

CORESCOPE_EXPORT void corescope_find_statements(const DwarfPaths& paths, const std::string& file,
                                                uint32_t first, uint32_t last, std::string& reply) {
  std::vector<std::pair<Die, UnitLines>> units;
  uint32_t nearest = UINT32_MAX;
  for (const Die& unit : units_of(open_dwarf(paths))) {
    UnitLines lines = lines_of(unit, file, first);
    for (const LineRow& row : lines.rows) nearest = std::min(nearest, row.statement.line);
    if (!lines.rows.empty()) units.emplace_back(unit, std::move(lines));
  }
  std::vector<Statement> found;
  for (const auto& [unit, lines] : units)
    add_statements(unit, lines, std::max(last, nearest), found);
  std::string rows;
  for (const Statement& one : found) {
    rows += fmt::format("{}\t{}\t{}\t{}\t{:d}\n", one.address, one.function, one.line, one.file,
                        one.may_be_miscounted);
  }
  reply = ModuleReply::encode(rows, "");
}

CORESCOPE_EXPORT void corescope_find_functions_of_file(const DwarfPaths& paths,
                                                       const std::string& file,
                                                       std::string& reply) {
  std::string rows;
  for (const Die& unit : units_of(open_dwarf(paths))) {
    FileMatcher files(unit, file);
    for (const Die& function : functions_of(unit)) {
      if (function.entry() == 0) continue;
      // Not every compiler names a function's file, but each gives its first instruction a line.
      const char* source = dwarf_decl_file(function.get());
      if (source == nullptr)
        source = dwarf_linesrc(dwarf_getsrc_die(unit.get(), function.entry()), nullptr, nullptr);
      if (!files.match(source).empty()) rows += fmt::format("{}\n", function.entry());
    }
  }
  reply = ModuleReply::encode(rows, "");
}

CORESCOPE_EXPORT void corescope_count_inlined(const DwarfPaths& paths,
                                              const std::set<uint64_t>& entries,
                                              std::string& reply) {
  const std::vector<Die> units = units_of(open_dwarf(paths));
  std::multimap<std::string, uint64_t> wanted;
  std::set<std::string_view> names;
  std::vector<Die> own_units;
  for (const Die& unit : units) {
    const auto holds_one = [&](const AddressSpan& range) {
      return entries.lower_bound(range.first) != entries.lower_bound(range.second);
    };
    if (std::ranges::none_of(unit.ranges(), holds_one)) continue;
    own_units.push_back(unit);
    for (const Die& function : functions_of(unit)) {
      if (!entries.contains(function.entry())) continue;
      wanted.emplace(identity_of(function), function.entry());
      names.insert(function.name());
    }
  }
  // A function of a header is also inlined in other units, but a large program takes too long to
  // read.
  constexpr uint64_t most_bytes_read = 16 << 20;
  const bool is_large = !units.empty() && dwarf_dieoffset(units.back().get()) > most_bytes_read;
  std::map<uint64_t, uint32_t> copies;
  for (const Die& unit : is_large || wanted.empty() ? own_units : units) {
    visit_declarations(unit, [&](const Die& entry) {
      if (entry.tag() != DW_TAG_inlined_subroutine || !names.contains(entry.name()) ||
          !is_inlined_call(entry))
        return;
      for (auto [next, end] = wanted.equal_range(identity_of(entry)); next != end; ++next)
        copies[next->second]++;
    });
  }
  std::string rows;
  for (const auto& [entry, count] : copies) rows += fmt::format("{}\t{}\n", entry, count);
  reply = ModuleReply::encode(rows, "");
}

CORESCOPE_EXPORT void corescope_find_inlined(const DwarfPaths& paths, const std::string& name,
                                             std::string& reply) {
  uint32_t copies = 0;
  for (const Die& unit : units_of(open_dwarf(paths))) {
    visit_declarations(unit, [&](const Die& entry) {
      if (entry.tag() == DW_TAG_inlined_subroutine && entry.name() == name) copies++;
    });
  }
  reply = ModuleReply::encode(copies != 0 ? fmt::format("{}\n", copies) : "", "");
}

// As in C, a variable of the code's own unit hides a global one of another unit.
CORESCOPE_EXPORT void corescope_find_variable(const DwarfPaths& paths, uint64_t address,
                                              const std::set<uint64_t>& variables,
                                              std::string& reply) {
  std::set<uint64_t> own, global;
  bool is_described = false;
  for (const Die& unit : units_of(open_dwarf(paths))) {
    const bool is_own = dwarf_haspc(unit.get(), address) == 1;
    is_described |= is_own;
    visit_declarations(unit, [&](const Die& entry) {
      const auto place = entry.tag() == DW_TAG_variable ? static_address(entry) : std::nullopt;
      if (!place || !variables.contains(*place)) return;
      if (is_own) own.insert(*place);
      if (dwarf_hasattr_integrate(entry.get(), DW_AT_external) != 0) global.insert(*place);
    });
  }
  const std::set<uint64_t>& visible = own.empty() ? global : own;
  reply = ModuleReply::encode(
      is_described && visible.size() == 1 ? fmt::format("{}\n", *visible.begin()) : "", "");
}

}  // namespace corescope
