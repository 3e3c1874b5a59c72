#include "system/binaries/dwarf.h"

#include "system/base/child_process.h"
#include "system/base/loadable_modules.h"
#include "system/base/numbers.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/modules/dwarf_exports.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

// Calls one of the module's functions. dwarf_exports.h describes their rows.
template <typename Export, typename... Arguments>
ModuleReply ask(const char* function, const std::string& binary, const Arguments&... arguments) {
  const DebugFile dwarf = find_dwarf_file(ElfFile(binary));
  if (dwarf.empty()) return ModuleReply(ModuleReply::encode("", ""));
  return ModuleReply(run_in_child("the reader of " + binary + "'s DWARF", [&] {
    limit_this_child(uint64_t{8} << 30, 120);
    const DebugFile supplement = find_supplementary_file(dwarf.open());
    const DwarfPaths paths{binary, dwarf.path(), supplement.path()};
    std::string reply;
    reinterpret_cast<Export*>(load_module("dwarf", function))(paths, arguments..., reply);
    return reply;
  }));
}

template <typename Number = uint64_t>
Number number_in(const std::vector<std::string>& row, size_t field) {
  return parse_number<Number>(row.at(field)).value();
}

}  // namespace

std::map<uint64_t, DwarfFunction> read_dwarf_functions(
    const std::string& path, const std::map<uint64_t, FunctionPoint>& points) {
  const ModuleReply reply = ask<ReadFunctions>("corescope_read_functions", path, points);
  std::map<uint64_t, DwarfFunction> found;
  for (const std::vector<std::string>& row : reply.rows) {
    DwarfFunction& function = found[number_in(row, 0)];
    const auto type = number_in<uint32_t>(row, 1);
    if (row.size() == 2) {
      function = {.types = reply.types, .result = type};
    } else {
      function.variables.push_back({row.at(2), type, row.at(3), row.at(4)});
    }
  }
  return found;
}

std::optional<DwarfType> find_dwarf_type(const std::string& path, const std::string& name) {
  // The checker asks again for each hook and each cast.
  static std::map<std::pair<std::string, std::string>, std::optional<DwarfType>> answers;
  const auto [answer, is_new] = answers.try_emplace({path, name});
  if (is_new) {
    const ModuleReply reply = ask<FindByName>("corescope_find_type", path, name);
    if (!reply.rows.empty()) {
      answer->second = DwarfType{reply.types, number_in<uint32_t>(reply.rows[0], 0)};
    }
  }
  return answer->second;
}

std::vector<Statement> find_statements(const std::string& path, const std::string& file,
                                       uint32_t first, uint32_t last) {
  const ModuleReply reply =
      ask<FindStatements>("corescope_find_statements", path, file, first, last);
  std::vector<Statement> found;
  for (const std::vector<std::string>& row : reply.rows) {
    found.push_back({number_in(row, 0), number_in(row, 1), number_in<uint32_t>(row, 2), row.at(3),
                     number_in(row, 4) != 0});
  }
  return found;
}

std::set<uint64_t> find_functions_of_file(const std::string& path, const std::string& file) {
  const ModuleReply reply = ask<FindByName>("corescope_find_functions_of_file", path, file);
  std::set<uint64_t> found;
  for (const std::vector<std::string>& row : reply.rows) found.insert(number_in(row, 0));
  return found;
}

std::map<uint64_t, uint32_t> count_inlined_copies(const std::string& path,
                                                  const std::set<uint64_t>& entries) {
  const ModuleReply reply = ask<CountInlined>("corescope_count_inlined", path, entries);
  std::map<uint64_t, uint32_t> counts;
  for (const std::vector<std::string>& row : reply.rows) {
    counts[number_in(row, 0)] = number_in<uint32_t>(row, 1);
  }
  return counts;
}

bool has_inlined_function(const std::string& path, const std::string& name) {
  return !ask<FindByName>("corescope_find_inlined", path, name).rows.empty();
}

std::optional<uint64_t> find_visible_variable(const std::string& path, uint64_t address,
                                              const std::set<uint64_t>& variables) {
  const ModuleReply reply = ask<FindVariable>("corescope_find_variable", path, address, variables);
  if (reply.rows.empty()) return std::nullopt;
  return number_in(reply.rows[0], 0);
}

}  // namespace corescope
